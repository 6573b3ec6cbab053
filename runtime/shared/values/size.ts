// These functions estimate what values take on V8's heap, from a bounded look at each.
import { isWide } from './bytes.js';
import type { Column } from './column.js';

const POINTER = 8;
const BOXED_NUMBER = 16;
const STRING_HEADER = 32;
const OBJECT_HEADER = 48;
const TYPED_ARRAY_HEADER = 200;
const HASH_ENTRY = 48;
const SAMPLED_ITEMS = 8;
const SAMPLED_PROPERTIES = 64;
const SAMPLED_CHARACTERS = 256;
const MAX_OBJECTS_VISITED = 200;

export function sizeOfColumn(column: Column): number {
  if (!Array.isArray(column)) return column.byteLength;
  return column.length * (POINTER + meanOfSample(column, SAMPLED_ITEMS, sizeOf));
}

/** Estimates the bytes of a value and of all that it refers to. */
export function sizeOf(value: unknown, seen?: Set<object>): number {
  if (typeof value === 'string') {
    return STRING_HEADER + value.length * (isWide(value.slice(0, SAMPLED_CHARACTERS)) ? 2 : 1);
  }
  if (typeof value === 'number') return (value | 0) === value ? 0 : BOXED_NUMBER;
  if (typeof value === 'bigint') return 2 * BOXED_NUMBER;
  if (typeof value !== 'object' || value === null || seen?.has(value)) return 0;
  seen ??= new Set();
  seen.add(value);
  return seen.size > MAX_OBJECTS_VISITED ? OBJECT_HEADER : sizeOfObject(value, seen);
}

function sizeOfObject(object: object, seen: Set<object>): number {
  const sizeOfPart = (part: unknown) => POINTER + sizeOf(part, seen);
  if (ArrayBuffer.isView(object) || object instanceof ArrayBuffer) return TYPED_ARRAY_HEADER + object.byteLength;
  if (Array.isArray(object)) return OBJECT_HEADER + object.length * meanOfSample(object, SAMPLED_ITEMS, sizeOfPart);
  if (object instanceof Map || object instanceof Set) {
    const entries: unknown[] = [];
    for (const entry of object) {
      entries.push(entry);
      if (entries.length === SAMPLED_ITEMS) break;
    }
    return TYPED_ARRAY_HEADER + object.size * (HASH_ENTRY + meanOfSample(entries, SAMPLED_ITEMS, sizeOfPart));
  }
  const names = Object.keys(object);
  const isDictionary = names.length > SAMPLED_PROPERTIES;
  // Reading the descriptor runs no getter.
  const sizeOfProperty = (name: string) =>
    sizeOfPart(Object.getOwnPropertyDescriptor(object, name)?.value) + (isDictionary ? HASH_ENTRY + sizeOf(name) : 0);
  return OBJECT_HEADER + names.length * meanOfSample(names, SAMPLED_PROPERTIES, sizeOfProperty);
}

function meanOfSample<T>(items: T[], most: number, measure: (item: T) => number): number {
  const samples = Math.min(items.length, most);
  let total = 0;
  for (let i = 0; i < samples; i++) total += measure(items[Math.floor(((i + 0.5) * items.length) / samples)]);
  return samples === 0 ? 0 : total / samples;
}
