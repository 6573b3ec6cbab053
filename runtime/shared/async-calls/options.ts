import type { RateLimit } from './rate-limit.js';

/** `retryIf` and `onError` get an error of this type. API clients commonly set these members, and any may be absent. */
export interface CallError extends Error {
  status?: number;
  statusCode?: number;
  code?: string;
}

/** A memo stores each result under `spark.checkpoint.dir`, so that no later task or run repeats its call. */
export interface MemoOptions<T> {
  /** Runs of one application share the memo that has this name. */
  name: string;
  /** Gives all that the result depends on. Records with equal keys get the same result, from one call. */
  key: (record: T) => unknown;
  /** A new version starts an empty memo. Change it whenever the function would give other results. */
  version?: string | number;
}

/** `T` is the type of the records, and `Fallback` the type of what `onError` gives. */
export interface MapAsyncOptions<T = unknown, Fallback = never> {
  /** Each task makes up to this many calls at once. The default is 8. */
  concurrency?: number;
  /** A call that fails or times out is tried again this many times, after waits that double. The default is 0. */
  retries?: number;
  /** One try may take this long. Its signal then aborts. */
  timeoutMs?: number;
  /** All tasks together make at most this many tries in a second. */
  ratePerSecond?: number;
  /** Tells whether trying again could help. If it could not, neither the call nor its task is tried again. */
  retryIf?: (error: CallError) => unknown;
  /** Gives the result for a record whose error `retryIf` has rejected. Other errors still fail the task. */
  onError?: (error: CallError, record: T) => Fallback | PromiseLike<Fallback>;
  /** With a memo the records are shuffled by key, so their order is not kept. */
  memo?: MemoOptions<T>;
}

export interface MapBatchesAsyncOptions<T = unknown, Fallback = never> extends MapAsyncOptions<T, Fallback> {
  /** Each call gets at most this many records. The default is 100. */
  batchSize?: number;
}

/** A task gets the options in this form. The names and the order of the first four are part of stored fingerprints. */
export interface CallPolicy<T> extends Pick<MapAsyncOptions<T, unknown>, 'timeoutMs' | 'retryIf' | 'onError'> {
  concurrency: number;
  retries: number;
  rate?: RateLimit;
  /** This is set if the function takes and gives arrays. */
  batchSize?: number;
}

export type Call<Input, Output> = (input: Input, call: { signal: AbortSignal }) => Output | PromiseLike<Output>;
