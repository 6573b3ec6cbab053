// This code runs for each record. It keeps a binary heap of cursors, and compares their cached hashes before any key.
import type { Column, Pairs } from '../../shared/values/column.js';
import { compareContents, keysEqual } from '../../shared/values/equality.js';
import { hashKey } from '../../shared/values/hash.js';
import { compareKeys } from '../../shared/values/order.js';

/** Spilled runs are sorted in one of these orders. `hash` is the order that `idsByHash` gives. */
export type RunOrder = 'ascending' | 'descending' | 'hash';

export class Cursor {
  key: unknown = undefined;
  /**
   * The rank sorts as the key's unsigned hash does, but is signed so that V8 never boxes it. It is 0 unless the order
   * is by hash.
   */
  rank = 0;
  private keys: Column = [];
  private values: Column = [];
  private at = -1;

  constructor(
    private readonly batches: Iterator<Pairs>,
    readonly runIndex: number,
    private readonly byHash: boolean,
  ) {}

  get value(): unknown {
    return this.values[this.at];
  }

  /** Moves to the next pair. Returns false at the end of the run. */
  advance(): boolean {
    while (++this.at >= this.keys.length) {
      const next = this.batches.next();
      if (next.done) return false;
      this.keys = next.value.keys;
      this.values = next.value.values;
      this.at = -1;
    }
    this.key = this.keys[this.at];
    if (this.byHash) this.rank = hashKey(this.key) ^ 0x80000000;
    return true;
  }
}

/** Reads sorted runs as one. Of equal keys, those of an earlier run come first. */
export class Merger {
  private readonly heap: Cursor[];
  private readonly direction: number;
  private readonly compareKeys: (a: unknown, b: unknown) => number;

  constructor(runs: Iterable<Pairs>[], order: RunOrder) {
    this.direction = order === 'descending' ? -1 : 1;
    this.compareKeys = order === 'hash' ? compareContents : compareKeys;
    const cursors = runs.map((run, index) => new Cursor(run[Symbol.iterator](), index, order === 'hash'));
    this.heap = [];
    for (const cursor of cursors) {
      const hasPairs = cursor.advance();
      if (hasPairs) this.heap.push(cursor);
    }
    this.heap.sort((a, b) => this.compare(a, b));
  }

  /** Gives the cursor at the next pair, or undefined at the end. */
  get top(): Cursor | undefined {
    return this.heap.length > 0 ? this.heap[0] : undefined;
  }

  advance(): void {
    const { heap } = this;
    let cursor = heap[0];
    if (!cursor.advance()) {
      cursor = heap.pop()!;
      if (heap.length === 0) return;
    }
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * child + 1) {
      if (child + 1 < heap.length && this.compare(heap[child + 1], heap[child]) < 0) child++;
      if (this.compare(cursor, heap[child]) < 0) break;
      heap[at] = heap[child];
    }
    heap[at] = cursor;
  }

  /** Tells whether the next pair has this key and rank. */
  isAt(key: unknown, rank: number): boolean {
    const { top } = this;
    return top !== undefined && top.rank === rank && keysEqual(top.key, key);
  }

  *batches(batchSize: number): Generator<Pairs> {
    while (this.top) yield this.take(batchSize);
  }

  private take(count: number): Pairs {
    const keys: unknown[] = [];
    const values: unknown[] = [];
    for (let top = this.top; top && keys.length < count; top = this.top) {
      keys.push(top.key);
      values.push(top.value);
      this.advance();
    }
    return { keys, values };
  }

  private compare(a: Cursor, b: Cursor): number {
    if (a.rank !== b.rank) return a.rank < b.rank ? -1 : 1;
    return this.direction * this.compareKeys(a.key, b.key) || a.runIndex - b.runIndex;
  }
}
