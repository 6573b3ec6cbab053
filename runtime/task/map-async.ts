import { setTimeout as sleep } from 'node:timers/promises';
import { travelsByName } from '../closure/by-name.js';
import { BrazierError } from '../errors.js';
import type { RateLimit } from './rate-limit.js';
import { runningTask } from './running-task.js';

export interface MapAsyncOptions {
  /** Calls at once, in each task. 8 by default. */
  concurrency?: number;
  /** Further tries of a call that fails or times out, after waits that double from 0.1 s. 0 by default. */
  retries?: number;
  /** How long one try may take. Its signal then aborts. */
  timeoutMs?: number;
  /** Tries in a second, of all tasks together. */
  ratePerSecond?: number;
}

interface Limits {
  concurrency: number;
  retries: number;
  timeoutMs?: number;
  rate?: RateLimit;
}

type Call<T, U> = (record: T, call: { signal: AbortSignal }) => U | PromiseLike<U>;

const FIRST_WAIT = 100;
const LONGEST_WAIT = 10_000;
/** Results that may wait behind a slow call, for each call that may run. */
const RESULTS_PER_CALL = 4;

export async function* mapInOrder<T, U>(records: Iterator<T>, f: Call<T, U>, limits: Limits): AsyncGenerator<U> {
  const caller = new Caller(f, limits);
  const window: { result?: { value: U } }[] = [];
  let running = 0;
  let exhausted = false;
  let failure: { error: unknown } | undefined;
  let wake = () => {};
  const start = async (record: T, place: (typeof window)[number]) => {
    try {
      place.result = { value: await caller.call(record) };
    } catch (error) {
      failure ??= { error };
    }
    running--;
    wake();
  };
  const hasRoom = () => running < limits.concurrency && window.length < limits.concurrency * RESULTS_PER_CALL;
  const { signal } = runningTask()!;
  const onKill = () => caller.stop();
  signal.addEventListener('abort', onKill);
  try {
    while (!exhausted || window.length > 0) {
      signal.throwIfAborted();
      if (failure) throw failure.error;
      if (window[0]?.result) {
        yield window.shift()!.result!.value;
      } else if (!exhausted && hasRoom()) {
        const next = records.next();
        exhausted = next.done === true;
        if (next.done) continue;
        running++;
        void start(next.value, (window[window.length] = {}));
      } else {
        await new Promise<void>((resolve) => (wake = resolve));
      }
    }
  } finally {
    signal.removeEventListener('abort', onKill);
    caller.stop();
  }
}

/** Calls the function within its limits. */
class Caller<T, U> {
  private stopped = false;
  private readonly waits = new Set<AbortController>();

  constructor(
    private readonly f: Call<T, U>,
    private readonly limits: Limits,
  ) {}

  async call(record: T): Promise<U> {
    const { f } = this;
    const { retries, timeoutMs, rate } = this.limits;
    for (let retry = 0; ; retry++) {
      if (rate) await this.abortable(() => rate.awaitTurn());
      try {
        return await this.abortable((signal) => f(record, { signal }), timeoutMs);
      } catch (error) {
        if (retry >= retries) throw error;
      }
      // Spread out, so that calls which failed together do not return together.
      const wait = Math.min(FIRST_WAIT * 2 ** retry, LONGEST_WAIT) * (0.5 + Math.random() / 2);
      await this.abortable((signal) => sleep(wait, undefined, { signal }));
    }
  }

  stop(): void {
    this.stopped = true;
    for (const aborter of this.waits) aborter.abort();
  }

  /** Rejects when the signal aborts, whether or not the work heeds it. */
  private async abortable<R>(work: (signal: AbortSignal) => R | PromiseLike<R>, timeoutMs?: number): Promise<R> {
    if (this.stopped) throw new BrazierError('TASK_KILLED', 'The task has ended.');
    const aborter = new AbortController();
    const { signal } = aborter;
    const timeOut = () => aborter.abort(new BrazierError('TIMED_OUT', `A call of mapAsync took over ${timeoutMs} ms.`));
    const timer = timeoutMs === undefined ? undefined : setTimeout(timeOut, timeoutMs);
    this.waits.add(aborter);
    try {
      return await new Promise<R>((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason as Error));
        Promise.resolve(work(signal)).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      this.waits.delete(aborter);
    }
  }
}

travelsByName('mapInOrder', mapInOrder);
