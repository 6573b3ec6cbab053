import type { CallSite } from '../../shared/closure/call-site.js';
import type { NodeSpec } from '../../shared/plan/node-spec.js';
import type { PlanNode } from '../../shared/plan/node.js';
import type { SortOperation } from '../../shared/plan/operation.js';
import { partitionFunction } from '../../shared/plan/partition-function.js';
import { asPair } from '../../shared/record-functions/records.js';
import { compareKeys } from '../../shared/values/order.js';
import { checkAscending, checkPartitions, checkSynchronous, invalidArgument } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { partitionsBetween } from '../jobs/job.js';
import { values } from './pairs.js';
import {
  dependencyPartitionedBy,
  partitionerChooserWithFunction,
  shuffleOf,
  type ChoosePartitioner,
  type Partitioning,
} from './partitioners.js';
import { sampleRanges } from './range-bounds.js';
import { keyBy, step } from './transformations.js';

export function sortByKey(pairs: Recipe, ascending: boolean, numPartitions: number | undefined): Recipe {
  return sortPairs(pairs, { kind: 'sort', ascending }, numPartitions);
}

function sortPairs(pairs: Recipe, operation: SortOperation, numPartitions: number | undefined): Recipe {
  const { ascending } = operation;
  checkAscending(ascending);
  if (numPartitions !== undefined) checkPartitions(numPartitions);
  return pairs.derive('sortByKey', pairs.engine.callSite(), async (parent, recipe, scope) => {
    const partitioner = await sampleRanges(parent, numPartitions ?? parent.numPartitions, ascending, recipe, scope);
    const dependencies = [shuffleOf(parent, partitioner, recipe)];
    return { operation, dependencies, partitioner };
  });
}

export function sortBy<T>(
  source: Recipe,
  keyOf: (record: T) => unknown,
  ascending: boolean,
  numPartitions: number | undefined,
): Recipe {
  checkKeyFunction('sortBy', keyOf);
  const operation: SortOperation = { kind: 'sort', ascending, areKeysUnused: true };
  return source.engine.asOperator('sortBy', () => values(sortPairs(keyBy(source, keyOf), operation, numPartitions)));
}

export function repartitionAndSortWithinPartitions<K>(
  pairs: Recipe,
  partitioning: Partitioning<K> | undefined,
  partitionFunc: ((key: K) => number) | undefined,
  ascending: boolean,
): Recipe {
  checkAscending(ascending);
  const site = pairs.engine.callSite();
  const choosePartitioner = partitionerChooserWithFunction(partitioning, partitionFunc, site);
  return pairs.derive('repartitionAndSortWithinPartitions', site, async (parent, recipe, scope) => {
    const partitioner = await choosePartitioner([parent], recipe, scope);
    const dependencies = [dependencyPartitionedBy(parent, partitioner, recipe)];
    return { operation: { kind: 'sort', ascending }, dependencies, partitioner };
  });
}

/** Samples `pairs` once, when the first operator that uses the partitioner is planned. */
export function rangePartitionerChooser(
  pairs: Recipe,
  numPartitions: number,
  ascending: boolean,
  site: CallSite,
): ChoosePartitioner {
  const sampler = pairs.derive('RangePartitioner', site, async (parent, recipe, scope) => ({
    operation: { kind: 'concat' },
    partitioner: await sampleRanges(parent, numPartitions, ascending, recipe, scope),
  }));
  return async (_parents, _recipe, scope) => {
    const node = await sampler.resolve(scope);
    return node.partitioner!;
  };
}

export function filterByRange(pairs: Recipe, lower: unknown, upper: unknown): Recipe {
  return pairs.engine.asOperator('filterByRange', () => {
    // Stored fingerprints hold this function's text, with its indentation.
    const isInRange = (record: unknown) => {
      const [key] = asPair(record);
      return compareKeys(key, lower) >= 0 && compareKeys(key, upper) <= 0;
    };
    const site = pairs.engine.callSite();
    const pruned = pairs.derive('filterByRange', site, (parent) => partitionsThatCanHold(parent, lower, upper));
    return step(pruned, 'filter', isInRange);
  });
}

function partitionsThatCanHold(parent: PlanNode, lower: unknown, upper: unknown): NodeSpec {
  const { partitioner } = parent;
  if (partitioner?.kind !== 'range') return { operation: { kind: 'concat' }, partitioner };
  const ranges = partitionFunction(partitioner);
  const ends = [ranges.partitionOf(lower), ranges.partitionOf(upper)];
  const partitions = partitionsBetween(Math.min(...ends), Math.max(...ends) + 1).map((index) => [index]);
  return {
    operation: { kind: 'concat' },
    dependencies: [{ kind: 'listed', parent, partitions }],
    numPartitions: partitions.length,
  };
}

/** A comparator in the place of a key function would give NaN for every record, and so any order. */
export function checkKeyFunction(operator: string, keyOf: (record: never) => unknown): void {
  checkSynchronous(operator, keyOf);
  // The second parameter of parseInt is optional.
  if (keyOf.length < 2 || keyOf === (parseInt as unknown)) return;
  const problem = `${operator} takes a function from a record to its key, not a comparator of two records.`;
  throw invalidArgument(`${problem} If this one gives a key, write (record) => f(record).`);
}
