import { inspect } from 'node:util';
import type { HeavyKey, SkewMetrics } from '../../shared/plan/stage.js';
import { Random } from '../../shared/sampling/random.js';
import type { Column } from '../../shared/values/column.js';
import { hashKey } from '../../shared/values/hash.js';
import { KeyIndex } from '../../shared/values/key-index.js';

const MAX_SAMPLES = 1024;
/** An estimate from fewer samples than this would be mostly chance. */
const MIN_OCCURRENCES = 5;
/** A partition is large if it gets this many times an even share of the task's records. */
const LARGE_FACTOR = 1.25;
const MOST_REPORTED = 8;
const MAX_TEXT_LENGTH = 80;

/**
 * Counts a map task's records for each reducer, and estimates the most frequent keys of the largest counts, so that a
 * finding of skew can name them. The sample holds every key until it is full, so a small task's counts are exact.
 */
export class HeavyKeys {
  private readonly records: Float64Array;
  private readonly random: Random;
  private samples: { key: unknown; reducer: number }[] = [];
  /** Each sample stands for this many records. */
  private weight = 1;
  private next = 0;

  constructor(reducers: number, mapPartition: number) {
    this.records = new Float64Array(reducers);
    this.random = new Random(0, mapPartition);
  }

  sample(keys: Column, reducer: number): void {
    this.records[reducer] += keys.length;
    // The gaps are random, so that they do not fall in step with a pattern in the data.
    for (; this.next < keys.length; this.next += 1 + this.random.below(2 * this.weight - 1)) {
      this.samples.push({ key: keys[this.next], reducer });
      if (this.samples.length < MAX_SAMPLES) continue;
      this.samples = this.samples.filter(() => this.random.next() < 0.5);
      this.weight *= 2;
    }
    this.next -= keys.length;
  }

  report(): SkewMetrics {
    const total = this.records.reduce((sum, count) => sum + count, 0);
    const least = Math.max(1, (LARGE_FACTOR * total) / this.records.length);
    const large: [number, number][] = [];
    this.records.forEach((records, reducer) => {
      if (records >= least) large.push([reducer, records]);
    });
    if (large.length === 0) return {};
    const largePartitions = large.sort((a, b) => b[1] - a[1]).slice(0, MOST_REPORTED);
    // In a task of a few records, even a key that fills the shuffle may be there only once.
    const leastExact = total <= MOST_REPORTED ? 1 : 2;
    const leastOccurrences = this.weight === 1 ? leastExact : MIN_OCCURRENCES;
    const heavyKeys = largePartitions
      .flatMap(([reducer]) => this.keysOf(reducer).filter(({ occurrences }) => occurrences >= leastOccurrences))
      .sort((a, b) => b.occurrences - a.occurrences)
      .slice(0, MOST_REPORTED)
      .map(({ key, reducer, occurrences }): HeavyKey => {
        const records = Math.min(occurrences * this.weight, this.records[reducer]);
        return [textOf(key), records, reducer, hashKey(key)];
      });
    return heavyKeys.length > 0 ? { largePartitions, heavyKeys } : { largePartitions };
  }

  private keysOf(reducer: number): { key: unknown; reducer: number; occurrences: number }[] {
    const index = new KeyIndex();
    const counts: ReturnType<HeavyKeys['keysOf']> = [];
    for (const sample of this.samples) {
      if (sample.reducer !== reducer) continue;
      const id = index.add(sample.key);
      counts[id] ??= { ...sample, occurrences: 0 };
      counts[id].occurrences++;
    }
    return counts;
  }
}

function textOf(key: unknown): string {
  const text = inspect(key, { breakLength: Infinity, maxStringLength: MAX_TEXT_LENGTH });
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
}
