// This code runs for each record. Values are appended with their key's id and ordered once by a counting sort, so that
// no key needs a growing array.
import { HeldBatches } from '../../shared/values/held-batches.js';
import type { LazyColumn } from '../../shared/values/lazy-column.js';

/** A row costs its key's id in an array that grows by doubling, and then its entry in `rows`. */
const BYTES_PER_ROW = 12;

/** Holds the values of one input of a grouping. */
export class GroupedRows {
  readonly values = new HeldBatches();
  /** After `seal`, the rows of key `id` are those of `rows` from `starts[id]` to `starts[id + 1]`. */
  rows = new Uint32Array(0);
  starts = new Uint32Array(0);
  private ids = new Uint32Array(16);

  get bytes(): number {
    return this.values.bytes + this.values.length * BYTES_PER_ROW;
  }

  add(id: number, value: unknown): void {
    const row = this.values.length;
    if (row === this.ids.length) this.grow();
    this.ids[row] = id;
    this.values.push(value);
  }

  addAll(values: LazyColumn, idAt: (row: number) => number): void {
    const first = this.values.length;
    while (first + values.length > this.ids.length) this.grow();
    for (let row = 0; row < values.length; row++) this.ids[first + row] = idAt(row);
    this.values.pushAll(values);
  }

  seal(keyCount: number): void {
    const { ids, values } = this;
    values.seal();
    const starts = new Uint32Array(keyCount + 1);
    for (let row = 0; row < values.length; row++) starts[ids[row]]++;
    for (let id = 1; id <= keyCount; id++) starts[id] += starts[id - 1];
    const rows = new Uint32Array(values.length);
    for (let row = values.length - 1; row >= 0; row--) rows[--starts[ids[row]]] = row;
    this.rows = rows;
    this.starts = starts;
    this.ids = new Uint32Array(0);
  }

  private grow(): void {
    const larger = new Uint32Array(this.ids.length * 2);
    larger.set(this.ids);
    this.ids = larger;
  }
}
