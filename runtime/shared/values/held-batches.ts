// This code runs for each record.
import { MIB } from '../settings/units.js';
import type { Column } from './column.js';
import { HeldColumn } from './held-column.js';
import { LazyColumn } from './lazy-column.js';

const BLOCK_BITS = 6;
/** More rows at once would miss the processor's cache less often, but outlive the young generation's collections. */
const READ_AHEAD_BYTES = MIB / 2;

/** Gives the values of `rows[from]` to `rows[to - 1]`. */
type Gather = (from: number, to: number) => unknown[];

/** Holds values that wait for a sort or a grouping. It is filled, then sealed, then read in any order. */
export class HeldBatches {
  length = 0;
  /** The parts lie end to end. The values that were pushed between two lazy columns are one part. */
  private readonly parts: (HeldColumn | LazyColumn)[] = [];
  /** This has the first row of each part. */
  private readonly starts: number[] = [];
  private open = new HeldColumn();
  private closedBytes = 0;
  /** This has the part in which each block of rows starts. */
  private partOfBlock = new Uint32Array(0);

  get bytes(): number {
    return this.closedBytes + this.open.bytes;
  }

  /** Once sealed, this has all the values, unless some are in lazy columns. */
  get asOneColumn(): HeldColumn | undefined {
    return this.parts.length === 0 ? this.open : undefined;
  }

  push(value: unknown): void {
    this.open.push(value);
    this.length++;
  }

  pushAll(values: Column | LazyColumn): void {
    if (values instanceof LazyColumn) {
      this.closeOpenPart();
      this.length += values.length;
      this.addPart(values);
    } else {
      for (let i = 0; i < values.length; i++) this.push(values[i]);
    }
  }

  seal(): void {
    if (this.parts.length === 0) return this.open.seal();
    this.closeOpenPart();
    const { starts, length } = this;
    starts.push(length);
    this.partOfBlock = new Uint32Array((length >>> BLOCK_BITS) + 1);
    let part = 0;
    for (let row = 0; row < length; row += 1 << BLOCK_BITS) {
      while (starts[part + 1] <= row) part++;
      this.partOfBlock[row >>> BLOCK_BITS] = part;
    }
  }

  /** A lazy column gives a new value each time. */
  get(row: number): unknown {
    const { parts, starts } = this;
    if (parts.length === 0) return this.open.get(row);
    const part = this.partOf(row);
    return parts[part].get(row - starts[part]);
  }

  gather(rows: Uint32Array): unknown[] {
    return this.parts.length === 0 ? this.open.gather(rows, 0, rows.length) : this.gatherByPart(rows);
  }

  /** The result reads ahead, so each range that it is asked for must lie after the last. */
  inOrderOf(rows: Uint32Array): Gather {
    if (this.parts.length === 0) return (from, to) => this.open.gather(rows, from, to);
    const aheadCount = Math.ceil((READ_AHEAD_BYTES * this.length) / this.bytes);
    let ahead: unknown[] = [];
    let start = 0;
    return (from, to) => {
      if (to > start + ahead.length) {
        start = from;
        ahead = this.gatherByPart(rows.subarray(from, Math.max(to, from + aheadCount)));
      }
      return ahead.slice(from - start, to - start);
    };
  }

  /** Reading from a part touches much memory besides the value, so each part's rows are read together. */
  private gatherByPart(rows: Uint32Array): unknown[] {
    const { parts, starts } = this;
    const lastOfPart = new Int32Array(parts.length).fill(-1);
    const previous = new Int32Array(rows.length);
    for (let i = 0; i < rows.length; i++) {
      const part = this.partOf(rows[i]);
      previous[i] = lastOfPart[part];
      lastOfPart[part] = i;
    }
    const values = new Array<unknown>(rows.length);
    for (let part = 0; part < parts.length; part++) {
      for (let i = lastOfPart[part]; i >= 0; i = previous[i]) values[i] = parts[part].get(rows[i] - starts[part]);
    }
    return values;
  }

  private partOf(row: number): number {
    let part = this.partOfBlock[row >>> BLOCK_BITS];
    while (this.starts[part + 1] <= row) part++;
    return part;
  }

  private closeOpenPart(): void {
    if (this.open.length === 0) return;
    this.open.seal();
    this.addPart(this.open);
    this.open = new HeldColumn();
  }

  /** The part has the last rows so far. */
  private addPart(part: HeldColumn | LazyColumn): void {
    this.parts.push(part);
    this.starts.push(this.length - part.length);
    this.closedBytes += part.bytes;
  }
}
