import { Random } from '../task/random.js';
import { recordsAt, sampled, sampledByKey, sampledExactly, withinShare } from '../task/sampling.js';
import { check, checkInteger } from './arguments.js';
import type { Pairs } from './core.js';
import type { RDD } from './rdd.js';
import { Statistics } from './statistics.js';

/** An object serves for keys that are strings or numbers. */
export type Fractions<K> = ReadonlyMap<K, number> | Readonly<Record<K & (string | number), number>>;

const SAMPLING = { preservesPartitioning: true, orderSensitive: true };

const anySeed = () => Math.floor(Math.random() * 2 ** 48);

/** The same seed picks the same records of the same partitions. Without one, a seed is drawn at the call. */
export class Sampling<T> extends Statistics<T> {
  /** `fraction` is each record's chance or, with replacement, the number of times that it is expected. */
  sample(withReplacement: boolean, fraction: number, seed = anySeed()): RDD<T> {
    checkSampling(withReplacement, [fraction], seed);
    return this.eachPartition(
      'sample',
      (index, records) => sampled(records, withReplacement, () => fraction, new Random(seed, index)),
      SAMPLING,
    );
  }

  /** Every key needs a fraction. */
  sampleByKey<K, V>(
    this: Pairs<K, V>,
    withReplacement: boolean,
    fractions: Fractions<NoInfer<K>>,
    seed = anySeed(),
  ): RDD<[K, V]> {
    checkFractions(withReplacement, fractions, seed);
    return this.eachPartition(
      'sampleByKey',
      (index, records) => sampledByKey(records, withReplacement, fractions, new Random(seed, index)),
      SAMPLING,
    );
  }

  /** Gives exactly `ceil(fraction × count)` pairs of each key. It shuffles, unless there is a partitioner. */
  sampleByKeyExact<K, V>(
    this: Pairs<K, V>,
    withReplacement: boolean,
    fractions: Fractions<NoInfer<K>>,
    seed = anySeed(),
  ): RDD<[K, V]> {
    checkFractions(withReplacement, fractions, seed);
    return this.composed('sampleByKeyExact', () =>
      this.groupByKey().eachPartition(
        'sampleByKeyExact',
        (_index, groups) => sampledExactly(groups, withReplacement, fractions, seed),
        SAMPLING,
      ),
    );
  }

  /** Each record goes to one of the RDDs, with a chance in proportion to its weight. */
  randomSplit(weights: readonly number[], seed = anySeed()): RDD<T>[] {
    const valid = Array.isArray(weights) && weights.every((weight) => Number.isFinite(weight) && weight >= 0);
    check(valid && weights.some((weight) => weight > 0), 'The weights', 'numbers from 0 with a sum above 0', weights);
    checkInteger('The seed', seed);
    const sums = [0];
    for (const weight of weights) sums.push(sums.at(-1)! + weight);
    return weights.map((_weight, split) => {
      const [from, to] = [sums[split], sums[split + 1]].map((sum) => sum / sums.at(-1)!);
      return this.eachPartition(
        'randomSplit',
        (index, records) => withinShare(records, from, to, new Random(seed, index)),
        SAMPLING,
      );
    });
  }

  /** Exactly `count` records in random order or, without replacement, all if there are fewer. It takes two jobs. */
  async takeSample(withReplacement: boolean, count: number, seed = anySeed()): Promise<T[]> {
    checkSampling(withReplacement, [], seed);
    checkInteger('The count', count, 0);
    if (count === 0) return [];
    const site = this.site();
    const starts = [0];
    for (const [size] of await this.run<number>('takeSample', { operation: { kind: 'count' } }, site)) {
      starts.push(starts.at(-1)! + size);
    }
    const random = new Random(seed, 0);
    const positions = random.positions(starts.at(-1)!, count, withReplacement);
    const pick = () =>
      this.visit('takeSample', async (index, records) => [
        ...recordsAt(records, positions, starts[index], starts[index + 1]),
      ]);
    return random.shuffle((await this.composed('takeSample', pick, site)).flat());
  }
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
