import Papa from 'papaparse';
import { isEmptyRow } from './cells.js';
import { numberText, stringifyJson } from '../json/stringify.js';
import { hasFields, kindOf, unwritable, type Encoder, type Output } from '../output/encoder.js';
import type { CsvPlan } from '../../file-options/plans.js';

export const FORMULA = /^[=+\-@\t\r]/;
// Decimals are strings, and a spreadsheet takes a negative one for the number that it is.
export const NEGATIVE_NUMBER = /^-\d+(\.\d+)?$/;

/** A save gives its user these warnings. */
export interface CsvWarnings {
  columnIsEmpty(name: string): void;
  formulaIsEscaped(text: string): void;
}

export function csvEncoder(out: Output, options: CsvPlan, partitionBy: string[], warn: CsvWarnings): Encoder {
  const { delimiter = ',', escapeFormulas = true } = options;
  let columns = options.columns?.filter((name) => !partitionBy.includes(name));
  let started = false;
  // A user who set the option knows what it does.
  let warnsOfFormulas = options.escapeFormulas === undefined;
  const unseen = new Set(columns);

  const textOf = (value: unknown): string => {
    if (value === null || value === undefined) return '';
    if (typeof value === 'number') return Number.isFinite(value) ? numberText(value) : String(value);
    if (typeof value === 'bigint' || typeof value === 'boolean') return String(value);
    if (typeof value !== 'string') return textOf(nestedText(value));
    if (!escapeFormulas || !FORMULA.test(value) || NEGATIVE_NUMBER.test(value)) return value;
    if (warnsOfFormulas) warn.formulaIsEscaped(value);
    warnsOfFormulas = false;
    return `'${value}`;
  };

  const valuesOf = (record: unknown): unknown[] => {
    if (Array.isArray(record) && record.length === (columns ?? record).length) return record;
    if (Array.isArray(record)) throw unwritable(`A row has ${record.length} cells, for ${columns!.length} columns.`);
    if (!hasFields(record) || !columns) {
      throw unwritable(`CSV rows are all objects or all arrays, and one is ${kindOf(record)}.`);
    }
    // A row with no cell would be an empty line, which readers pass over.
    if (columns.length === 0) throw unwritable('A CSV row needs a field beside those of partitionBy.');
    const names = columns;
    for (const name of unseen) if (name in record) unseen.delete(name);
    const extra = options.columns
      ? undefined
      : Object.keys(record).find((key, i) => key !== names[i] && !names.includes(key));
    if (extra !== undefined) throw unwritable(`A record has the field ${extra}, and the first has not. Set columns.`);
    return names.map((name) => record[name]);
  };

  return {
    finish() {
      for (const name of unseen) warn.columnIsEmpty(name);
    },
    describe: () => ({ csvColumns: options.columns ? undefined : columns }),
    write(records) {
      if (!started && hasFields(records[0])) columns ??= inOrder(Object.keys(records[0]), options.columnOrder);
      if (Array.isArray(records[0])) unseen.clear();
      const rows = records.map(valuesOf);
      if (!started && columns && options.header !== false) rows.unshift(columns);
      started = true;
      const cells = rows.map((row) => Array.from(row, textOf));
      out.write(`${linesOf(cells, delimiter)}\n`);
    },
  };
}

function inOrder(names: string[], order: string[] | undefined): string[] {
  return order ? names.toSorted((a, b) => order.indexOf(a) - order.indexOf(b)) : names;
}

function linesOf(rows: string[][], delimiter: string): string {
  // Quoting the other delimiters leaves a reader no doubt about which one the file uses.
  const config = { delimiter, newline: '\n', quotes: (cell: string) => /[,;\t|]/.test(cell) };
  if (!rows.some(isEmptyRow)) return Papa.unparse(rows, config);
  // Readers pass over an empty row, unless it is quoted.
  return rows.map((row) => Papa.unparse([row], isEmptyRow(row) ? { ...config, quotes: true } : config)).join('\n');
}

/** Gives a date or bytes as JSON spells them, without the quotes, and anything else as JSON. */
function nestedText(value: unknown): string {
  const json = stringifyJson(value);
  return json.startsWith('"') ? (JSON.parse(json) as string) : json;
}
