import { ColumnBuilder, type Pairs } from '../../shared/values/column.js';
import { KeyIndex } from '../../shared/values/key-index.js';
import { sizeOf } from '../../shared/values/size.js';
import type { Merger } from './merger.js';
import { rowNumbers } from './radix-sort.js';
import { idsByHash } from './sorted-rows.js';
import { SortedRuns } from './sorted-runs.js';
import { Spillable } from './spillable.js';
import type { Workspace } from './workspace.js';

/** A combiner can grow though no key is added, so sizes are sampled again each time the records grow by this factor. */
const RESAMPLING_GROWTH = 1.1;

/** Holds a combiner for each key. The stage's compiled loop fills `index` and `combiners` directly. */
export abstract class CombinerTable extends Spillable {
  index = new KeyIndex('copies');
  combiners = new ColumnBuilder();
  /** This is the id of the latest record's key. It is likely a frequent key, whose combiner may be unusually large. */
  lastId = 0;
  protected bytesPerKey = 1;
  private lastCombinerBytes = 0;
  private sampledAt = 0;

  protected measure(): number {
    const { index, combiners, records } = this;
    if (records >= this.sampledAt * RESAMPLING_GROWTH || records < this.sampledAt) {
      this.sampledAt = records;
      this.bytesPerKey = (index.bytes + combiners.bytes) / index.size;
      this.lastCombinerBytes = sizeOf(combiners.get(this.lastId));
    }
    return index.size * this.bytesPerKey + this.lastCombinerBytes;
  }

  /** Empties the table, and gives what it held in the order of arrival. */
  protected *take(): Generator<Pairs> {
    const { index, combiners } = this;
    this.empty();
    yield* batchesInOrder(rowNumbers(index.size), index, combiners, this.batchSize(this.bytesPerKey));
  }

  protected empty(): void {
    this.index = new KeyIndex('copies');
    this.combiners = new ColumnBuilder();
    this.sampledAt = 0;
  }
}

/** Combines before a shuffle. A full table is handed to the writer, since the reducers merge combiners anyway. */
export class MapSideAggregator extends CombinerTable {
  constructor(
    workspace: Workspace,
    private readonly writer: { add(key: unknown, value: unknown): void },
  ) {
    super(workspace);
  }

  finish(): void {
    this.spill();
    this.release();
  }

  protected spill(): void {
    const { index, combiners, writer } = this;
    this.empty();
    for (let id = 0; id < index.size; id++) writer.add(index.keyAt(id), combiners.get(id));
  }
}

/**
 * Combines after a shuffle. It spills sorted runs and merges them, so it gives each key once however many there are.
 */
export class Aggregator extends CombinerTable {
  private readonly runs: SortedRuns;

  constructor(
    workspace: Workspace,
    private readonly mergeCombiners: (a: unknown, b: unknown) => unknown,
  ) {
    super(workspace);
    this.runs = new SortedRuns(workspace, 'hash');
  }

  *combined(): Generator<Pairs> {
    if (this.runs.isEmpty) {
      yield* this.take();
      return this.release();
    }
    this.spill();
    this.release();
    yield* this.eachKeyOnce(this.runs.merge((neighbours) => this.eachKeyOnce(neighbours)));
  }

  protected spill(): void {
    const { index, combiners } = this;
    this.workspace.running.count('memoryBytesSpilled', Math.round(index.size * this.bytesPerKey));
    this.empty();
    this.runs.add(batchesInOrder(idsByHash(index), index, combiners, this.batchSize(this.bytesPerKey)));
  }

  private *eachKeyOnce(merger: Merger): Generator<Pairs> {
    const batchSize = this.batchSize(this.bytesPerKey);
    while (merger.top) yield this.mergeKeys(merger, batchSize);
  }

  private mergeKeys(merger: Merger, count: number): Pairs {
    const keys: unknown[] = [];
    const values: unknown[] = [];
    for (let top = merger.top; top && keys.length < count; top = merger.top) {
      const { key, rank } = top;
      let combiner = top.value;
      for (merger.advance(); merger.isAt(key, rank); merger.advance()) {
        combiner = this.mergeCombiners(combiner, merger.top!.value);
      }
      keys.push(key);
      values.push(combiner);
    }
    return { keys, values };
  }
}

function* batchesInOrder(ids: Uint32Array, keys: KeyIndex, values: ColumnBuilder, batchSize: number): Generator<Pairs> {
  for (let from = 0; from < ids.length; from += batchSize) {
    const batchIds = ids.subarray(from, from + batchSize);
    yield { keys: keys.gather(batchIds), values: values.gather(batchIds) };
  }
}
