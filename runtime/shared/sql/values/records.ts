// Turns records into columns of values, and back. This file loads no DuckDB, so tasks may use it.
import { types as builtIns } from 'node:util';
import { BrazierError } from '../../errors.js';

const MAX_SHOWN_LENGTH = 80;

/** Says whether a value is a plain object, or an instance of a user's class. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** Describes a value for an error message. */
export function describeValue(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'string') return `the string ${JSON.stringify(value.slice(0, MAX_SHOWN_LENGTH))}`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object') return `the ${typeof value} ${String(value).slice(0, MAX_SHOWN_LENGTH)}`;
  if (builtIns.isDate(value)) return `the Date ${value.toJSON() ?? 'that is invalid'}`;
  if (Array.isArray(value)) return `an array of ${value.length}`;
  return isRecord(value) ? 'an object' : `a ${value.constructor.name}`;
}

/** A field named `constructor` that a record lacks is missing, and not the one that all objects inherit. */
export function fieldOf(record: Record<string, unknown>, name: string): unknown {
  return name in Object.prototype && !Object.hasOwn(record, name) ? undefined : record[name];
}

export function refuseExtraFields(record: object, names: ReadonlySet<string>, prefix = ''): void {
  for (const name of Object.keys(record)) {
    if (names.has(name)) continue;
    throw new BrazierError('INVALID_VALUE', `A record has the field ${prefix}${name}, and the schema has not.`);
  }
}

/** A record is an object with no other fields than `names`, or an array with one value for each name. */
export function columnsOfRecords(records: readonly unknown[], names: readonly string[]): unknown[][] {
  const known = new Set(names);
  const columns = names.map((): unknown[] => []);
  for (const record of records) {
    if (isRecord(record)) {
      refuseExtraFields(record, known);
      for (let index = 0; index < names.length; index++) columns[index].push(fieldOf(record, names[index]));
    } else if (Array.isArray(record) && record.length === names.length) {
      for (let index = 0; index < names.length; index++) columns[index].push(record[index]);
    } else {
      const expected = `an object, or an array of ${names.length}`;
      throw new BrazierError('INVALID_VALUE', `A row is ${expected}, not ${describeValue(record)}.`);
    }
  }
  return columns;
}

export function recordsOfColumns(columns: readonly unknown[][], names: readonly string[]): Record<string, unknown>[] {
  // Each record starts as a copy of this one. That gives all one shape, and makes `__proto__` an ordinary field.
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  const records = [];
  for (let row = 0; row < (columns[0]?.length ?? 0); row++) {
    const record: Record<string, unknown> = { ...blank };
    for (let index = 0; index < names.length; index++) record[names[index]] = columns[index][row];
    records.push(record);
  }
  return records;
}
