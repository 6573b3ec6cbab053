// Hot. Numbers and strings are sorted 32 bits at a time, most significant first, so that no two keys are compared.
import type { HeldColumn } from '../values/held-column.js';
import type { KeyIndex } from '../values/key-index.js';
import { compareKeys } from '../values/order.js';
import { RadixSort, rowNumbers } from './radix-sort.js';

/** The rows in the order of `compareKeys`. Equal keys keep their order, also when descending. */
export function rowsByKey(keys: HeldColumn, ascending: boolean): Uint32Array {
  const flip = ascending ? 0 : -1;
  if (keys.kind === 'numbers') return rowsByNumber(keys, flip);
  if (keys.kind === 'strings') return rowsByString(keys, flip);
  const rows = rowNumbers(keys.length);
  const all = keys.gather(rows, 0, rows.length);
  const direction = ascending ? 1 : -1;
  return rows.sort((a, b) => direction * compareKeys(all[a], all[b]) || a - b);
}

/** The keys' ids by hash, and by key where hashes are equal: the cheapest order that brings equal keys together. */
export function idsByHash(index: KeyIndex): Uint32Array {
  const radix = new RadixSort(index.size);
  radix.digits.set(index.hashes());
  radix.sort(0, index.size);
  const byKey = (a: number, b: number) => compareKeys(index.keys.get(a), index.keys.get(b));
  radix.forEachTie(0, index.size, (from, to) => radix.rows.subarray(from, to).sort(byKey));
  return radix.rows;
}

const double = new Float64Array(1);
const [HIGH, LOW] = [1, 0];
const halves = new Int32Array(double.buffer);

/** Half of a number's bits, changed so that they sort as the numbers do. */
function sortableHalf(number: number, half: number): number {
  if (Number.isNaN(number)) return -1;
  // Adding 0 turns -0 into 0.
  double[0] = number + 0;
  if (halves[HIGH] < 0) return ~halves[half];
  return half === HIGH ? halves[HIGH] | 0x80000000 : halves[LOW];
}

function rowsByNumber(keys: HeldColumn, flip: number): Uint32Array {
  const radix = new RadixSort(keys.length);
  const { rows, digits } = radix;
  const sortBy = (half: number, from: number, to: number) => {
    for (let i = from; i < to; i++) digits[i] = sortableHalf(keys.numberAt(rows[i]), half) ^ flip;
    radix.sort(from, to);
  };
  sortBy(HIGH, 0, keys.length);
  radix.forEachTie(0, keys.length, (from, to) => sortBy(LOW, from, to));
  return rows;
}

function rowsByString(keys: HeldColumn, flip: number): Uint32Array {
  const radix = new RadixSort(keys.length);
  const { rows, digits } = radix;
  const charactersPerDigit = keys.isWide ? 2 : 4;
  // Ranges whose keys agree up to an offset, as triples.
  const pending = [0, keys.length, 0];
  let offset = 0;
  const refineLater = (from: number, to: number) => void pending.push(from, to, offset + charactersPerDigit);
  while (pending.length > 0) {
    offset = pending.pop()!;
    const to = pending.pop()!;
    const from = pending.pop()!;
    let ended = from;
    while (ended < to && keys.lengthAt(rows[ended]) <= offset) ended++;
    // When all have ended, they differ at most in trailing NUL characters.
    if (ended === to) for (let i = from; i < to; i++) digits[i] = keys.lengthAt(rows[i]) ^ flip;
    else for (let i = from; i < to; i++) digits[i] = keys.charactersAt(rows[i], offset) ^ flip;
    radix.sort(from, to);
    if (ended < to) radix.forEachTie(from, to, refineLater);
  }
  return rows;
}
