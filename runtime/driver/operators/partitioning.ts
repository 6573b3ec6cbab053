// These operators merge, split and line up partitions, whatever their records hold.
import { capture } from '../../shared/closure/capture.js';
import type { Dependency } from '../../shared/plan/node.js';
import type { PartitionsFunction } from '../../shared/plan/operation.js';
import { numbered, zipped } from '../../shared/record-functions/records.js';
import { checkFunction, checkPartitions, invalidArgument } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { refuseZipOfMemoResults } from './memo-checks.js';
import { allPartitions, partitionsBetween } from '../jobs/job.js';
import { shuffleOf } from './partitioners.js';
import { step, type Records } from './transformations.js';

export function coalesce(source: Recipe, numPartitions: number, shuffle: boolean): Recipe {
  checkPartitions(numPartitions);
  if (shuffle) return source.engine.asOperator('coalesce', () => repartition(source, numPartitions));
  return source.derive('coalesce', source.engine.callSite(), (parent) => {
    const count = Math.min(numPartitions, parent.numPartitions);
    const edge = (index: number) => Math.floor((index * parent.numPartitions) / count);
    const partitions = partitionsBetween(0, count).map((index) => partitionsBetween(edge(index), edge(index + 1)));
    return {
      operation: { kind: 'concat' },
      dependencies: [{ kind: 'listed', parent, partitions }],
      numPartitions: count,
    };
  });
}

export function repartition(source: Recipe, numPartitions: number): Recipe {
  checkPartitions(numPartitions);
  return source.engine.asOperator('repartition', () => {
    const pairs = step(source, 'map', (record) => [0, record]);
    const shuffled = pairs.derive('repartition', source.engine.callSite(), (parent, recipe) => ({
      operation: { kind: 'concat' },
      dependencies: [shuffleOf(parent, { kind: 'roundRobin', numPartitions }, recipe)],
    }));
    return step(shuffled, 'map', (pair: unknown[]) => pair[1]);
  });
}

export function cartesian(source: Recipe, other: Recipe): Recipe {
  return source.combine('cartesian', source.engine.callSite(), [other], ([left, right]) => {
    const numPartitions = left.numPartitions * right.numPartitions;
    if (numPartitions > 0) checkPartitions(numPartitions);
    const all = partitionsBetween(0, numPartitions);
    const dependencies: Dependency[] = [
      { kind: 'listed', parent: left, partitions: all.map((index) => [Math.floor(index / right.numPartitions)]) },
      { kind: 'listed', parent: right, partitions: all.map((index) => [index % right.numPartitions]) },
    ];
    return { operation: { kind: 'cartesian' }, dependencies, numPartitions };
  });
}

export function zip(source: Recipe, other: Recipe): Recipe {
  return zipWith(source, 'zip', [other], (_index, left, right) => zipped(left, right), false);
}

export function zipPartitions(
  source: Recipe,
  others: Recipe[],
  f: (...inputs: IterableIterator<unknown>[]) => Records<unknown>,
  preservesPartitioning: boolean,
): Recipe {
  checkFunction('zipPartitions', f);
  return zipWith(source, 'zipPartitions', others, (_index, ...inputs) => f(...inputs), preservesPartitioning);
}

export function zipWithIndex(source: Recipe): Recipe {
  return source.derive('zipWithIndex', source.engine.callSite(), async (parent, recipe, scope) => {
    const starts = [0];
    if (parent.numPartitions > 1) {
      const counter = recipe.helperNode([parent], { operation: { kind: 'count' } });
      const counts = await recipe.engine.runJob<number>(counter, recipe, scope, allPartitions(parent).slice(0, -1));
      for (const [count] of counts) starts.push(starts.at(-1)! + count);
    }
    const number: PartitionsFunction = (index, records) => numbered(records, starts[index], 1, starts[index + 1]);
    const f = capture(number, recipe.site);
    return { operation: { kind: 'partitions', f }, orderSensitive: true };
  });
}

export function zipWithUniqueId(source: Recipe): Recipe {
  return source.derive('zipWithUniqueId', source.engine.callSite(), ({ numPartitions }, { site }) => {
    const f = capture<PartitionsFunction>((index, records) => numbered(records, index, numPartitions), site);
    return { operation: { kind: 'partitions', f }, orderSensitive: true };
  });
}

function zipWith(
  source: Recipe,
  operator: string,
  others: Recipe[],
  f: PartitionsFunction,
  keepsKeys: boolean,
): Recipe {
  const site = source.engine.callSite();
  const operation = { kind: 'partitions', f: capture(f, site) } as const;
  return source.combine(operator, site, others, (parents) => {
    const counts = parents.map((parent) => parent.numPartitions);
    if (new Set(counts).size > 1) {
      throw invalidArgument(`Cannot zip RDDs with unequal numbers of partitions: ${counts.join(' and ')}.`);
    }
    if (operator === 'zip') refuseZipOfMemoResults(parents[0], parents[1]);
    return { operation, partitioner: keepsKeys ? parents[0].partitioner : undefined, orderSensitive: true };
  });
}
