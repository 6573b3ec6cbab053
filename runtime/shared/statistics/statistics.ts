import { travelsByName } from '../closure/by-name.js';
import { BrazierError } from '../errors.js';
import type { Fold } from '../plan/operation.js';
import { shown } from '../record-functions/records.js';

/** Adding a string would quietly join the digits. */
function asNumber(record: unknown): number {
  if (typeof record === 'number') return record;
  throw new BrazierError('NOT_A_NUMBER', `This action needs numbers, and got ${shown(record)}. Use map(Number) first.`);
}

export class Summing implements Fold<number> {
  start(): number {
    return 0;
  }

  add(sum: number, record: unknown): number {
    return sum + asNumber(record);
  }

  finish(sum: number): number[] {
    return [sum];
  }
}

export interface Tally {
  count: number;
  sum: number;
  mean: number;
  /** This is the sum of the squared distances from the mean. */
  squares: number;
  min: number;
  max: number;
}

/** This uses Welford's method, which stays accurate where the spread is small beside the mean. */
export class Moments implements Fold<Tally> {
  start(): Tally {
    return { count: 0, sum: 0, mean: 0, squares: 0, min: Infinity, max: -Infinity };
  }

  add(tally: Tally, record: unknown): Tally {
    const number = asNumber(record);
    const distance = number - tally.mean;
    tally.count++;
    tally.sum += number;
    tally.mean += distance / tally.count;
    tally.squares += distance * (number - tally.mean);
    tally.min = Math.min(tally.min, number);
    tally.max = Math.max(tally.max, number);
    return tally;
  }

  finish(tally: Tally): Tally[] {
    return [tally];
  }

  merge(a: Tally, b: Tally): Tally {
    if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
    const count = a.count + b.count;
    return {
      count,
      sum: a.sum + b.sum,
      mean: (a.mean * a.count + b.mean * b.count) / count,
      squares: a.squares + b.squares + ((b.mean - a.mean) ** 2 * a.count * b.count) / count,
      min: Math.min(a.min, b.min),
      max: Math.max(a.max, b.max),
    };
  }
}

/** Counts the numbers between each two edges. */
export class Bucketing implements Fold<number[]> {
  constructor(
    private readonly edges: number[],
    /** For even buckets Spark divides instead of searching, which can round a number on an edge to either side. */
    private readonly even: boolean,
  ) {}

  start(): number[] {
    return new Array<number>(this.edges.length - 1).fill(0);
  }

  add(counts: number[], record: unknown): number[] {
    const number = asNumber(record);
    const min = this.edges[0];
    const max = this.edges[counts.length];
    if (!(number >= min && number <= max)) return counts;
    const bucket = this.even ? (((number - min) / (max - min)) * counts.length) | 0 : this.lastEdgeUpTo(number);
    counts[Math.min(bucket, counts.length - 1)]++;
    return counts;
  }

  finish(counts: number[]): number[][] {
    return [counts];
  }

  private lastEdgeUpTo(number: number): number {
    let low = 0;
    let high = this.edges.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.edges[middle] <= number) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

travelsByName(import.meta.url, { Summing, Moments, Bucketing });
