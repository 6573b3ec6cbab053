import { quoteValue } from '../input/bad-records.js';
import type { TextInput } from '../input/text-input.js';
import { normalName, type Layout, type WantedColumns } from './header.js';

/** The option that fills short rows also lets a misspelled column, or a file with no header, read as nulls. */
export function warnOfMissingColumns(input: TextInput, { names }: Layout, { required }: WantedColumns): void {
  const present = new Set(names.map(normalName));
  const lacking = required.filter((name) => !present.has(normalName(name))).join(', ');
  if (lacking === '') return;
  const problem = `The header of ${input.range.path} has no column ${lacking}, so allowMissingColumns gives null.`;
  input.task.warn(`missing columns ${lacking}`, `${problem} It has ${names.slice(0, 30).map(quoteValue).join(', ')}.`);
}
