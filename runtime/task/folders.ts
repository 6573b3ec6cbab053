import { travelsByName } from '../closure/by-name.js';
import type { Folder } from '../plan/operation.js';
import { compareKeys } from '../values/order.js';

/** Gives the partition as one array. */
export class Gathering implements Folder<unknown[]> {
  start(): unknown[] {
    return [];
  }

  add(records: unknown[], record: unknown): unknown[] {
    records.push(record);
    return records;
  }

  finish(records: unknown[]): unknown[][] {
    return [records];
  }
}

/** A record that is its own key is held once. */
type Entry = [key: unknown, record: unknown];

interface Candidates {
  entries: Entry[];
  /** The worst entry that the last sort kept. A later record must beat it. */
  bar?: Entry;
}

/** Gives the first `count` entries in the order of their keys, or in the opposite one. Ties keep their order. */
export class Best<T> implements Folder<Candidates, T> {
  constructor(
    private readonly count: number,
    private readonly direction: 1 | -1,
    private readonly keyOf?: (record: T) => unknown,
  ) {}

  start(): Candidates {
    return { entries: [], bar: undefined };
  }

  add(candidates: Candidates, record: T): Candidates {
    const { keyOf } = this;
    const key = keyOf ? keyOf(record) : record;
    if (candidates.bar && this.direction * compareKeys(key, candidates.bar[0]) >= 0) return candidates;
    if (candidates.entries.push([key, keyOf ? record : null]) >= 2 * this.count) {
      candidates.entries = this.finish(candidates);
      candidates.bar = candidates.entries.at(-1);
    }
    return candidates;
  }

  finish({ entries }: Candidates): Entry[] {
    return entries.sort((a, b) => this.direction * compareKeys(a[0], b[0])).slice(0, this.count);
  }
}

travelsByName('Gathering', Gathering);
travelsByName('Best', Best);
