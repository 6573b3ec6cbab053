import type { JobScope } from '../jobs/job-scopes.js';
import type { PlanNode } from '../../shared/plan/node.js';
import type { PartitionerPlan } from '../../shared/plan/partitioner.js';
import type { KeySample } from '../../shared/sampling/key-sampler.js';
import { decodeRecords, encodeRecords } from '../../shared/values/frames.js';
import { NumericTextSample } from '../../shared/values/numeric-text.js';
import { compareKeys } from '../../shared/values/order.js';
import type { Recipe } from '../engine/recipe.js';
import { warnOfNumericText } from './numeric-text-warning.js';
import { checkShuffleSize } from './shuffle-size.js';

/** Spark takes 20, which leaves the largest range about a fifth above the mean. */
const SAMPLES_PER_RANGE = 100;
const MAX_SAMPLES = 1e6;
/** A partition may be this many times the mean before it is sampled again. */
const OVERSAMPLING = 3;

/** This follows Spark's RangePartitioner: where the sample holds every key, the bounds are the very same. */
export async function sampleRanges(
  pairs: PlanNode,
  numPartitions: number,
  ascending: boolean,
  recipe: Recipe,
  scope: JobScope,
): Promise<PartitionerPlan> {
  checkShuffleSize(recipe, pairs.numPartitions, numPartitions);
  const sample = async () => encodeRecords(await sampleBounds(pairs, numPartitions, recipe, scope));
  const bounds = await recipe.engine.checkpoints.samples.boundsOf(pairs, numPartitions, sample);
  return { kind: 'range', numPartitions: decodeRecords(bounds).length + 1, ascending, bounds };
}

async function sampleBounds(
  pairs: PlanNode,
  numPartitions: number,
  recipe: Recipe,
  scope: JobScope,
): Promise<unknown[]> {
  const sample = async (size: number, partitions?: number[]) => {
    const node = recipe.helperNode([pairs], { operation: { kind: 'sampleKeys', size } });
    const results = await recipe.engine.runJob<KeySample>(node, recipe, scope, partitions);
    return results.flat();
  };
  const wanted = Math.min(SAMPLES_PER_RANGE * numPartitions, MAX_SAMPLES);
  const samples = numPartitions > 1 ? await sample(Math.ceil((OVERSAMPLING * wanted) / pairs.numPartitions)) : [];
  const total = samples.reduce((sum, { count }) => sum + count, 0);
  const fairShare = ({ count }: KeySample) => Math.ceil(count * Math.min(1, wanted / total));
  const skewed = [...samples.keys()].filter((index) => fairShare(samples[index]) > samples[index].keys.length);
  if (skewed.length > 0) {
    const size = skewed.reduce((most, index) => Math.max(most, fairShare(samples[index])), 0);
    const larger = await sample(size, skewed);
    for (const [at, partition] of skewed.entries()) samples[partition] = larger[at];
  }
  // Each task of the sort looks at its own range of keys, where a wrong order may not show.
  const texts = new NumericTextSample();
  for (const key of samples.flatMap(({ keys }) => keys)) texts.offer(key);
  warnOfNumericText(recipe.engine, recipe, texts);
  return boundsOf(samples, numPartitions);
}

function boundsOf(samples: KeySample[], numPartitions: number): unknown[] {
  const candidates = samples.flatMap(({ keys, count }) => keys.map((key) => ({ key, weight: count / keys.length })));
  candidates.sort((a, b) => compareKeys(a.key, b.key));
  const ranges = Math.min(numPartitions, candidates.length);
  const step = candidates.reduce((sum, { weight }) => sum + weight, 0) / ranges;
  const bounds: unknown[] = [];
  let passed = 0;
  let target = step;
  for (const { key, weight } of candidates) {
    if (bounds.length >= ranges - 1) break;
    passed += weight;
    if (passed < target || (bounds.length > 0 && compareKeys(key, bounds.at(-1)) === 0)) continue;
    bounds.push(key);
    target += step;
  }
  return bounds;
}
