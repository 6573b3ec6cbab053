import type { Pairs } from '../../shared/values/column.js';
import type { LazyPairs } from '../../shared/values/frames.js';
import { HeldBatches } from '../../shared/values/held-batches.js';
import { LazyColumn } from '../../shared/values/lazy-column.js';
import type { Merger } from './merger.js';
import { rowsByKey } from './sorted-rows.js';
import { SortedRuns } from './sorted-runs.js';
import { Spillable } from './spillable.js';
import type { Workspace } from './workspace.js';

/** The radix sort has four arrays, with four bytes for each row. */
const SORTING_BYTES_PER_ROW = 16;

/** Sorts any number of pairs by key, and spills when they do not fit in memory. The sort is stable. */
export class Sorter extends Spillable {
  private keys = new HeldBatches();
  private values = new HeldBatches();
  private readonly runs: SortedRuns;

  constructor(
    workspace: Workspace,
    private readonly ascending: boolean,
  ) {
    super(workspace);
    this.runs = new SortedRuns(workspace, ascending ? 'ascending' : 'descending');
  }

  add(key: unknown, value: unknown): void {
    this.keys.push(key);
    this.values.push(value);
    if (--this.untilCheck === 0) this.check();
  }

  addAll({ keys, values }: LazyPairs): void {
    if (keys instanceof LazyColumn || values instanceof LazyColumn) {
      this.keys.pushAll(keys);
      this.values.pushAll(values);
      this.countAll(keys.length);
    } else {
      for (let i = 0; i < keys.length; i++) this.add(keys[i], values[i]);
    }
  }

  /** If the keys are unused, the pairs may have zeros in their place, which saves building them. */
  *sorted(areKeysUnused = false): Generator<Pairs> {
    if (this.runs.isEmpty) {
      yield* this.takeSorted(areKeysUnused);
      return this.release();
    }
    this.spill();
    this.release();
    const read = (merger: Merger) => merger.batches(this.batchSize());
    yield* read(this.runs.merge(read));
  }

  protected measure(): number {
    return this.keys.bytes + this.values.bytes + this.keys.length * SORTING_BYTES_PER_ROW;
  }

  protected spill(): void {
    this.workspace.running.count('memoryBytesSpilled', Math.round(this.measure()));
    this.runs.add(this.takeSorted());
  }

  private *takeSorted(areKeysUnused = false): Generator<Pairs> {
    const { keys, values } = this;
    this.keys = new HeldBatches();
    this.values = new HeldBatches();
    keys.seal();
    values.seal();
    const rows = rowsByKey(keys, this.ascending);
    const batchSize = this.batchSize();
    const gatherKeys = areKeysUnused ? (from: number, to: number) => new Int32Array(to - from) : keys.inOrderOf(rows);
    const gatherValues = values.inOrderOf(rows);
    for (let from = 0; from < rows.length; from += batchSize) {
      const to = Math.min(from + batchSize, rows.length);
      yield { keys: gatherKeys(from, to), values: gatherValues(from, to) };
    }
  }
}
