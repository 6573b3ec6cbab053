import { travelsByName } from '../closure/by-name.js';
import { hashKey } from '../values/hash.js';

/** Beyond this mean, the product in a Poisson draw would underflow. */
const MAX_POISSON_MEAN = 500;

/** This seeded generator (sfc32) is the same on every machine. Each `stream` of a seed is unrelated to the others. */
export class Random {
  private a: number;
  private b: number;
  private c: number;
  private counter = 1;

  constructor(seed: number, stream: number) {
    this.a = hashKey(seed | 0);
    this.b = hashKey(Math.floor(seed / 2 ** 32));
    this.c = hashKey(stream);
    for (let round = 0; round < 16; round++) this.bits();
  }

  /** Draws a number from 0 and below 1. */
  next(): number {
    return ((this.bits() >>> 6) * 2 ** 27 + (this.bits() >>> 5)) / 2 ** 53;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  poisson(mean: number): number {
    let count = 0;
    for (let left = mean; left > 0; left -= MAX_POISSON_MEAN) {
      const floor = Math.exp(-Math.min(left, MAX_POISSON_MEAN));
      for (let product = this.next(); product > floor; product *= this.next()) count++;
    }
    return count;
  }

  /** Picks `count` of the whole numbers below `total`, and gives them in ascending order. */
  positions(total: number, count: number, withReplacement: boolean): number[] {
    const ascending = (a: number, b: number) => a - b;
    if (withReplacement) return Array.from({ length: total > 0 ? count : 0 }, () => this.below(total)).sort(ascending);
    // This is Floyd's method, which takes one draw for each.
    const picked = new Set<number>();
    for (let last = Math.max(0, total - count); last < total; last++) {
      const position = this.below(last + 1);
      picked.add(picked.has(position) ? last : position);
    }
    return [...picked].sort(ascending);
  }

  shuffle<T>(items: T[]): T[] {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [items[last], items[other]] = [items[other], items[last]];
    }
    return items;
  }

  private bits(): number {
    const result = (this.a + this.b + this.counter) | 0;
    this.counter = (this.counter + 1) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + result) | 0;
    return result;
  }
}

travelsByName(import.meta.url, { Random });
