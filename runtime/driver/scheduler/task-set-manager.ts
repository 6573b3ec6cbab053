import { BrazierError, errorOf, type ErrorReport } from '../../shared/errors.js';
import type { TaskInfo } from '../events/events.js';
import type { Task, TaskMetrics, TaskOutcome } from '../../shared/plan/stage.js';
import type { Settings } from '../../shared/settings/settings.js';
import type { StageExclusion } from './exclusion.js';
import { PendingTasks } from './pending-tasks.js';
import type { Schedulable } from './pools.js';
import type { StageData } from './protocol.js';
import type { Backlog } from './queue-ahead.js';
import { speculationThreshold } from './speculation.js';
import type { Attempt, Success, TaskSet, TaskState } from './task-set.js';

/** The latest task has this weight in the moving average of run times. */
const LATEST_WEIGHT = 0.25;

/** Decides which partition of a TaskSet runs next and where, and when a task has failed too often. */
export class TaskSetManager implements Schedulable {
  readonly attempts = new Set<Attempt>();
  /** A cancelled set launches nothing, and its tasks' ends are ignored. */
  cancelled = false;
  private readonly pending = new PendingTasks();
  /** These attempts are slow enough to get a second copy. */
  private slow: Attempt[] = [];
  private readonly durations: number[] = [];
  private unfinished: number;
  private runTime?: number;
  private hasFailures = false;
  /** This is when a slot was first left idle, so that tasks could wait for the executors with their cached blocks. */
  private localityWaitStart?: number;

  constructor(
    private readonly set: TaskSet,
    readonly pool: string | undefined,
    private readonly settings: Settings,
    private readonly exclusion: StageExclusion,
  ) {
    this.unfinished = set.partitions.length;
    for (const partition of set.partitions.toReversed()) {
      this.enqueue({ partition, attempts: 0, failures: 0, copies: 0, speculated: false, done: false });
    }
  }

  get data(): StageData {
    return this.set.data;
  }

  get jobId(): number {
    return this.set.jobId;
  }

  get running(): number {
    return this.attempts.size;
  }

  /** Counts the tasks that could use a slot. */
  get waiting(): number {
    return this.pending.size + this.slow.length;
  }

  /**
   * Gives undefined while tasks must not queue on executors. After a failure, the driver has to know exactly what each
   * slot runs.
   */
  get backlog(): Backlog | undefined {
    if (this.runTime === undefined || this.hasFailures) return undefined;
    return { runTime: this.runTime, pending: this.pending.size };
  }

  /** Takes a task whose input is cached on the executor, or on none. */
  takeLocal(executorId: string): TaskState | undefined {
    if (this.pending.size === 0 || !this.exclusion.allowsExecutor(executorId)) return undefined;
    return this.pending.takeFor(executorId, this.allowedOn(executorId));
  }

  /** Takes a task that has waited long enough for the executor with its cached input, or else a copy of a slow task. */
  takeOther(executorId: string, now: number): TaskState | undefined {
    if (!this.exclusion.allowsExecutor(executorId)) return undefined;
    const isAllowed = this.allowedOn(executorId);
    if (this.pending.size > 0) {
      this.localityWaitStart ??= now;
      const waitedEnough = now - this.localityWaitStart >= this.settings['spark.locality.wait'];
      return this.pending.takeFrom((holder) => waitedEnough || !this.exclusion.allowsExecutor(holder), isAllowed);
    }
    const index = this.slow.findIndex(({ info, state }) => info.executorId !== executorId && isAllowed(state));
    if (index === -1) return undefined;
    const [{ state }] = this.slow.splice(index, 1);
    state.speculated = true;
    return state;
  }

  launch(state: TaskState, taskId: number, executorId: string): { attempt: Attempt; task: Task } {
    const { taskSetId, stageId, attempt: stageAttempt } = this.data.plan;
    const { partition } = state;
    const { splits, cachedAt } = this.set.inputsOf(partition);
    const info: TaskInfo = {
      taskId,
      stageId,
      stageAttempt,
      partition,
      attempt: state.attempts,
      executorId,
      speculative: state.copies > 0,
      locality: nearestHolder(cachedAt) === executorId ? 'PROCESS_LOCAL' : 'ANY',
    };
    state.attempts++;
    state.copies++;
    const attempt: Attempt = { info, state, manager: this, startedAt: undefined };
    this.attempts.add(attempt);
    return { attempt, task: { taskId, taskSetId, partition, attempt: info.attempt, splits, cachedAt } };
  }

  taskEnded(attempt: Attempt, outcome: TaskOutcome, metrics: TaskMetrics, now: number): void {
    const { state } = attempt;
    this.attempts.delete(attempt);
    state.copies--;
    if (this.slow.length > 0) this.slow = this.slow.filter((other) => other !== attempt);
    if (this.cancelled || state.done) return;
    switch (outcome.kind) {
      case 'success':
        return this.succeeded(attempt, outcome, metrics, now);
      case 'fetchFailed':
        return this.set.fetchFailed(outcome);
      case 'error':
        return this.failed(attempt, outcome.error, outcome.final);
      case 'killed':
        if (outcome.unstarted && state.copies === 0) state.attempts--;
        return this.enqueue(state);
    }
  }

  findSlowTasks(now: number): void {
    if (this.set.neverSpeculate) return;
    const limit = speculationThreshold(this.durations, this.set.partitions.length, this.settings);
    const isSlow = ({ state, startedAt = now }: Attempt) => !state.speculated && now - startedAt > limit;
    this.slow = [...this.attempts].filter(isSlow);
  }

  private succeeded(attempt: Attempt, outcome: Success, { runTime }: TaskMetrics, now: number): void {
    const { state, info, startedAt = now } = attempt;
    state.done = true;
    if (this.settings['spark.speculation']) this.durations.push(now - startedAt);
    if (runTime !== undefined) this.runTime = runTime * LATEST_WEIGHT + (this.runTime ?? runTime) * (1 - LATEST_WEIGHT);
    this.set.succeeded(state.partition, info.taskId, outcome);
    this.unfinished--;
    if (this.unfinished > 0) return;
    this.exclusion.stageSucceeded(now);
    this.set.finished();
  }

  private failed({ state, info }: Attempt, report: ErrorReport, final = false): void {
    state.failures++;
    const { failures } = state;
    this.hasFailures = true;
    this.exclusion.taskFailed(info.executorId, state.partition);
    if (!final && failures < this.settings['spark.task.maxFailures']) return this.enqueue(state);
    const times = failures === 1 ? '' : ` ${failures} times`;
    const message = `Partition ${state.partition} (task ${info.taskId}) of ${this.set.name} failed${times}: ${report.message}`;
    const code = report.name === 'BrazierError' ? report.code! : 'TASK_FAILED';
    this.set.aborted(new BrazierError(code, message, { cause: errorOf(report) }));
  }

  private enqueue(state: TaskState): void {
    if (state.copies > 0) return;
    // A task that has failed may have to avoid the very executor that holds its input.
    const prefersCache = this.set.readsCache && state.failures === 0;
    this.pending.add(state, prefersCache ? nearestHolder(this.set.inputsOf(state.partition).cachedAt) : undefined);
  }

  private allowedOn(executorId: string): (state: TaskState) => boolean {
    return (state) => state.failures === 0 || this.exclusion.allowsTask(executorId, state.partition);
  }
}

function nearestHolder(cachedAt: Task['cachedAt']): string | undefined {
  return cachedAt && Object.values(cachedAt)[0].executorId;
}
