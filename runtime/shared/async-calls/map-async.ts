// Runs the tasks of `mapAsync` and `mapBatchesAsync` that have no memo.
import { travelsByName } from '../closure/by-name.js';
import { batchesOf } from '../record-functions/records.js';
import { runningTask } from '../task/running-task.js';
import { Caller } from './caller.js';
import type { Call, CallPolicy } from './options.js';
import { WorkPool } from './work-pool.js';

/** Yields the result of each record. */
export function mapInOrder<T>(records: Iterator<T>, f: Call<T, unknown>, policy: CallPolicy<T>): AsyncGenerator {
  const caller = new Caller(f, policy);
  const resultOf = async (record: T) => (await caller.resultsOf([record]))[0];
  return callInOrder(records, resultOf, caller, policy.concurrency);
}

/** Yields an array of results for each batch of records. */
export function mapBatchesInOrder<T>(
  records: IterableIterator<T>,
  f: Call<T[], unknown>,
  policy: CallPolicy<T>,
): AsyncGenerator {
  const caller = new Caller(f, policy);
  const batches = batchesOf(records, policy.batchSize!);
  return callInOrder(batches, (batch) => caller.resultsOf(batch), caller, policy.concurrency);
}

async function* callInOrder<Item, T>(
  items: Iterator<Item>,
  work: (item: Item) => Promise<unknown>,
  caller: Caller<T>,
  concurrency: number,
): AsyncGenerator {
  const { signal } = runningTask()!;
  const abortCalls = () => caller.abortAll();
  signal.addEventListener('abort', abortCalls);
  try {
    yield* new WorkPool(work, { concurrency, keepsOrder: true, signal }).run(items);
  } finally {
    signal.removeEventListener('abort', abortCalls);
    abortCalls();
  }
}

travelsByName(import.meta.url, { mapInOrder, mapBatchesInOrder });
