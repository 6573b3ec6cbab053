import { itemsOf, KeyKind, kindOf, partsOf } from './key-kind.js';

/** The one total order of all sorts. It is 0 exactly for keys that are equal. */
export function compareKeys(a: unknown, b: unknown): number {
  if (typeof a === 'string' && typeof b === 'string') return compareStrings(a, b);
  if (a === b) return 0;
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  const kind = kindOf(a);
  if (kind !== kindOf(b)) return kind - kindOf(b);
  switch (kind) {
    case KeyKind.Array:
      return compareArrays(itemsOf(a), itemsOf(b));
    case KeyKind.Date:
      return compareNumbers((a as Date).getTime(), (b as Date).getTime());
    case KeyKind.Bytes:
      return Buffer.compare(a as Uint8Array, b as Uint8Array);
    case KeyKind.Composite:
      return compareArrays(partsOf(a as object, compareKeys), partsOf(b as object, compareKeys));
    default:
      return (a as bigint | boolean) < (b as bigint | boolean) ? -1 : 1;
  }
}

export function keysEqual(a: unknown, b: unknown): boolean {
  return a === b || (typeof a !== 'string' && compareKeys(a, b) === 0);
}

// V8 leaves compiled code to compare substrings, and most keys differ within their first few characters.
function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length, 8);
  for (let i = 0; i < shared; i++) {
    const difference = a.charCodeAt(i) - b.charCodeAt(i);
    if (difference !== 0) return difference;
  }
  return a === b ? 0 : a < b ? -1 : 1;
}

function compareNumbers(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function compareArrays(a: unknown[], b: unknown[]): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const order = compareKeys(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}
