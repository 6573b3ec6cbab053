// This code runs for each record that is grouped or joined.
import { deeper, itemsOf, KeyKind, kindOf, partsOf, type CompareKeys } from './key-kind.js';
import { hasShape, shapeOf } from './key-shape.js';

export function keysEqual(a: unknown, b: unknown, depth = 0): boolean {
  if (a === b) return true;
  if (typeof a === 'string') return false;
  if (Array.isArray(a) && Array.isArray(b)) return itemsEqual(a, b, deeper(depth));
  if (kindOf(a) === KeyKind.Composite && kindOf(b) === KeyKind.Composite) {
    const shape = shapeOf(a as object);
    if (shape && hasShape(b as object, shape)) return fieldsEqual(a as Fields, b as Fields, deeper(depth));
  }
  return compareContents(a, b, depth) === 0;
}

type Fields = Record<string, unknown>;

function itemsEqual(a: unknown[], b: unknown[], depth: number): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!keysEqual(a[i], b[i], depth)) return false;
  return true;
}

function fieldsEqual(a: Fields, b: Fields, depth: number): boolean {
  for (const name in a) if (!keysEqual(a[name], b[name], depth)) return false;
  return true;
}

/**
 * Orders keys by their types and fields, and gives 0 exactly for keys that are equal. Spills use it to bring equal keys
 * together. Sorts use `compareKeys`, under which keys that differ, such as 1 and 1n, can tie.
 */
export function compareContents(a: unknown, b: unknown, depth = 0): number {
  if (typeof a === 'string' && typeof b === 'string') return compareStrings(a, b);
  if (a === b) return 0;
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  const kind = kindOf(a);
  if (kind !== kindOf(b)) return kind - kindOf(b);
  switch (kind) {
    case KeyKind.Array:
      return compareItems(itemsOf(a), itemsOf(b), compareContents, deeper(depth));
    case KeyKind.Date:
      return compareNumbers((a as Date).getTime(), (b as Date).getTime());
    case KeyKind.Bytes:
      return Buffer.compare(a as Uint8Array, b as Uint8Array);
    case KeyKind.Composite:
      return compareParts(a as object, b as object, compareContents, deeper(depth));
    default:
      return (a as bigint | boolean) < (b as bigint | boolean) ? -1 : 1;
  }
}

/** V8 leaves compiled code to compare substrings, and most keys differ within their first few characters. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length, 8);
  for (let i = 0; i < shared; i++) {
    const difference = a.charCodeAt(i) - b.charCodeAt(i);
    if (difference !== 0) return difference;
  }
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** NaN comes last, and equals itself. */
export function compareNumbers(a: number | bigint, b: number | bigint): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

export function compareItems(a: unknown[], b: unknown[], compare: CompareKeys, depth: number): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const order = compare(a[i], b[i], depth);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

export function compareParts(a: object, b: object, compare: CompareKeys, depth: number): number {
  return compareItems(partsOf(a, compareContents, depth), partsOf(b, compareContents, depth), compare, depth);
}
