import type { StagePlan, Task, TaskMetrics } from '../plan/stage.js';
import type { Blocking } from '../rpc/blocking-client.js';
import type { Application } from '../rpc/messages.js';

/** What a task can ask of its driver. */
export interface DriverServices {
  askDriver(topic: string, question: unknown): Promise<unknown>;
  /** Asks for bytes once for the whole executor, which keeps them until the driver says to forget the key. */
  askDriverOnce(topic: string, key: string): Promise<Uint8Array>;
}

/** What code that runs within a task knows of it. `Services` are those of the I/O thread that the code uses. */
export interface RunningTask<Services = DriverServices> {
  readonly application: Application;
  readonly stage: StagePlan;
  readonly task: Task;
  readonly io: Blocking<Services>;
  /** Aborts when the task is killed or ends. */
  readonly signal: AbortSignal;
  /** By accumulator id, what encodes the task's share. It is called when the task has succeeded. */
  readonly accumulators: Map<number, () => Uint8Array>;
  count(metric: Exclude<keyof TaskMetrics, 'heavyKeys'>, amount: number): void;
  /** The driver logs one warning for each key. */
  warn(key: string, message: string): void;
  /** Runs when the task ends, last added first, with the error if it failed. Throwing fails the task. */
  onEnd(listener: (error?: unknown) => unknown): void;
  onFailure(listener: (error: unknown) => unknown): void;
  /** Like `io.call('askDriver')`, but other promises of the task go on meanwhile. */
  askDriver(topic: string, question: unknown): Promise<unknown>;
}

let current: RunningTask | undefined;

/** The task that this thread is running. Undefined on the driver. */
export function runningTask(): RunningTask | undefined {
  return current;
}

export function setRunningTask(task: RunningTask | undefined): void {
  current = task;
}
