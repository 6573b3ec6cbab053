// This code runs for each record. A radix sort of 32-bit digits takes a few passes over typed arrays, and makes no call
// for each comparison.
const MAX_INSERTION_SORT = 40;

/** Sorts row numbers by one 32-bit digit for each row, a range at a time. The sort is stable. */
export class RadixSort {
  readonly rows: Uint32Array;
  /** `digits[i]` belongs to `rows[i]`, and moves with it. */
  readonly digits: Uint32Array;
  private readonly spareRows: Uint32Array;
  private readonly spareDigits: Uint32Array;
  private readonly counts = new Uint32Array(256);

  constructor(count: number) {
    this.rows = rowNumbers(count);
    this.digits = new Uint32Array(count);
    this.spareRows = new Uint32Array(count);
    this.spareDigits = new Uint32Array(count);
  }

  sort(from: number, to: number): void {
    if (to - from <= MAX_INSERTION_SORT) return this.insertionSort(from, to);
    const { rows, digits, spareRows, spareDigits } = this;
    let varying = 0;
    for (let i = from; i < to; i++) varying |= digits[i] ^ digits[from];
    let inSpare = false;
    for (let shift = 0; shift < 32; shift += 8) {
      if (((varying >>> shift) & 255) === 0) continue;
      if (inSpare) this.distribute(spareRows, spareDigits, rows, digits, from, to, shift);
      else this.distribute(rows, digits, spareRows, spareDigits, from, to, shift);
      inSpare = !inSpare;
    }
    if (!inSpare) return;
    rows.set(spareRows.subarray(from, to), from);
    digits.set(spareDigits.subarray(from, to), from);
  }

  /** Calls `onTie` with each stretch of the sorted range whose digits are equal. */
  forEachTie(from: number, to: number, onTie: (from: number, to: number) => void): void {
    const { digits } = this;
    for (let start = from, end = from + 1; start < to; start = end++) {
      while (end < to && digits[end] === digits[start]) end++;
      if (end - start > 1) onTie(start, end);
    }
  }

  private distribute(
    rows: Uint32Array,
    digits: Uint32Array,
    intoRows: Uint32Array,
    intoDigits: Uint32Array,
    from: number,
    to: number,
    shift: number,
  ): void {
    const positions = this.counts.fill(0);
    for (let i = from; i < to; i++) positions[(digits[i] >>> shift) & 255]++;
    for (let byte = 0, position = from; byte < 256; byte++) {
      const count = positions[byte];
      positions[byte] = position;
      position += count;
    }
    for (let i = from; i < to; i++) {
      const position = positions[(digits[i] >>> shift) & 255]++;
      intoRows[position] = rows[i];
      intoDigits[position] = digits[i];
    }
  }

  private insertionSort(from: number, to: number): void {
    const { rows, digits } = this;
    for (let i = from + 1; i < to; i++) {
      const row = rows[i];
      const digit = digits[i];
      let at = i;
      for (; at > from && digits[at - 1] > digit; at--) {
        rows[at] = rows[at - 1];
        digits[at] = digits[at - 1];
      }
      rows[at] = row;
      digits[at] = digit;
    }
  }
}

export function rowNumbers(count: number): Uint32Array {
  const rows = new Uint32Array(count);
  for (let i = 0; i < count; i++) rows[i] = i;
  return rows;
}
