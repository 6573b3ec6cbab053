import { DistinctCounter } from '../task/distinct-counter.js';
import { Bucketing, Moments, Summing, type Tally } from '../task/statistics.js';
import { check, checkInteger, invalidArgument } from './arguments.js';
import type { Pairs } from './core.js';
import { PairActions } from './pair-actions.js';
import type { Partitioning } from './partitioners.js';
import type { RDD } from './rdd.js';

/** Of no numbers, the mean is 0 and the spreads are NaN. */
export interface Stats {
  count: number;
  sum: number;
  mean: number;
  min: number;
  max: number;
  /** Of the population. */
  variance: number;
  stdev: number;
  sampleVariance: number;
  sampleStdev: number;
}

const MAX_BUCKETS = 1_000_000;
const MIN_RELATIVE_SD = 0.001;

export class Statistics<T> extends PairActions<T> {
  async sum(this: RDD<number>): Promise<number> {
    return (await this.summarize<number>('sum', new Summing())).reduce((a, b) => a + b, 0);
  }

  /** All of them in one pass. */
  async stats(this: RDD<number>): Promise<Stats> {
    const moments = new Moments();
    const tallies = await this.summarize<Tally>('stats', moments);
    const { count, sum, mean, squares, min, max } = tallies.reduce(moments.merge, moments.start());
    const variance = count > 0 ? squares / count : NaN;
    const sampleVariance = count > 1 ? squares / (count - 1) : NaN;
    const [stdev, sampleStdev] = [variance, sampleVariance].map(Math.sqrt);
    return { count, sum, mean, min, max, variance, stdev, sampleVariance, sampleStdev };
  }

  async mean(this: RDD<number>): Promise<number> {
    return this.statistic('mean');
  }

  async variance(this: RDD<number>): Promise<number> {
    return this.statistic('variance');
  }

  async stdev(this: RDD<number>): Promise<number> {
    return this.statistic('stdev');
  }

  async sampleVariance(this: RDD<number>): Promise<number> {
    return this.statistic('sampleVariance');
  }

  async sampleStdev(this: RDD<number>): Promise<number> {
    return this.statistic('sampleStdev');
  }

  /**
   * Takes a number of even buckets from the minimum to the maximum, or their edges. A bucket holds its lower edge,
   * and the last its upper edge too.
   */
  async histogram(
    this: RDD<number>,
    buckets: number | readonly number[],
  ): Promise<[edges: number[], counts: number[]]> {
    const site = this.site();
    const even = typeof buckets === 'number';
    const edges = even ? await this.evenEdges(buckets) : checkedEdges(buckets);
    const folder = new Bucketing(edges, even);
    const partials = await this.composed('histogram', () => this.summarize<number[]>('histogram', folder), site);
    return [edges, partials.reduce((sums, counts) => sums.map((sum, index) => sum + counts[index]), folder.start())];
  }

  /** An estimate by HyperLogLog, whose relative standard deviation is `relativeSD`. */
  async countApproxDistinct(relativeSD = 0.05): Promise<number> {
    const counter = counterFor(relativeSD);
    const sketches = await this.summarize<Uint8Array>('countApproxDistinct', counter);
    return counter.estimate(sketches.reduce(counter.merge, counter.start()));
  }

  countApproxDistinctByKey<K, V>(
    this: Pairs<K, V>,
    relativeSD = 0.05,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, number]> {
    const counter = counterFor(relativeSD);
    return this.composed('countApproxDistinctByKey', () =>
      this.combineByKey(
        (value) => counter.add(counter.start(), value),
        (sketch, value) => counter.add(sketch, value),
        (a, b) => counter.merge(a, b),
        partitioning,
      ).mapValues((sketch) => counter.estimate(sketch)),
    );
  }

  /** @internal */
  private async statistic(this: RDD<number>, name: keyof Stats): Promise<number> {
    return (await this.composed(name, () => this.stats()))[name];
  }

  /** @internal */
  private async evenEdges(this: RDD<number>, buckets: number): Promise<number[]> {
    checkInteger('The number of buckets', buckets, 1);
    check(buckets <= MAX_BUCKETS, 'The number of buckets', `at most ${MAX_BUCKETS}`, buckets);
    const { min, max } = await this.composed('histogram', () => this.stats());
    if (!Number.isFinite(min) || !Number.isFinite(max)) {
      throw invalidArgument('A histogram of an empty RDD, or of one with Infinity or NaN, needs its edges given.');
    }
    if (min === max) return [min, max];
    return [...Array.from({ length: buckets }, (_, index) => min + (index * (max - min)) / buckets), max];
  }
}

function checkedEdges(edges: readonly number[]): number[] {
  check(Array.isArray(edges) && edges.length >= 2, 'The edges', 'an array of at least two elements', edges);
  const ascend = edges.every((edge, index) => typeof edge === 'number' && edge >= (edges[index - 1] ?? -Infinity));
  check(ascend, 'The edges', 'numbers in ascending order', edges);
  return [...edges];
}

function counterFor(relativeSD: number): DistinctCounter {
  check(relativeSD >= MIN_RELATIVE_SD, 'relativeSD', `at least ${MIN_RELATIVE_SD}`, relativeSD);
  return new DistinctCounter(Math.max(4, Math.ceil(2 * Math.log2(1.054 / relativeSD))));
}
