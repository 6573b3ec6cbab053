// These actions fetch records, count them, or visit them on the executors.
import type { CallSite } from '../../shared/closure/call-site.js';
import { capture } from '../../shared/closure/capture.js';
import type { PartitionsFunction } from '../../shared/plan/operation.js';
import { callOnEach, finish } from '../../shared/record-functions/records.js';
import { TaskContext } from '../../shared/task/task-context.js';
import { check, checkFunction, checkInteger, emptyCollection } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { runAction, runActionWith, type RunningAction } from '../engine/run-action.js';
import { concatenate } from '../jobs/concatenate.js';
import { partitionsBetween, type JobSeries } from '../jobs/job.js';

/** Each job of `take` reads at most this many times the partitions read so far, as in Spark. */
const SCALE_UP = 4;

export async function collect<T>(source: Recipe): Promise<T[]> {
  return concatenate(await runAction<T>(source, { name: 'collect' }));
}

/** The site is passed in because a generator's body starts only later, on another stack. */
export async function* toLocalIterator<T>(source: Recipe, site: CallSite): AsyncGenerator<T> {
  const { numPartitions } = await source.resolve();
  const series: JobSeries = {};
  for (let partition = 0; partition < numPartitions; partition++) {
    const fetch = ({ runJob }: RunningAction<T>) => runJob([partition], series);
    const [records] = await runActionWith(source, { name: 'toLocalIterator', site }, fetch);
    for (const record of records) yield record;
  }
}

export async function count(source: Recipe): Promise<number> {
  const counts = await countEachPartition(source, 'count');
  return counts.reduce((total, each) => total + each, 0);
}

export async function countEachPartition(source: Recipe, action: string): Promise<number[]> {
  return concatenate(await runAction<number>(source, { name: action, last: { operation: { kind: 'count' } } }));
}

export async function take<T>(source: Recipe, wanted: number): Promise<T[]> {
  checkInteger('The count', wanted);
  const last = { operation: { kind: 'limit', count: wanted } } as const;
  return runActionWith(source, { name: 'take', last }, async ({ node, runJob }: RunningAction<T>) => {
    const series: JobSeries = {};
    let found: T[] = [];
    let scanned = 0;
    while (found.length < wanted && scanned < node.numPartitions) {
      const end = Math.min(node.numPartitions, scanned + partitionsToTryNext(wanted, found.length, scanned));
      const more = await runJob(partitionsBetween(scanned, end), series);
      found = concatenate([found, ...more]);
      scanned = end;
    }
    return found.slice(0, wanted);
  });
}

/** Estimates from the partitions read so far how many more are needed, and adds half for safety. */
function partitionsToTryNext(wanted: number, found: number, scanned: number): number {
  const estimate = found === 0 ? Infinity : Math.ceil((1.5 * (wanted - found) * scanned) / found);
  return Math.max(1, Math.min(estimate, scanned * SCALE_UP));
}

export async function first<T>(source: Recipe): Promise<T> {
  const found = await source.engine.asOperator('first', () => take<T>(source, 1));
  if (found.length === 0) throw emptyCollection('first');
  return found[0];
}

export async function isEmpty(source: Recipe): Promise<boolean> {
  const found = await source.engine.asOperator('isEmpty', () => take(source, 1));
  return found.length === 0;
}

export async function foreach<T>(source: Recipe, f: (record: T) => unknown): Promise<void> {
  checkFunction('foreach', f);
  await visitPartitions<T, never>(source, 'foreach', (_index, records) => callOnEach(records, f));
}

export async function foreachPartition<T>(source: Recipe, f: (records: IterableIterator<T>) => unknown): Promise<void> {
  checkFunction('foreachPartition', f);
  await visitPartitions<T, never>(source, 'foreachPartition', (_index, records) => finish(f(records)));
}

/** This is `sc.runJob`. A partition that is listed twice is computed once. */
export async function runOnPartitions<T, U>(
  source: Recipe,
  f: (records: IterableIterator<T>, context: TaskContext) => U | PromiseLike<U>,
  partitions: readonly number[] | undefined,
): Promise<U[]> {
  checkFunction('runJob', f);
  const distinct = partitions && [...new Set(partitions)];
  const call = async (_index: number, records: IterableIterator<T>) => [await f(records, TaskContext.get()!)];
  const results = concatenate<U>(await visitPartitions(source, 'runJob', call, distinct));
  if (!distinct) return results;
  const byPartition = new Map(distinct.map((partition, index) => [partition, results[index]]));
  return partitions.map((partition) => byPartition.get(partition) as U);
}

/** Calls `f` on each of the partitions, by default on all, and resolves to what it gives for each. */
export function visitPartitions<T, U>(
  source: Recipe,
  action: string,
  f: (index: number, records: IterableIterator<T>) => Promise<U[]>,
  partitions?: number[],
): Promise<U[][]> {
  const site = source.engine.callSite();
  const last = { operation: { kind: 'partitions', f: capture(f as PartitionsFunction, site) } } as const;
  return runActionWith(source, { name: action, site, last }, ({ node, runJob }: RunningAction<U>) => {
    for (const index of partitions ?? []) {
      const exists = Number.isInteger(index) && index >= 0 && index < node.numPartitions;
      check(exists, 'A partition', `a whole number from 0 and below ${node.numPartitions}`, index);
    }
    return runJob(partitions);
  });
}
