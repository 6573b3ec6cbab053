// This code runs for each record. Numbers and strings are sorted 32 bits at a time, most significant first, so that no
// two keys are compared.
import { compareContents } from '../../shared/values/equality.js';
import type { HeldColumn } from '../../shared/values/held-column.js';
import type { HeldBatches } from '../../shared/values/held-batches.js';
import type { KeyIndex } from '../../shared/values/key-index.js';
import { compareKeys } from '../../shared/values/order.js';
import { keyColumnsOf } from './key-columns.js';
import { RadixSort, rowNumbers } from './radix-sort.js';

/** Returns the row numbers in the order of `compareKeys`. Equal keys keep their order, also when descending. */
export function rowsByKey(keys: HeldBatches, ascending: boolean): Uint32Array {
  const columns = keyColumnsOf(keys.asOneColumn ?? keys);
  // An XOR with -1 inverts every bit of a digit, which reverses the order.
  if (columns) return rowsByColumns(columns, keys.length, ascending ? 0 : -1);
  const rows = rowNumbers(keys.length);
  const all = keys.gather(rows);
  const direction = ascending ? 1 : -1;
  return rows.sort((a, b) => direction * compareKeys(all[a], all[b]) || a - b);
}

/**
 * Returns the keys' ids sorted by hash, and then by key. That is the cheapest order that brings equal keys together.
 */
export function idsByHash(index: KeyIndex): Uint32Array {
  const radix = new RadixSort(index.size);
  radix.digits.set(index.hashes());
  radix.sort(0, index.size);
  const byKey = (a: number, b: number) => compareContents(index.keyAt(a), index.keyAt(b));
  radix.forEachTie(0, index.size, (from, to) => radix.rows.subarray(from, to).sort(byKey));
  return radix.rows;
}

const double = new Float64Array(1);
const [HIGH, LOW] = [1, 0];
const halves = new Int32Array(double.buffer);

/** Returns the high or low 32 bits of a number, changed so that they sort as the numbers do. */
function sortableHalf(number: number, half: number): number {
  if (Number.isNaN(number)) return -1;
  // Adding 0 turns -0 into 0.
  double[0] = number + 0;
  if (halves[HIGH] < 0) return ~halves[half];
  return half === HIGH ? halves[HIGH] | 0x80000000 : halves[LOW];
}

/** This gets each range of rows that one column leaves tied. */
type OnTie = ((from: number, to: number) => void) | undefined;

function rowsByColumns(columns: HeldColumn[], count: number, flip: number): Uint32Array {
  const radix = new RadixSort(count);
  // Each column sorts a range, and leaves its ties to the columns after it. So the chain is built from the last.
  let sortRange: OnTie;
  for (const keys of columns.toReversed()) {
    const onTie = sortRange;
    const sortByColumn = keys.kind === 'numbers' ? sortByNumber : sortByString;
    sortRange = (from, to) => sortByColumn(radix, keys, flip, from, to, onTie);
  }
  sortRange?.(0, count);
  return radix.rows;
}

function sortByNumber(
  radix: RadixSort,
  keys: HeldColumn,
  flip: number,
  start: number,
  end: number,
  onTie: OnTie,
): void {
  const sortBy = (half: number, from: number, to: number) => {
    setDigitsToHalves(radix, keys, flip, from, to, half);
    radix.sort(from, to);
  };
  sortBy(HIGH, start, end);
  radix.forEachTie(start, end, (from, to) => {
    sortBy(LOW, from, to);
    if (onTie) radix.forEachTie(from, to, onTie);
  });
}

function sortByString(
  radix: RadixSort,
  keys: HeldColumn,
  flip: number,
  start: number,
  end: number,
  onTie: OnTie,
): void {
  const charactersPerDigit = keys.isWide ? 2 : 4;
  // Each three numbers are the start and end of a range still to sort, and the offset up to which its keys agree.
  const pending = [start, end, 0];
  let offset = 0;
  const refineLater = (from: number, to: number) => void pending.push(from, to, offset + charactersPerDigit);
  while (pending.length > 0) {
    offset = pending.pop()!;
    const to = pending.pop()!;
    const from = pending.pop()!;
    const haveEnded = allEndBy(radix, keys, from, to, offset);
    // When every key of the range has ended, they differ at most in trailing NUL characters, so length decides.
    if (haveEnded) setDigitsToLengths(radix, keys, flip, from, to);
    else setDigitsToCharacters(radix, keys, flip, from, to, offset);
    radix.sort(from, to);
    if (!haveEnded) radix.forEachTie(from, to, refineLater);
    else if (onTie) radix.forEachTie(from, to, onTie);
  }
}

// Each long loop is a function of its own. V8 would otherwise compile its caller again for each loop that it reaches.

function setDigitsToHalves(
  { rows, digits }: RadixSort,
  keys: HeldColumn,
  flip: number,
  from: number,
  to: number,
  half: number,
) {
  for (let i = from; i < to; i++) digits[i] = sortableHalf(keys.numberAt(rows[i]), half) ^ flip;
}

function setDigitsToLengths({ rows, digits }: RadixSort, keys: HeldColumn, flip: number, from: number, to: number) {
  for (let i = from; i < to; i++) digits[i] = keys.lengthAt(rows[i]) ^ flip;
}

function setDigitsToCharacters(
  { rows, digits }: RadixSort,
  keys: HeldColumn,
  flip: number,
  from: number,
  to: number,
  offset: number,
) {
  for (let i = from; i < to; i++) digits[i] = keys.charactersAt(rows[i], offset) ^ flip;
}

function allEndBy({ rows }: RadixSort, keys: HeldColumn, from: number, to: number, offset: number): boolean {
  for (let i = from; i < to; i++) if (keys.lengthAt(rows[i]) > offset) return false;
  return true;
}
