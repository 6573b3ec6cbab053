import type { Metric, StagePlan, Task } from '../plan/stage.js';
import type { Blocking } from '../rpc/blocking-client.js';
import type { ApplicationInfo } from '../settings/application-info.js';

/** A task calls these methods to ask its driver for something. */
export interface DriverServices {
  askDriver(topic: string, question: unknown): Promise<unknown>;
  /** Asks for bytes once for the whole executor, which keeps them until the driver says to forget the key. */
  askDriverOnce(topic: string, key: string): Promise<Uint8Array>;
}

/** Describes a task to the code that runs within it. `Services` names the I/O thread's services that the code uses. */
export interface RunningTask<Services = DriverServices> {
  readonly application: ApplicationInfo;
  readonly stage: StagePlan;
  readonly task: Task;
  readonly io: Blocking<Services>;
  /** This signal aborts when the task is killed or ends. */
  readonly signal: AbortSignal;
  /** Maps an accumulator's id to the function that encodes the task's updates, once the task has succeeded. */
  readonly accumulators: Map<number, () => Uint8Array>;
  count(metric: Metric, amount: number): void;
  /** The driver logs one warning for each key. */
  warn(key: string, message: string): void;
  /**
   * Adds a listener that runs when the task ends, last added first. It gets the task's error, and may throw to fail it.
   */
  onEnd(listener: (error?: unknown) => unknown): void;
  onFailure(listener: (error: unknown) => unknown): void;
  /** Works like `io.call('askDriver')`, but does not block the task's other promises. */
  askDriver(topic: string, question: unknown): Promise<unknown>;
}

let current: RunningTask | undefined;

/** Returns the task that this thread is running, or undefined on the driver. */
export function runningTask(): RunningTask | undefined {
  return current;
}

export function setRunningTask(task: RunningTask | undefined): void {
  current = task;
}
