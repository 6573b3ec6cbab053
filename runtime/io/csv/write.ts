import Papa from 'papaparse';
import { numberText, stringifyJson } from '../json/stringify.js';
import { hasFields, kindOf, unwritable, type Encoder, type Output } from '../output/encoder.js';
import type { CsvOutput } from '../table-options.js';

const FORMULA = /^[=+\-@\t\r]/;
// Decimals are strings, and a spreadsheet takes a negative one for the number that it is.
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?$/;

export function csvEncoder(
  out: Output,
  options: CsvOutput,
  partitionBy: string[],
  warn: (message: string) => void,
): Encoder {
  const { delimiter = ',', escapeFormulas = true } = options;
  let columns = options.columns?.filter((name) => !partitionBy.includes(name));
  let started = false;
  const unseen = new Set(columns);

  const textOf = (value: unknown): string => {
    if (value === null || value === undefined) return '';
    if (typeof value === 'number') return Number.isFinite(value) ? numberText(value) : String(value);
    if (typeof value === 'bigint' || typeof value === 'boolean') return String(value);
    if (typeof value !== 'string') return textOf(nestedText(value));
    return escapeFormulas && FORMULA.test(value) && !NEGATIVE_NUMBER.test(value) ? `'${value}` : value;
  };

  const valuesOf = (record: unknown): unknown[] => {
    if (Array.isArray(record) && record.length === (columns ?? record).length) return record;
    if (Array.isArray(record)) throw unwritable(`A row has ${record.length} cells, for ${columns!.length} columns.`);
    if (!hasFields(record) || !columns) {
      throw unwritable(`CSV rows are all objects or all arrays, and one is ${kindOf(record)}.`);
    }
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
      for (const name of unseen) warn(`No record of a saved file has the field ${name}, so its column is empty.`);
    },
    write(records) {
      if (!started && hasFields(records[0])) columns ??= Object.keys(records[0]);
      if (Array.isArray(records[0])) unseen.clear();
      const rows = records.map(valuesOf);
      if (!started && columns && options.header !== false) rows.unshift(columns);
      started = true;
      // Quoting the other delimiters leaves a reader no doubt about which one the file uses.
      const quotes = (cell: string) => /[,;\t|]/.test(cell);
      out.write(
        `${Papa.unparse(
          rows.map((row) => Array.from(row, textOf)),
          { delimiter, newline: '\n', quotes },
        )}\n`,
      );
    },
  };
}

/** A date or bytes as JSON spells them, and anything else as JSON. */
function nestedText(value: unknown): string {
  const json = stringifyJson(value);
  return json.startsWith('"') ? (JSON.parse(json) as string) : json;
}
