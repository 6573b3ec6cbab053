// These are `mapAsync` and `mapBatchesAsync`. The text of the functions that they send to tasks is part of fingerprints.
import { mapBatchesInOrder, mapInOrder } from '../../shared/async-calls/map-async.js';
import { checkedMemoKey, mapWithMemo, memoPartOf, storedResultsOf } from '../../shared/async-calls/map-with-memo.js';
import type { KeyGroup } from '../../shared/async-calls/map-with-memo.js';
import type { Call, CallPolicy, MapAsyncOptions } from '../../shared/async-calls/options.js';
import type { MapBatchesAsyncOptions, MemoOptions } from '../../shared/async-calls/options.js';
import { RateLimit } from '../../shared/async-calls/rate-limit.js';
import { LONGEST_TIMER } from '../../shared/async-calls/retry-wait.js';
import { memoFolder } from '../../shared/checkpoint/place.js';
import { capture } from '../../shared/closure/capture.js';
import { BrazierError } from '../../shared/errors.js';
import { partitionOfMemoKey, type MemoPart } from '../../shared/memo/hash-ranges.js';
import type { Dependency, PlanNode } from '../../shared/plan/node.js';
import type { PartitionsFunction } from '../../shared/plan/operation.js';
import { check, checkFunction, checkInteger, checkOptions, checkSynchronous, invalidArgument } from '../arguments.js';
import type { Engine } from '../engine/engine.js';
import type { Recipe } from '../engine/recipe.js';
import { markAsMemo, warnIfMemoIsShared } from './memo-checks.js';
import { shuffleOf } from './partitioners.js';
import { mapEachPartition, step } from './transformations.js';

const OPTIONS = ['concurrency', 'retries', 'timeoutMs', 'ratePerSecond', 'retryIf', 'onError', 'memo'];
const DEFAULT_BATCH_SIZE = 100;

/** A second attempt of a task would pay for the same calls again. */
const TRAITS = { neverSpeculate: true };

export function mapAsync<T>(parent: Recipe, f: Call<T, unknown>, options: MapAsyncOptions<T, unknown>): Recipe {
  checkFunction('mapAsync', f);
  checkOptions('mapAsync', options, OPTIONS);
  const limits = policyOf(options);
  if (options.memo !== undefined) return withMemo(parent, 'mapAsync', f, limits, options.memo);
  return mapEachPartition<T>(parent, 'mapAsync', (_index, records) => mapInOrder(records, f, limits), TRAITS);
}

export function mapBatchesAsync<T>(
  parent: Recipe,
  f: Call<T[], unknown>,
  options: MapBatchesAsyncOptions<T, unknown>,
): Recipe {
  const operator = 'mapBatchesAsync';
  checkFunction(operator, f);
  checkOptions(operator, options, ['batchSize', ...OPTIONS]);
  const { batchSize = DEFAULT_BATCH_SIZE } = options;
  checkInteger('batchSize', batchSize, 1);
  const policy = { ...policyOf(options), batchSize };
  if (options.memo !== undefined) return withMemo(parent, operator, f, policy, options.memo);
  return parent.engine.asOperator(operator, () =>
    flatten(mapEachPartition<T>(parent, operator, (_index, records) => mapBatchesInOrder(records, f, policy), TRAITS)),
  );
}

function policyOf<T>(options: MapAsyncOptions<T, unknown>): CallPolicy<T> {
  const { concurrency = 8, retries = 0, timeoutMs, ratePerSecond, retryIf, onError } = options;
  checkInteger('concurrency', concurrency, 1);
  checkInteger('retries', retries, 0);
  if (timeoutMs !== undefined) {
    check(timeoutMs > 0 && timeoutMs <= LONGEST_TIMER, 'timeoutMs', `from 1 to ${LONGEST_TIMER}`, timeoutMs);
  }
  if (ratePerSecond !== undefined) check(ratePerSecond > 0, 'ratePerSecond', 'above 0', ratePerSecond);
  check(retryIf === undefined || typeof retryIf === 'function', 'retryIf', 'a function', retryIf);
  check(onError === undefined || typeof onError === 'function', 'onError', 'a function', onError);
  if (onError && !retryIf) {
    const example = 'Add one, such as retryIf: (error) => error.status !== 400.';
    throw invalidArgument(`onError needs retryIf, which tells a bad record from an outage. ${example}`);
  }
  const rate = ratePerSecond === undefined ? undefined : new RateLimit(ratePerSecond);
  // Stored fingerprints of programs without the newer options hold exactly these four members.
  const limits = { concurrency, retries, timeoutMs, rate };
  return retryIf ? { ...limits, retryIf, onError } : limits;
}

/**
 * Shuffles the records by key, and groups them with the stored results. The task that makes the calls also reads the
 * memo, so a task that is tried again finds what its first attempt stored.
 */
function withMemo<T>(
  parent: Recipe,
  operator: string,
  f: Call<never, unknown>,
  policy: CallPolicy<T>,
  memo: MemoOptions<T>,
): Recipe {
  const { engine } = parent;
  const folder = folderOfMemo(engine, memo);
  const { key } = memo;
  return engine.asOperator(operator, () => {
    const site = engine.callSite();
    warnIfMemoIsShared(engine, { name: memo.name, folder, source: String(f), site });
    const keyed = step(parent, 'map', (record: T) => [checkedMemoKey(key(record)), record]);
    const call = capture(
      (_index: number, groups: Iterable<unknown>, [part]: Iterable<unknown>) =>
        mapWithMemo(groups as Iterable<KeyGroup<T>>, f, policy, part as MemoPart),
      site,
    );
    const called = keyed.derive(operator, site, (pairs, recipe) => {
      const numPartitions = Math.max(1, pairs.numPartitions);
      const mapped = (parents: PlanNode[], g: PartitionsFunction) =>
        recipe.helperNode(parents, { operation: { kind: 'partitions', f: capture(g, site) }, numPartitions });
      // Each partition of this node has one record, which names the task's part of the memo.
      const parts = mapped([], (index) => [memoPartOf(folder, index, numPartitions)]);
      const stored = mapped([parts], (_index, [part]) => storedResultsOf(part as MemoPart));
      const partitionOf = capture((each: unknown) => partitionOfMemoKey(each, numPartitions), site);
      const byKey = shuffleOf(pairs, { kind: 'custom', numPartitions, partitionOf }, recipe);
      const grouped = recipe.helperNode([], {
        operation: { kind: 'cogroup' },
        dependencies: [byKey, oneToOne(stored)],
      });
      const operation = { kind: 'partitions', f: call } as const;
      markAsMemo(operation);
      return { operation, dependencies: [grouped, parts].map(oneToOne), ...TRAITS };
    });
    return flatten(called);
  });
}

function oneToOne(parent: PlanNode): Dependency {
  return { kind: 'oneToOne', parent };
}

function folderOfMemo<T>({ checkpoints, driver }: Engine, memo: MemoOptions<T>): string {
  checkOptions('memo', memo, ['name', 'key', 'version']);
  const { name, key, version } = memo;
  check(typeof name === 'string' && name !== '', "A memo's name", 'a string that is not empty', name);
  check(typeof key === 'function', "A memo's key", 'a function', key);
  checkSynchronous("a memo's key", key);
  const isVersion = version === undefined || typeof version === 'string' || Number.isFinite(version);
  check(isVersion, "A memo's version", 'a string or a number', version);
  if (checkpoints.folder === undefined) {
    const advice = 'Call sc.setCheckpointDir first, or set spark.checkpoint.dir.';
    throw new BrazierError('NO_CHECKPOINT_STORE', `The memo ${JSON.stringify(name)} has nowhere to be kept. ${advice}`);
  }
  return memoFolder(driver.application, checkpoints.folder, name, version);
}

function flatten(parent: Recipe): Recipe {
  return step(parent, 'flatMap', (results: Iterable<unknown>) => results);
}
