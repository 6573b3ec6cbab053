import { folderNameOf } from '../../file-systems/partition-folders.js';
import { hasFields, kindOf, unwritable } from './encoder.js';

/** Groups records by their `key=value/` folders. Unless `keep` is set, those fields leave the records. */
export function groupByFolder(records: unknown[], keys: string[], keep: boolean): Map<string, unknown[]> {
  if (keys.length === 0) return new Map([['', records]]);
  const groups = new Map<string, unknown[]>();
  const names = keys.map(() => new Map<string | null, string>());
  for (const record of records) {
    if (!hasFields(record)) throw unwritable(`partitionBy needs records that are objects, not ${kindOf(record)}.`);
    let folder = '';
    for (const [index, key] of keys.entries()) {
      const value = folderValue(record, key);
      if (!names[index].has(value)) names[index].set(value, `${folderNameOf(key, value)}/`);
      folder += names[index].get(value);
    }
    if (!groups.has(folder)) groups.set(folder, []);
    groups.get(folder)!.push(keep ? record : without(record, keys));
  }
  return groups;
}

function folderValue(record: Record<string, unknown>, key: string): string | null {
  if (!(key in record)) {
    throw unwritable(`partitionBy names ${key}, but a record has only ${Object.keys(record).join(', ')}.`);
  }
  const value = record[key];
  if (value === null || value === undefined) return null;
  if (value instanceof Date && value.toJSON()) return value.toJSON().replace('T00:00:00.000Z', '');
  if (typeof value !== 'object' && typeof value !== 'function') return String(value);
  throw unwritable(`partitionBy names ${key}, which is ${kindOf(value)} and cannot name a folder.`);
}

function without(record: Record<string, unknown>, keys: string[]): object {
  if (Object.hasOwn(record, '__proto__')) {
    return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
  }
  const rest: Record<string, unknown> = {};
  for (const key of Object.keys(record)) if (!keys.includes(key)) rest[key] = record[key];
  return rest;
}
