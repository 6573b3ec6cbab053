import { BrazierError, errorOf, type ErrorReport } from '../errors.js';
import type { FetchFailure, Task, TaskOutcome } from '../plan/stage.js';
import type { StageData } from './protocol.js';

/** One attempt of a stage, as the DAGScheduler hands it over. */
export interface TaskSet {
  data: StageData;
  partitions: number[];
  /** For messages. */
  name: string;
  inputsOf(partition: number): Pick<Task, 'splits' | 'cachedAt'>;
  /** Once for each partition. */
  succeeded(partition: number, taskId: number, outcome: TaskOutcome & { kind: 'success' }): void;
  finished(): void;
  fetchFailed(failure: FetchFailure): void;
  aborted(error: Error): void;
}

/** Decides which partition of a TaskSet runs next, and when a task has failed too often. */
export class TaskSetManager {
  /** A cancelled set launches nothing, and its tasks' ends are ignored. */
  cancelled = false;
  running = 0;
  /** The next to run is last. */
  private readonly pending: number[];
  private readonly attempts = new Map<number, number>();
  private readonly failures = new Map<number, number>();
  private unfinished: number;

  constructor(
    private readonly set: TaskSet,
    private readonly maxFailures: number,
  ) {
    this.pending = set.partitions.toReversed();
    this.unfinished = set.partitions.length;
  }

  get data(): StageData {
    return this.set.data;
  }

  nextTask(taskId: number): Task | undefined {
    const partition = this.cancelled ? undefined : this.pending.pop();
    if (partition === undefined) return undefined;
    const attempt = this.attempts.get(partition) ?? 0;
    this.attempts.set(partition, attempt + 1);
    return { taskId, taskSetId: this.data.plan.taskSetId, partition, attempt, ...this.set.inputsOf(partition) };
  }

  taskEnded(partition: number, taskId: number, outcome: TaskOutcome): void {
    if (this.cancelled) return;
    switch (outcome.kind) {
      case 'success':
        this.set.succeeded(partition, taskId, outcome);
        if (--this.unfinished === 0) this.set.finished();
        return;
      case 'fetchFailed':
        return this.set.fetchFailed(outcome);
      case 'error':
        return this.failed(partition, outcome.error, outcome.final);
      case 'killed':
        return void this.pending.push(partition);
    }
  }

  private failed(partition: number, report: ErrorReport, final = false): void {
    const failures = (this.failures.get(partition) ?? 0) + 1;
    this.failures.set(partition, failures);
    if (!final && failures < this.maxFailures) return void this.pending.push(partition);
    const times = failures === 1 ? '' : ` ${failures} times`;
    const message = `Task ${partition} of ${this.set.name} failed${times}: ${report.message}`;
    const code = report.name === 'BrazierError' ? report.code! : 'TASK_FAILED';
    this.set.aborted(new BrazierError(code, message, { cause: errorOf(report) }));
  }
}
