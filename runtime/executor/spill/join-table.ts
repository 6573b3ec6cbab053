// This code runs for each record. The stage's compiled loop probes the table directly, so the left side of a join is
// never held in memory and its pairs need not be allocated.
import { BATCH_SIZE, type Column, type Pairs } from '../../shared/values/column.js';
import type { HeldBatches } from '../../shared/values/held-batches.js';
import type { KeyIndex } from '../../shared/values/key-index.js';
import type { GroupedRows } from './grouped-rows.js';

/** Holds the right side of a join in memory. */
export class JoinTable {
  /** After `seek`, the matches are `valueAt(from)` to `valueAt(to - 1)`. */
  from = 0;
  to = 0;
  private readonly rows: Uint32Array;
  private readonly starts: Uint32Array;
  private readonly values: HeldBatches;
  private readonly matched: Uint8Array | null;
  /** If every key has one value, its id is its row, which saves two misses of the cache for each probe. */
  private readonly isUnique: boolean;

  constructor(
    private readonly index: KeyIndex,
    right: GroupedRows,
    private readonly keepLeft: boolean,
    keepRight: boolean,
  ) {
    this.rows = right.rows;
    this.starts = right.starts;
    this.values = right.values;
    this.matched = keepRight ? new Uint8Array(index.size) : null;
    this.isUnique = index.size === right.rows.length;
  }

  /** Brings what `seek` will read for these keys into the processor's cache. */
  prefetch(keys: Column): void {
    if (typeof keys[0] === 'number') this.index.prefetchNumbers(keys, keys.length);
  }

  seek(key: unknown): void {
    const id = this.index.find(key);
    if (id < 0) {
      // An outer join gets one match at index -1, for which `valueAt` gives null. An inner join gets none.
      this.from = -1;
      this.to = this.keepLeft ? 0 : -1;
      return;
    }
    if (this.matched !== null) this.matched[id] = 1;
    this.from = this.isUnique ? id : this.starts[id];
    this.to = this.isUnique ? id + 1 : this.starts[id + 1];
  }

  valueAt(at: number): unknown {
    return at < 0 ? null : this.values.get(this.isUnique ? at : this.rows[at]);
  }

  /** Yields the right rows that no left row matched. */
  *unmatched(): Generator<Pairs> {
    let batch = { keys: [] as unknown[], values: [] as unknown[] };
    for (let id = 0; id < this.index.size; id++) {
      if (this.matched![id]) continue;
      for (let at = this.starts[id]; at < this.starts[id + 1]; at++) {
        batch.keys.push(this.index.keyAt(id));
        batch.values.push([null, this.valueAt(at)]);
        if (batch.values.length < BATCH_SIZE) continue;
        yield batch;
        batch = { keys: [], values: [] };
      }
    }
    if (batch.keys.length > 0) yield batch;
  }
}
