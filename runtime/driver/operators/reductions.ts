// These actions reduce each partition on its executor, and then merge the partitions' results.
import { capture } from '../../shared/closure/capture.js';
import type { Fold } from '../../shared/plan/operation.js';
import { deepCopy } from '../../shared/record-functions/copy.js';
import { Best, type BestOfPartition } from '../../shared/record-functions/folds.js';
import { Template } from '../../shared/record-functions/records.js';
import { NumericTextSample } from '../../shared/values/numeric-text.js';
import { checkInteger, checkSynchronous, emptyCollection } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { runAction } from '../engine/run-action.js';
import { concatenate } from '../jobs/concatenate.js';
import { warnOfNumericText } from './numeric-text-warning.js';
import { aggregateByKey, values } from './pairs.js';
import { captureReducer, protectValuesFrom } from './reducers/copying.js';
import { checkKeyFunction } from './sorting.js';
import { foldEachPartition, mapPartitionsWithIndex } from './transformations.js';

/** With -1 the largest records come first, and with 1 the smallest. */
const DIRECTIONS = { top: -1, max: -1, takeOrdered: 1, min: 1 } as const;

/** Resolves to what the fold gives for all partitions, in their order. */
export async function runFold<U>(source: Recipe, action: string, fold: Fold): Promise<U[]> {
  const site = source.engine.callSite();
  const last = { operation: { kind: 'fold', folder: capture(fold, site) } } as const;
  return concatenate(await runAction<U>(source, { name: action, site, last }));
}

export async function firstInOrder<T>(
  source: Recipe,
  action: keyof typeof DIRECTIONS,
  count: number,
  keyOf: ((record: T) => unknown) | undefined,
): Promise<T[]> {
  checkInteger('The count', count, 0);
  if (keyOf !== undefined) checkKeyFunction(action, keyOf);
  if (count === 0) return [];
  const call = { operator: action, site: source.engine.callSite() };
  const best = new Best(count, DIRECTIONS[action], keyOf);
  const partitions = await runFold<BestOfPartition>(source, action, best);
  const sample = new NumericTextSample();
  for (const { numericTexts } of partitions) sample.merge(numericTexts);
  warnOfNumericText(source.engine, call, sample);
  const entries = best.bestOf(concatenate(partitions.map((partition) => partition.entries)));
  return entries.map(([key, record]) => (keyOf ? record : key) as T);
}

export async function extreme<T>(
  source: Recipe,
  action: 'min' | 'max',
  keyOf: ((record: T) => unknown) | undefined,
): Promise<T> {
  const found = await firstInOrder(source, action, 1, keyOf);
  if (found.length === 0) throw emptyCollection(action);
  return found[0];
}

export async function reduce<T>(source: Recipe, f: (a: T, b: T) => T): Promise<T> {
  checkSynchronous('reduce', f);
  const site = source.engine.callSite();
  const last = { operation: { kind: 'reduce', f: captureReducer(f, site) } } as const;
  const partials = concatenate(await runAction<T>(source, { name: 'reduce', site, last }));
  if (partials.length === 0) throw emptyCollection('reduce');
  return partials.reduce((a, b) => f(a, b));
}

export async function aggregate<T, U>(
  source: Recipe,
  zero: U,
  seqOp: (sum: U, record: T) => U,
  combOp: (a: U, b: U) => U,
): Promise<U> {
  checkSynchronous('aggregate', seqOp, combOp);
  const template = new Template(zero);
  const partials = await runFold<U>(source, 'aggregate', foldFrom(template, protectValuesFrom(seqOp)));
  return partials.reduce((a, b) => combOp(a, b), template.copy());
}

export function fold<T>(source: Recipe, zero: T, f: (a: T, b: T) => T): Promise<T> {
  return source.engine.asOperator('fold', () => aggregate(source, zero, f, f));
}

export async function treeAggregate<T, U>(
  source: Recipe,
  zero: U,
  seqOp: (sum: U, record: T) => U,
  combOp: (a: U, b: U) => U,
  depth: number,
): Promise<U> {
  checkSynchronous('treeAggregate', seqOp, combOp);
  return aggregateInRounds(source, zero, protectValuesFrom(seqOp), combOp, depth);
}

async function aggregateInRounds<T, U>(
  source: Recipe,
  zero: U,
  seqOp: (sum: U, record: T) => U,
  combOp: (a: U, b: U) => U,
  depth: number,
): Promise<U> {
  checkInteger('The depth', depth, 1);
  const template = new Template(zero);
  const perPartition = foldEachPartition(source, 'treeAggregate', foldFrom(template, seqOp));
  const { numPartitions } = await perPartition.resolve();
  const scale = Math.max(2, Math.ceil(numPartitions ** (1 / depth)));
  const mergeInRounds = () => {
    let partials = perPartition;
    let count = numPartitions;
    while (count > scale + Math.ceil(count / scale)) {
      const fewer = Math.floor(count / scale);
      const keyed = keyByNeighbourhood(partials, count, fewer);
      partials = values(aggregateByKey(keyed, template.copy(), combOp, combOp, fewer));
      count = fewer;
    }
    return fold(partials, template.copy(), combOp);
  };
  return source.engine.asOperator(perPartition.operator, mergeInRounds, perPartition.site);
}

/** Gives neighbouring partitions the same key, so that merging them keeps the order. */
function keyByNeighbourhood(partials: Recipe, count: number, keyCount: number): Recipe {
  return mapPartitionsWithIndex(
    partials,
    (index, [partial]) => [[Math.floor((index * keyCount) / count), partial]],
    false,
  );
}

export async function treeReduce<T>(source: Recipe, f: (a: T, b: T) => T, depth: number): Promise<T> {
  checkSynchronous('treeReduce', f);
  const reducer = protectValuesFrom(f);
  // There is no zero, so a partial result is an array that holds one value or none.
  const add = (held: T[], record: T) => {
    held[0] = held.length === 0 ? deepCopy(record) : reducer(held[0], record);
    return held;
  };
  const merge = (a: T[], b: T[]) => (b.length === 0 ? a : add(a, b[0]));
  const result = await source.engine.asOperator('treeReduce', () => aggregateInRounds(source, [], add, merge, depth));
  if (result.length === 0) throw emptyCollection('treeReduce');
  return result[0];
}

function foldFrom<T, U>(zero: Template<U>, add: (sum: U, record: T) => U): Fold<U, T> {
  return { start: () => zero.copy(), add, finish: (sum) => [sum] };
}
