import { travelsByName } from '../closure/by-name.js';
import type { Fold } from '../plan/operation.js';
import { NumericTextSample, type NumericTexts } from '../values/numeric-text.js';
import { compareKeys } from '../values/order.js';
import { checkRoomToGrow } from './array-room.js';

const RECORDS_BETWEEN_CHECKS = 65_536;

/** Gives the partition as one array. */
export class Gathering implements Fold<unknown[]> {
  start(): unknown[] {
    return [];
  }

  add(records: unknown[], record: unknown): unknown[] {
    records.push(record);
    if (records.length % RECORDS_BETWEEN_CHECKS === 0) checkRoomToGrow(records);
    return records;
  }

  finish(records: unknown[]): unknown[][] {
    return [records];
  }
}

/** When records are compared by themselves, the key is the record, and `record` is null so that it is not sent twice. */
type Entry = [key: unknown, record: unknown];

interface Candidates {
  entries: Entry[];
  /** This is the worst entry that the last sort kept. A later record must beat it. */
  worstKept?: Entry;
  sample: NumericTextSample;
}

export interface BestOfPartition {
  entries: Entry[];
  numericTexts: NumericTexts;
}

/** Gives the first `count` entries in the order of their keys, or in the opposite one. Ties keep their order. */
export class Best<T> implements Fold<Candidates, T> {
  constructor(
    private readonly count: number,
    private readonly direction: 1 | -1,
    private readonly keyOf?: (record: T) => unknown,
  ) {}

  start(): Candidates {
    return { entries: [], worstKept: undefined, sample: new NumericTextSample() };
  }

  add(candidates: Candidates, record: T): Candidates {
    const { keyOf } = this;
    const { entries, worstKept, sample } = candidates;
    const key = keyOf ? keyOf(record) : record;
    sample.offer(key);
    if (worstKept && this.direction * compareKeys(key, worstKept[0]) >= 0) return candidates;
    entries.push([key, keyOf ? record : null]);
    if (entries.length >= 2 * this.count) {
      candidates.entries = this.bestOf(entries);
      candidates.worstKept = candidates.entries.at(-1);
    }
    return candidates;
  }

  finish({ entries, sample }: Candidates): BestOfPartition[] {
    const best = this.bestOf(entries);
    if (best.length > 0) sample.add(best[0][0]);
    return [{ entries: best, numericTexts: sample.texts }];
  }

  bestOf(entries: Entry[]): Entry[] {
    entries.sort((a, b) => this.direction * compareKeys(a[0], b[0]));
    return entries.slice(0, this.count);
  }
}

travelsByName(import.meta.url, { Gathering, Best });
