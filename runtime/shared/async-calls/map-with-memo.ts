// Runs the tasks of `mapAsync` and `mapBatchesAsync` that have a memo. A task gets each of its keys once, grouped with
// the records that have the key and with the results that the memo holds for it.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { travelsByName } from '../closure/by-name.js';
import { BrazierError } from '../errors.js';
import { copyOfResult, encodeEntries, readEntries } from '../memo/entries.js';
import { partitionOfMemoKey, rangeOfPartition, type MemoPart } from '../memo/hash-ranges.js';
import type { MemoServices } from '../memo/services.js';
import { runningTask, type RunningTask } from '../task/running-task.js';
import { Caller } from './caller.js';
import type { Call, CallPolicy } from './options.js';
import { WorkPool } from './work-pool.js';

type Values<T> = Iterable<T> & { length: number };
export type KeyGroup<T> = [key: unknown, [records: Values<T>, storedResults: Values<unknown>]];

/** The memo has a result either for every key of a batch, or for none. */
interface KeyBatch<T> {
  isStored: boolean;
  groups: KeyGroup<T>[];
}

/** At most this many stored results wait in the pool at once. Each may be a large vector. */
const MAX_STORED_IN_POOL = 2048;
/** A task that ends early waits this many milliseconds for its calls in flight, which are paid for already. */
const GRACE_FOR_CALLS_MS = 5000;

function memoTask(): RunningTask<MemoServices> {
  return runningTask() as unknown as RunningTask<MemoServices>;
}

export function memoPartOf(folder: string, partition: number, numPartitions: number): MemoPart {
  return { folder, range: rangeOfPartition(partition, numPartitions) };
}

export function checkedMemoKey(key: unknown): unknown {
  if (key !== undefined && key !== null && !(key instanceof Promise)) return key;
  const problem = `The key function of a memo gave ${key instanceof Promise ? 'a promise' : key}.`;
  throw new BrazierError('INVALID_KEY', `${problem} All such records would get the result of one of them.`);
}

/** Yields a pair of a key and a result for each entry of the memo in the range. */
export function* storedResultsOf(part: MemoPart): Generator<[unknown, unknown]> {
  const task = memoTask();
  for (const piece of task.io.stream('readMemo', part)) {
    if (piece instanceof Uint8Array) {
      yield* readEntries(piece, part.range);
    } else {
      const warning = `The memo file ${piece.damagedFile} is damaged, so its keys are called for again. Delete it.`;
      task.warn(piece.damagedFile, warning);
    }
  }
}

/** Yields iterables of results, which together hold one result for each record. */
export async function* mapWithMemo<T>(
  groups: Iterable<KeyGroup<T>>,
  f: Call<never, unknown>,
  policy: CallPolicy<T>,
  part: MemoPart,
): AsyncGenerator<Iterable<unknown>> {
  const { signal, io } = memoTask();
  const caller = new Caller(f, policy);
  const work = (batch: KeyBatch<T>) =>
    batch.isStored ? reuse(batch.groups) : callAndStore(batch.groups, caller, part);
  const pool = new WorkPool(work, { concurrency: policy.concurrency, keepsOrder: false, signal });
  signal.addEventListener('abort', () => caller.abortAll());
  try {
    yield* pool.run(keyBatchesOf(groups, policy));
  } finally {
    caller.stopCalling();
    await Promise.race([pool.settled(), sleep(GRACE_FOR_CALLS_MS, undefined, { ref: false })]);
    caller.abortAll();
    io.call('flushMemo', part);
  }
}

function* keyBatchesOf<T>(
  groups: Iterable<KeyGroup<T>>,
  { batchSize = 1, concurrency }: CallPolicy<T>,
): Generator<KeyBatch<T>> {
  const storedBatchSize = Math.ceil(MAX_STORED_IN_POOL / concurrency);
  const stored: KeyGroup<T>[] = [];
  const missing: KeyGroup<T>[] = [];
  for (const group of groups) {
    const [, [records, storedResults]] = group;
    if (records.length === 0) continue;
    if (storedResults.length > 0) stored.push(group);
    else missing.push(group);
    if (stored.length === storedBatchSize) yield { isStored: true, groups: stored.splice(0) };
    if (missing.length === batchSize) yield { isStored: false, groups: missing.splice(0) };
  }
  if (missing.length > 0) yield { isStored: false, groups: missing };
  if (stored.length > 0) yield { isStored: true, groups: stored };
}

async function reuse<T>(groups: KeyGroup<T>[]): Promise<Iterable<unknown>> {
  // Answers to the calls in flight can arrive only while the event loop turns.
  await nextTurn();
  memoTask().count('memoHits', groups.length);
  return repeated(groups.map(([, [records, storedResults]]) => [firstOf(storedResults), records.length]));
}

async function callAndStore<T>(groups: KeyGroup<T>[], caller: Caller<T>, part: MemoPart): Promise<Iterable<unknown>> {
  const { io } = memoTask();
  const store = (start: number, results: unknown[]) => {
    const entries = results.map((result, index): [unknown, unknown] => [groups[start + index][0], result]);
    io.call('addToMemo', part, encodeEntries(entries));
  };
  const batch = groups.map(([, [records]]) => firstOf(records));
  const counted: [result: unknown, count: number][] = [];
  for (const [index, outcome] of (await caller.outcomesOf(batch, store)).entries()) {
    const [, [records]] = groups[index];
    if ('result' in outcome) counted.push([outcome.result, records.length]);
    else for (const record of records) counted.push([await caller.fallbackFor(outcome.error, record), 1]);
  }
  return repeated(counted);
}

/** Each record gets a result of its own, because a later function may change it. The original goes last. */
function* repeated(counted: [result: unknown, count: number][]): Generator<unknown> {
  for (const [result, count] of counted) {
    for (let copies = 1; copies < count; copies++) yield copyOfResult(result);
    yield result;
  }
}

function firstOf<T>(values: Values<T>): T {
  if (Array.isArray(values)) return values[0] as T;
  const [first] = values;
  return first;
}

travelsByName(import.meta.url, {
  checkedMemoKey,
  mapWithMemo,
  memoPartOf,
  partitionOfMemoKey,
  storedResultsOf,
});
