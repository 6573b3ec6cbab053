import { capture } from '../../shared/closure/capture.js';
import { DistinctCounter } from '../../shared/statistics/distinct-counter.js';
import { Bucketing, Moments, Summing, type Tally } from '../../shared/statistics/statistics.js';
import { check, checkInteger, invalidArgument } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { aggregateWith } from './pairs.js';
import type { Partitioning } from './partitioners.js';
import { runFold } from './reductions.js';
import { step } from './transformations.js';

/** For an empty RDD, the mean is 0, and the variances and standard deviations are NaN. */
export interface Stats {
  count: number;
  sum: number;
  mean: number;
  min: number;
  max: number;
  /** This is the population variance, which divides by the count. */
  variance: number;
  stdev: number;
  sampleVariance: number;
  sampleStdev: number;
}

const MAX_BUCKETS = 1_000_000;
const MIN_RELATIVE_SD = 0.001;

export async function sum(numbers: Recipe): Promise<number> {
  const partials = await runFold<number>(numbers, 'sum', new Summing());
  return partials.reduce((a, b) => a + b, 0);
}

export async function stats(numbers: Recipe): Promise<Stats> {
  const moments = new Moments();
  const tallies = await runFold<Tally>(numbers, 'stats', moments);
  const { count, sum, mean, squares, min, max } = tallies.reduce(moments.merge, moments.start());
  const variance = count > 0 ? squares / count : NaN;
  const sampleVariance = count > 1 ? squares / (count - 1) : NaN;
  const [stdev, sampleStdev] = [variance, sampleVariance].map(Math.sqrt);
  return { count, sum, mean, min, max, variance, stdev, sampleVariance, sampleStdev };
}

export async function statistic(numbers: Recipe, name: keyof Stats): Promise<number> {
  const all = await numbers.engine.asOperator(name, () => stats(numbers));
  return all[name];
}

export async function histogram(
  numbers: Recipe,
  buckets: number | readonly number[],
): Promise<[edges: number[], counts: number[]]> {
  const site = numbers.engine.callSite();
  const even = typeof buckets === 'number';
  const edges = even ? await evenEdges(numbers, buckets) : checkedEdges(buckets);
  const bucketing = new Bucketing(edges, even);
  const countInBuckets = () => runFold<number[]>(numbers, 'histogram', bucketing);
  const partials = await numbers.engine.asOperator('histogram', countInBuckets, site);
  const addCounts = (totals: number[], counts: number[]) => totals.map((total, index) => total + counts[index]);
  return [edges, partials.reduce(addCounts, bucketing.start())];
}

export async function countApproxDistinct(source: Recipe, relativeSD: number): Promise<number> {
  const counter = counterFor(relativeSD);
  const sketches = await runFold<Uint8Array>(source, 'countApproxDistinct', counter);
  return counter.estimate(sketches.reduce(counter.merge, counter.start()));
}

export function countApproxDistinctByKey<K>(
  pairs: Recipe,
  relativeSD: number,
  partitioning: Partitioning<K> | undefined,
): Recipe {
  const counter = counterFor(relativeSD);
  return pairs.engine.asOperator('countApproxDistinctByKey', () => {
    const site = pairs.engine.callSite();
    const create = capture((value: unknown) => counter.add(counter.start(), value), site);
    const merge = capture((sketch: unknown, value: unknown) => counter.add(sketch as Uint8Array, value), site);
    const mergeSketches = capture((a: unknown, b: unknown) => counter.merge(a as Uint8Array, b as Uint8Array), site);
    const sketches = aggregateWith(pairs, 'combineByKey', site, { create, merge }, mergeSketches, partitioning);
    return step(sketches, 'mapValues', (sketch: Uint8Array) => counter.estimate(sketch));
  });
}

async function evenEdges(numbers: Recipe, buckets: number): Promise<number[]> {
  checkInteger('The number of buckets', buckets, 1);
  check(buckets <= MAX_BUCKETS, 'The number of buckets', `at most ${MAX_BUCKETS}`, buckets);
  const { min, max } = await numbers.engine.asOperator('histogram', () => stats(numbers));
  if (!Number.isFinite(min) || !Number.isFinite(max)) {
    throw invalidArgument('A histogram of an empty RDD, or of one with Infinity or NaN, needs its edges given.');
  }
  if (min === max) return [min, max];
  const lowerEdges = Array.from({ length: buckets }, (_, index) => min + (index * (max - min)) / buckets);
  return [...lowerEdges, max];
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
