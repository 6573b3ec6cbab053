// This code runs for each record of a sort.
import { HeldColumn } from '../../shared/values/held-column.js';
import type { HeldBatches } from '../../shared/values/held-batches.js';

const MAX_ARRAY_LENGTH = 16;
const MAX_NESTED_ARRAYS = 2;
/** The columns copy the strings, into memory that the sort has not reserved. Longer ones could fill the heap. */
const MAX_STRING_LENGTH = 48;

/**
 * Gives columns of numbers or strings that order the rows as `compareKeys` orders the keys, the most significant first.
 * There are such columns for Dates, for booleans, and for arrays of one length that have one type at each position.
 */
export function keyColumnsOf(keys: HeldColumn | HeldBatches, depth = 0): HeldColumn[] | undefined {
  if (keys instanceof HeldColumn && keys.kind !== 'mixed') return keys.length === 0 ? [] : [keys];
  const first = keys.get(0);
  if (first instanceof Date) return asNumbers(keys, (key) => (key instanceof Date ? key.getTime() : undefined));
  if (typeof first === 'boolean') return asNumbers(keys, (key) => (typeof key === 'boolean' ? Number(key) : undefined));
  if (!Array.isArray(first) || first.length > MAX_ARRAY_LENGTH || depth === MAX_NESTED_ARRAYS) return undefined;
  const positions = byPosition(keys, first.length);
  if (!positions) return undefined;
  const columns: HeldColumn[] = [];
  for (const items of positions) {
    const ofItems = keyColumnsOf(items, depth + 1);
    if (!ofItems) return undefined;
    columns.push(...ofItems);
  }
  return columns;
}

function asNumbers(
  keys: HeldColumn | HeldBatches,
  numberOf: (key: unknown) => number | undefined,
): [HeldColumn] | undefined {
  const numbers = new HeldColumn();
  for (let row = 0; row < keys.length; row++) {
    const number = numberOf(keys.get(row));
    if (number === undefined) return undefined;
    numbers.push(number);
  }
  numbers.seal();
  return [numbers];
}

function byPosition(keys: HeldColumn | HeldBatches, width: number): HeldColumn[] | undefined {
  const positions = Array.from({ length: width }, () => new HeldColumn());
  for (let row = 0; row < keys.length; row++) {
    const key = keys.get(row);
    if (!Array.isArray(key) || key.length !== width) return undefined;
    for (let position = 0; position < width; position++) {
      const item: unknown = key[position];
      if (typeof item === 'string' && item.length > MAX_STRING_LENGTH) return undefined;
      positions[position].push(item);
    }
  }
  for (const items of positions) items.seal();
  return positions;
}
