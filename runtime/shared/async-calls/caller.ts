import { setTimeout as sleep } from 'node:timers/promises';
import { BrazierError, messageOf } from '../errors.js';
import { formatDuration, plural } from '../format.js';
import { runningTask } from '../task/running-task.js';
import type { Call, CallError, CallPolicy } from './options.js';
import { waitBeforeRetry } from './retry-wait.js';

/** A wait of this many milliseconds gets a warning, because the job would seem to hang. */
const NOTICEABLE_WAIT_MS = 30_000;

/** A record gets its result from the service, or else an error that `retryIf` has rejected and `onError` must handle. */
type Outcome = { result: unknown } | { error: CallError };

/** Gets results as soon as they arrive. They belong to the records from position `start` of the batch on. */
type OnResults = (start: number, results: unknown[]) => void;

function isThenable(value: unknown): boolean {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

/** Calls the user's function for one task, within its limits, and tries again as its policy says. */
export class Caller<T> {
  private readonly task = runningTask()!;
  private readonly operator: string;
  private readonly waits = new Set<AbortController>();
  private readonly callsInFlight = new Set<AbortController>();
  private isStopped = false;

  constructor(
    private readonly f: Call<never, unknown>,
    private readonly policy: CallPolicy<T>,
  ) {
    this.operator = policy.batchSize === undefined ? 'mapAsync' : 'mapBatchesAsync';
  }

  /** Resolves to a result for each record, which comes from `onError` if the record is bad. */
  async resultsOf(batch: T[]): Promise<unknown[]> {
    const results: unknown[] = [];
    for (const [index, outcome] of (await this.outcomesOf(batch)).entries()) {
      results.push('result' in outcome ? outcome.result : await this.fallbackFor(outcome.error, batch[index]));
    }
    return results;
  }

  /** A batch that is rejected is halved until its bad records stand alone. */
  async outcomesOf(batch: T[], onResults?: OnResults, start = 0): Promise<Outcome[]> {
    const answer = await this.callWithRetries(batch);
    if ('result' in answer) {
      const results = this.resultsIn(answer.result, batch.length);
      onResults?.(start, results);
      return results.map((result) => ({ result }));
    }
    if (!this.policy.onError) {
      const problem = `A call of ${this.operator} failed, and retryIf says not to try again: ${messageOf(answer.error)}`;
      throw new BrazierError('CALL_REJECTED', problem, { cause: answer.error });
    }
    if (batch.length === 1) return [answer];
    const middle = Math.ceil(batch.length / 2);
    const firstHalf = await this.outcomesOf(batch.slice(0, middle), onResults, start);
    const secondHalf = await this.outcomesOf(batch.slice(middle), onResults, start + middle);
    return [...firstHalf, ...secondHalf];
  }

  fallbackFor(error: CallError, record: T): unknown {
    this.task.count('rejectedRecords', 1);
    return this.policy.onError!(error, record);
  }

  /** Lets the calls in flight go on, and starts no other. */
  stopCalling(): void {
    this.isStopped = true;
    for (const controller of this.waits) controller.abort();
  }

  abortAll(): void {
    this.stopCalling();
    for (const controller of this.callsInFlight) controller.abort();
  }

  /** Resolves to an error only if `retryIf` has rejected it. It throws any other once the retries are used up. */
  private async callWithRetries(batch: T[]): Promise<Outcome> {
    const { retries, rate, retryIf } = this.policy;
    for (let retry = 0; ; retry++) {
      if (rate) await this.abortable(this.waits, () => rate.awaitTurn());
      try {
        return { result: await this.callOnce(batch, retry) };
      } catch (error) {
        if (this.isStopped) throw error;
        this.task.count('failedCalls', 1);
        if (retryIf && !(await retryIf(error as CallError))) return { error: error as CallError };
        if (retry >= retries) throw error;
        await this.waitAfter(error, retry);
      }
    }
  }

  private callOnce(batch: T[], retry: number): Promise<unknown> {
    const { f } = this;
    const { batchSize, timeoutMs } = this.policy;
    // The function gets a copy, because a retry needs the batch as it was.
    const input = batchSize === undefined ? batch[0] : [...batch];
    const call = async (signal: AbortSignal) => {
      this.task.count('calls', 1);
      if (retry > 0) this.task.count('retriedCalls', 1);
      const answer = await f(input as never, { signal });
      // `batch.map(async …)` gives an array of promises. They are part of the call, and fail or time out with it.
      const holdsPromises = batchSize !== undefined && Array.isArray(answer) && answer.some(isThenable);
      return holdsPromises ? Promise.all(answer) : answer;
    };
    return this.abortable(this.callsInFlight, call, timeoutMs);
  }

  private async waitAfter(error: unknown, retry: number): Promise<void> {
    const wait = waitBeforeRetry(error, retry, Date.now(), Math.random());
    if (wait >= NOTICEABLE_WAIT_MS) {
      const warning = `A call of ${this.operator} waits for ${formatDuration(wait)}, as the service's Retry-After asks.`;
      this.task.warn(`retry-after ${this.task.stage.stageId}`, warning);
    }
    await this.abortable(this.waits, (signal) => sleep(wait, undefined, { signal }));
  }

  private resultsIn(answer: unknown, expected: number): unknown[] {
    if (this.policy.batchSize === undefined) return [answer];
    if (Array.isArray(answer) && answer.length === expected) return Array.from(answer);
    const given = Array.isArray(answer) ? plural(answer.length, 'result') : 'no array';
    const problem = `The function of mapBatchesAsync gave ${given} for a batch of ${expected}.`;
    throw new BrazierError('WRONG_RESULT_COUNT', `${problem} It must give one result for each record, in their order.`);
  }

  /** Rejects when the signal aborts, whether or not the work heeds it. */
  private async abortable<R>(
    controllers: Set<AbortController>,
    work: (signal: AbortSignal) => R | PromiseLike<R>,
    timeoutMs?: number,
  ): Promise<R> {
    if (this.isStopped) throw new BrazierError('TASK_KILLED', 'The task has ended.');
    const controller = new AbortController();
    const { signal } = controller;
    const timeOut = () =>
      controller.abort(new BrazierError('TIMED_OUT', `A call of ${this.operator} took over ${timeoutMs} ms.`));
    const timer = timeoutMs === undefined ? undefined : setTimeout(timeOut, timeoutMs);
    controllers.add(controller);
    try {
      return await new Promise<R>((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason as Error));
        Promise.resolve(work(signal)).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      controllers.delete(controller);
    }
  }
}
