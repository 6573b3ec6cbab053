import { isUtf8 } from 'node:buffer';
import { BoundedCache } from '../../../../shared/bounded-cache.js';
import type { Automaton } from './automaton.js';
import { AutomatonBuilder, TooLarge } from './builder.js';
import { addCsvRow, type PlainCsv } from './csv.js';
import { addJsonRecord, type PlainJson } from './json.js';

export type PlainForm = PlainCsv | PlainJson;

const automata = new BoundedCache<string, Automaton | null>(4);

/** It gives a block of whole lines less the values that are not read, or undefined if the block is not plain. */
export type PlainFilter = (block: Buffer) => Buffer | undefined;

/** What the filter gives is valid until it is called again. */
export function plainFilterOf(form: PlainForm): PlainFilter {
  const automaton = automata.get(JSON.stringify(form), () => automatonOf(form));
  return (block) => (isUtf8(block) ? automaton?.filter(block) : undefined);
}

/** Gives null for a table with so many columns that no block of it counts as plain. */
function automatonOf(form: PlainForm): Automaton | null {
  const builder = new AutomatonBuilder();
  try {
    if (form.format === 'csv') addCsvRow(builder, form);
    else addJsonRecord(builder, form);
    return builder.build();
  } catch (error) {
    if (error instanceof TooLarge) return null;
    throw error;
  }
}
