// These are the joins and the set operators. A side that is already partitioned as the result will be is not shuffled.
import { capture } from '../../shared/closure/capture.js';
import type { Operation } from '../../shared/plan/operation.js';
import { hasAny } from '../../shared/record-functions/records.js';
import { checkPartitions } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { keys } from './pairs.js';
import {
  dependencyPartitionedBy,
  partitionerChooser,
  partitionerOfLeft,
  shuffleOf,
  type ChoosePartitioner,
  type Partitioning,
} from './partitioners.js';
import { step } from './transformations.js';

type BothSides = [Iterable<unknown>, Iterable<unknown>];

/** Each join says which side keeps its pairs that have no match. */
const JOINS = {
  join: { keepLeft: false, keepRight: false },
  leftOuterJoin: { keepLeft: true, keepRight: false },
  rightOuterJoin: { keepLeft: false, keepRight: true },
  fullOuterJoin: { keepLeft: true, keepRight: true },
};

export function join<K>(
  operator: keyof typeof JOINS,
  source: Recipe,
  other: Recipe,
  partitioning: Partitioning<K> | undefined,
): Recipe {
  return combineByPartitioner(source, operator, { kind: 'join', ...JOINS[operator] }, [other], partitioning);
}

export function cogroup<K>(
  source: Recipe,
  others: Recipe[],
  partitioning: Partitioning<K> | undefined,
  chooseDefault?: ChoosePartitioner,
): Recipe {
  return combineByPartitioner(source, 'cogroup', { kind: 'cogroup' }, others, partitioning, chooseDefault);
}

export function subtractByKey<K>(source: Recipe, other: Recipe, partitioning: Partitioning<K> | undefined): Recipe {
  return source.engine.asOperator('subtractByKey', () => {
    const withoutValues = step(other, 'mapValues', () => 0);
    const grouped = cogroup(source, [withoutValues], partitioning, partitionerOfLeft);
    return step(grouped, 'flatMapValues', ([left, right]: BothSides) => (hasAny(right) ? [] : left));
  });
}

export function subtract<T>(source: Recipe, other: Recipe, partitioning: Partitioning<T> | undefined): Recipe {
  return source.engine.asOperator('subtract', () => keys(subtractByKey(asKeys(source), asKeys(other), partitioning)));
}

export function intersection<T>(source: Recipe, other: Recipe, partitioning: Partitioning<T> | undefined): Recipe {
  return source.engine.asOperator('intersection', () => {
    const grouped = cogroup(asKeys(source), [asKeys(other)], partitioning);
    return keys(step(grouped, 'filter', ([, [left, right]]: [T, BothSides]) => hasAny(left) && hasAny(right)));
  });
}

export function distinct(source: Recipe, numPartitions: number | undefined): Recipe {
  if (numPartitions !== undefined) checkPartitions(numPartitions);
  return source.engine.asOperator('distinct', () => {
    const site = source.engine.callSite();
    const merge = capture((first: unknown) => first, site);
    const operation = { kind: 'aggregate', combiner: { merge }, mergeCombiners: merge } as const;
    const keyOf = capture((pair: unknown[]) => pair[0], site);
    return source.combine('distinct', site, [asKeys(source)], ([parent, pairs], recipe) => {
      const count = numPartitions ?? parent.numPartitions;
      // Equal records have equal keys, so under any partitioner they are together already.
      const partitioner = count === parent.numPartitions ? parent.partitioner : undefined;
      const byRecord = { kind: 'hash', numPartitions: count } as const;
      const dependencies = partitioner ? undefined : [shuffleOf(pairs, byRecord, recipe, operation.combiner)];
      const unique = recipe.helperNode([pairs], { operation, dependencies, numPartitions: count });
      return {
        operation: { kind: 'step', step: 'map', f: keyOf },
        dependencies: [{ kind: 'oneToOne', parent: unique }],
        partitioner,
      };
    });
  });
}

/** Makes each record the key of a pair. */
export function asKeys(source: Recipe): Recipe {
  return step(source, 'map', (record) => [record, 0]);
}

/** Brings all sides under one partitioner, and applies the operation to each partition of them. */
function combineByPartitioner<K>(
  source: Recipe,
  operator: string,
  operation: Operation,
  others: Recipe[],
  partitioning: Partitioning<K> | undefined,
  chooseDefault?: ChoosePartitioner,
): Recipe {
  const site = source.engine.callSite();
  const choosePartitioner = partitionerChooser(partitioning, site, chooseDefault);
  return source.combine(operator, site, others, async (parents, recipe, scope) => {
    const partitioner = await choosePartitioner(parents, recipe, scope);
    const dependencies = parents.map((parent) => dependencyPartitionedBy(parent, partitioner, recipe));
    return { operation, dependencies, partitioner };
  });
}
