import { formatCount } from '../../shared/format.js';
import { Random } from '../../shared/sampling/random.js';
import { recordsAt, sampled, sampledByKey, sampledExactly, withinShare } from '../../shared/sampling/sampling.js';
import { check, checkInteger } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { concatenate } from '../jobs/concatenate.js';
import { countEachPartition, visitPartitions } from './actions.js';
import { groupByKey } from './pairs.js';
import { mapEachPartition } from './transformations.js';

/** An object serves for keys that are strings or numbers. */
export type Fractions<K> = ReadonlyMap<K, number> | Readonly<Record<K & (string | number), number>>;

/** The driver draws each position, and keeps them in a Set, which holds no more than this. */
const MAX_SAMPLE_SIZE = 2 ** 24;

const SAMPLING = { preservesPartitioning: true, orderSensitive: true };

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 48);
}

export function sample(source: Recipe, withReplacement: boolean, fraction: number, seed: number): Recipe {
  checkSampling(withReplacement, [fraction], seed);
  return mapEachPartition(
    source,
    'sample',
    (index, records) => sampled(records, withReplacement, () => fraction, new Random(seed, index)),
    SAMPLING,
  );
}

export function sampleByKey<K>(pairs: Recipe, withReplacement: boolean, fractions: Fractions<K>, seed: number): Recipe {
  checkFractions(withReplacement, fractions, seed);
  return mapEachPartition<[K, unknown]>(
    pairs,
    'sampleByKey',
    (index, records) => sampledByKey(records, withReplacement, fractions, new Random(seed, index)),
    SAMPLING,
  );
}

export function sampleByKeyExact<K>(
  pairs: Recipe,
  withReplacement: boolean,
  fractions: Fractions<K>,
  seed: number,
): Recipe {
  checkFractions(withReplacement, fractions, seed);
  return pairs.engine.asOperator('sampleByKeyExact', () =>
    mapEachPartition<[K, Iterable<unknown>]>(
      groupByKey(pairs),
      'sampleByKeyExact',
      (_index, groups) => sampledExactly(groups, withReplacement, fractions, seed),
      SAMPLING,
    ),
  );
}

export function randomSplit(source: Recipe, weights: readonly number[], seed: number): Recipe[] {
  const valid = Array.isArray(weights) && weights.every((weight) => Number.isFinite(weight) && weight >= 0);
  check(valid && weights.some((weight) => weight > 0), 'The weights', 'numbers from 0 with a sum above 0', weights);
  checkInteger('The seed', seed);
  const sums = runningSums(weights);
  const total = sums.at(-1)!;
  return weights.map((_weight, split) => {
    const from = sums[split] / total;
    const to = sums[split + 1] / total;
    return mapEachPartition(
      source,
      'randomSplit',
      (index, records) => withinShare(records, from, to, new Random(seed, index)),
      SAMPLING,
    );
  });
}

export async function takeSample<T>(
  source: Recipe,
  withReplacement: boolean,
  count: number,
  seed: number,
): Promise<T[]> {
  checkSampling(withReplacement, [], seed);
  checkInteger('The count', count, 0);
  if (count === 0) return [];
  const site = source.engine.callSite();
  const starts = runningSums(await countEachPartition(source, 'takeSample'));
  const size = withReplacement ? count : Math.min(count, starts.at(-1)!);
  const expected = `at most ${formatCount(MAX_SAMPLE_SIZE)} (for more, use sample)`;
  check(size <= MAX_SAMPLE_SIZE, 'The count', expected, count);
  const random = new Random(seed, 0);
  const positions = random.positions(starts.at(-1)!, count, withReplacement);
  const fetchPositions = () =>
    visitPartitions<T, T>(source, 'takeSample', async (index, records) => [
      ...recordsAt(records, positions, starts[index], starts[index + 1]),
    ]);
  const picked = await source.engine.asOperator('takeSample', fetchPositions, site);
  return random.shuffle(concatenate(picked));
}

/** The sums start with 0 and end with the total. */
function runningSums(numbers: readonly number[]): number[] {
  const sums = [0];
  for (const number of numbers) sums.push(sums.at(-1)! + number);
  return sums;
}

function checkSampling(withReplacement: boolean, fractions: number[], seed: number): void {
  check(typeof withReplacement === 'boolean', 'withReplacement', 'true or false', withReplacement);
  const expected = withReplacement ? 'a finite number from 0' : 'from 0 to 1';
  for (const fraction of fractions) {
    const valid = Number.isFinite(fraction) && fraction >= 0 && (withReplacement || fraction <= 1);
    check(valid, 'A fraction', expected, fraction);
  }
  checkInteger('The seed', seed);
}

function checkFractions(withReplacement: boolean, fractions: object, seed: number): void {
  check(typeof fractions === 'object' && fractions !== null, 'The fractions', 'a Map or an object', fractions);
  checkSampling(withReplacement, fractions instanceof Map ? [...fractions.values()] : Object.values(fractions), seed);
}
