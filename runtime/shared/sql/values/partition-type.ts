import { travelsByName } from '../../closure/by-name.js';
import type { StructType } from './data-type.js';
import { digitsAt, NO_DIGITS, widenDigits, type Digits, type ValuePath } from './digits.js';
import { addRecordType, NO_FIELDS } from './infer-type.js';
import { columnsOfRecords, recordsOfColumns } from './records.js';

/** Gives the one type that holds a partition's records. With `names`, a record may be an array of values. */
export function typeOfPartition(records: Iterable<unknown>, names?: readonly string[]): StructType[] {
  let struct = NO_FIELDS;
  for (const record of records) struct = addRecordType(struct, asObject(record, names));
  return [struct];
}

/** Gives one list, with the digits of the values at each path. */
export function digitsOfPartition(records: Iterable<unknown>, paths: ValuePath[], names?: readonly string[]) {
  let found = paths.map((): Digits | null => NO_DIGITS);
  for (const record of records) {
    const object = asObject(record, names);
    found = found.map((digits, index) => digits && widenDigits(digits, digitsAt(object, paths[index])));
    if (found.every((digits) => digits === null)) break;
  }
  return [found];
}

function asObject(record: unknown, names?: readonly string[]): unknown {
  return names ? recordsOfColumns(columnsOfRecords([record], names), names)[0] : record;
}

travelsByName(import.meta.url, { typeOfPartition, digitsOfPartition });
