// These operators bring together the records of a key.
import type { CallSite } from '../../shared/closure/call-site.js';
import { capture } from '../../shared/closure/capture.js';
import type { Combiner } from '../../shared/plan/operation.js';
import { samePartitioner } from '../../shared/plan/partitioner.js';
import { asPair, Template } from '../../shared/record-functions/records.js';
import { checkPartitions, checkSynchronous } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import {
  dependencyPartitionedBy,
  partitionerChooser,
  partitionerChooserWithFunction,
  shuffleOf,
  type Partitioning,
} from './partitioners.js';
import { captureReducer } from './reducers/copying.js';
import { keyBy, step } from './transformations.js';

type Merge = (a: unknown, b: unknown) => unknown;

export function keys(pairs: Recipe): Recipe {
  return pairs.engine.asOperator('keys', () => step(pairs, 'map', (record) => asPair(record)[0]));
}

export function values(pairs: Recipe): Recipe {
  return pairs.engine.asOperator('values', () => step(pairs, 'map', (record) => asPair(record)[1]));
}

export function partitionBy<K>(
  pairs: Recipe,
  partitioning: Partitioning<K>,
  partitionFunc: ((key: K) => number) | undefined,
): Recipe {
  if (partitioning === undefined) checkPartitions(partitioning);
  const site = pairs.engine.callSite();
  const choosePartitioner = partitionerChooserWithFunction(partitioning, partitionFunc, site);
  return pairs.derive('partitionBy', site, async (parent, recipe, scope) => {
    const partitioner = await choosePartitioner([parent], recipe, scope);
    const dependencies = [dependencyPartitionedBy(parent, partitioner, recipe)];
    return { operation: { kind: 'concat' }, dependencies, partitioner };
  });
}

export function combineByKey<K, V, C>(
  pairs: Recipe,
  createCombiner: (value: V) => C,
  mergeValue: (combiner: C, value: V) => C,
  mergeCombiners: (a: C, b: C) => C,
  partitioning: Partitioning<K> | undefined,
): Recipe {
  checkSynchronous('combineByKey', createCombiner, mergeValue, mergeCombiners);
  const site = pairs.engine.callSite();
  const create = capture(createCombiner as (value: unknown) => unknown, site);
  const combiner = { create, merge: captureReducer(mergeValue, site) };
  return aggregateWith(pairs, 'combineByKey', site, combiner, capture(mergeCombiners as Merge, site), partitioning);
}

export function reduceByKey<K, V>(pairs: Recipe, f: (a: V, b: V) => V, partitioning?: Partitioning<K>): Recipe {
  checkSynchronous('reduceByKey', f);
  const site = pairs.engine.callSite();
  const merge = captureReducer(f, site);
  return aggregateWith(pairs, 'reduceByKey', site, { merge }, merge, partitioning);
}

export function aggregateByKey<K, V, U>(
  pairs: Recipe,
  zero: U,
  seqOp: (sum: U, value: V) => U,
  combOp: (a: U, b: U) => U,
  partitioning: Partitioning<K> | undefined,
): Recipe {
  checkSynchronous('aggregateByKey', seqOp, combOp);
  const site = pairs.engine.callSite();
  const merge = captureReducer(seqOp, site);
  const template = new Template(zero);
  const create = capture((value: unknown) => seqOp(template.copy(), value as V), site);
  return aggregateWith(pairs, 'aggregateByKey', site, { create, merge }, capture(combOp as Merge, site), partitioning);
}

export function foldByKey<K, V>(
  pairs: Recipe,
  zero: V,
  f: (a: V, b: V) => V,
  partitioning: Partitioning<K> | undefined,
): Recipe {
  return pairs.engine.asOperator('foldByKey', () => aggregateByKey(pairs, zero, f, f, partitioning));
}

export function groupByKey<K>(pairs: Recipe, partitioning?: Partitioning<K>): Recipe {
  const site = pairs.engine.callSite();
  const choosePartitioner = partitionerChooser(partitioning, site);
  return pairs.derive('groupByKey', site, async (parent, recipe, scope) => {
    const partitioner = await choosePartitioner([parent], recipe, scope);
    const dependencies = [dependencyPartitionedBy(parent, partitioner, recipe)];
    return { operation: { kind: 'group' }, dependencies, partitioner };
  });
}

export function groupBy<T, K>(source: Recipe, f: (record: T) => K, partitioning: Partitioning<K> | undefined): Recipe {
  checkSynchronous('groupBy', f);
  return source.engine.asOperator('groupBy', () => groupByKey(keyBy(source, f), partitioning));
}

/** Combines within each partition, and then across partitions, unless the pairs are already where they belong. */
export function aggregateWith<K>(
  pairs: Recipe,
  operator: string,
  site: CallSite,
  combiner: Combiner,
  mergeCombiners: Combiner['merge'],
  partitioning: Partitioning<K> | undefined,
): Recipe {
  const choosePartitioner = partitionerChooser(partitioning, site);
  return pairs.derive(operator, site, async (parent, recipe, scope) => {
    const partitioner = await choosePartitioner([parent], recipe, scope);
    if (samePartitioner(parent.partitioner, partitioner)) {
      return { operation: { kind: 'aggregate', combiner, mergeCombiners }, partitioner };
    }
    // What comes from a shuffle is newly decoded, so nothing else holds it, and it needs no copies.
    const merge = { ...mergeCombiners, copying: undefined, methods: undefined };
    return {
      operation: { kind: 'aggregate', combiner: { merge }, mergeCombiners },
      dependencies: [shuffleOf(parent, partitioner, recipe, combiner)],
      partitioner,
    };
  });
}
