import type { TaskEnd } from '../events/events.js';
import type { TaskMetrics, TaskOutcome } from '../../shared/plan/stage.js';
import type { Registration } from '../../shared/rpc/messages.js';
import { executorMemoryName } from '../../shared/settings/memory-advice.js';
import type { Settings } from '../../shared/settings/settings.js';
import { ExecutorHealth, StageExclusion } from './exclusion.js';
import { Pools } from './pools.js';
import type { Emit } from './protocol.js';
import { queueLimit } from './queue-ahead.js';
import { TaskSetManager } from './task-set-manager.js';
import type { Attempt, TaskSet, TaskState } from './task-set.js';

/** Holds the driver's view of one executor. The executor starts its queued tasks nearly in their order. */
interface ExecutorSlots {
  readonly executorId: string;
  readonly cores: number;
  readonly running: Set<Attempt>;
  readonly queued: Set<Attempt>;
  /** This is when the executor registered, or when a task last ended on it. */
  lastUsed: number;
  leaving: boolean;
}

/** Matches the tasks of TaskSets to executors' slots. */
export class TaskScheduler {
  readonly executors = new Map<string, ExecutorSlots>();
  /** These executors have a free slot. One that gets a task goes to the back, so that a small stage spreads out. */
  private readonly free = new Set<ExecutorSlots>();
  /** These task sets launch tasks, oldest job first. */
  private managers: TaskSetManager[] = [];
  private readonly attempts = new Map<number, Attempt>();
  private readonly pools: Pools;
  private readonly health: ExecutorHealth;
  /** A task has just succeeded on this executor. Only an executor that makes progress is given more to queue. */
  private justSucceededOn?: ExecutorSlots;
  private nextTaskId = 0;
  private nextSpeculation = 0;

  constructor(
    private readonly settings: Settings,
    private readonly emit: Emit,
  ) {
    this.pools = new Pools(settings);
    this.health = new ExecutorHealth(settings, emit);
  }

  get waitingTasks(): number {
    return this.managers.reduce((sum, manager) => sum + manager.waiting, 0);
  }

  get launchedTasks(): number {
    return this.attempts.size;
  }

  submit(set: TaskSet): TaskSetManager {
    const pool = this.pools.poolOf(set.data.plan.properties);
    const manager = new TaskSetManager(set, pool, this.settings, new StageExclusion(this.settings, this.health));
    const lastOlder = this.managers.findLastIndex((other) => other.jobId <= set.jobId);
    this.managers.splice(lastOlder + 1, 0, manager);
    return manager;
  }

  cancel(manager: TaskSetManager): void {
    manager.cancelled = true;
    this.managers = this.managers.filter((other) => other !== manager);
    // The queued tasks are killed first, or else a slot that is freed would start one.
    for (const attempt of [...manager.attempts].reverse()) this.kill(attempt);
    this.closeIfIdle(manager);
  }

  addExecutor({ executorId, cores }: Registration, now: number): void {
    const executor = { executorId, cores, running: new Set<Attempt>(), queued: new Set<Attempt>(), leaving: false };
    this.executors.set(executorId, { ...executor, lastUsed: now });
    this.free.add(this.executors.get(executorId)!);
    this.health.usable.add(executorId);
  }

  retireExecutor(executorId: string): void {
    const executor = this.executors.get(executorId);
    if (!executor) return;
    executor.leaving = true;
    this.free.delete(executor);
    this.health.remove(executorId);
  }

  removeExecutor(executorId: string, reason: string, now: number): void {
    const executor = this.executors.get(executorId);
    if (!executor) return;
    const advice = `If it ran out of memory, raise ${executorMemoryName()} or use more partitions.`;
    const otherTasks = executor.queued.size > 0 ? ' It had other tasks too, which may be the cause.' : '';
    const message = `Executor ${executorId} was lost: ${reason}.${otherTasks} ${advice}`;
    const error = { name: 'BrazierError', code: 'EXECUTOR_LOST', message };
    const notAFailure: TaskOutcome = { kind: 'killed' };
    const outcome: TaskOutcome = executor.leaving ? notAFailure : { kind: 'error', error };
    this.retireExecutor(executorId);
    this.executors.delete(executorId);
    for (const { info } of executor.queued) this.taskEnded(info.taskId, notAFailure, {}, now, 'executorLost');
    for (const { info } of executor.running) this.taskEnded(info.taskId, outcome, {}, now, 'executorLost');
  }

  taskEnded(taskId: number, outcome: TaskOutcome, metrics: TaskMetrics, now: number, end?: TaskEnd): void {
    const attempt = this.attempts.get(taskId);
    if (!attempt) return;
    const { info, manager, state } = attempt;
    this.attempts.delete(taskId);
    // Slots take several short tasks at a time, so one can end while the driver still counts it as queued.
    if (attempt.startedAt === undefined && outcome.kind !== 'killed') this.publishStart(attempt, now, metrics.runTime);
    if (attempt.startedAt !== undefined) {
      const error = outcome.kind === 'error' ? outcome.error : undefined;
      this.emit({
        type: 'publish',
        event: { type: 'taskEnded', task: info, end: end ?? outcome.kind, error, metrics },
      });
    }
    const executor = this.executors.get(info.executorId);
    if (executor) this.freeSlot(executor, attempt, now);
    if (outcome.kind === 'success') this.justSucceededOn = executor;
    const wasCancelled = manager.cancelled;
    manager.taskEnded(attempt, outcome, metrics, now);
    if (wasCancelled) return this.closeIfIdle(manager);
    // Once a task has succeeded, any other copy of it is killed.
    if (manager.cancelled || !state.done || state.copies === 0) return;
    for (const other of manager.attempts) if (other.state === state) this.kill(other);
  }

  timePassed(now: number): void {
    this.health.expire(now);
    if (!this.settings['spark.speculation'] || this.executors.size < 2 || now < this.nextSpeculation) return;
    this.nextSpeculation = now + this.settings['spark.speculation.interval'];
    for (const manager of this.managers) manager.findSlowTasks(now);
  }

  fillSlots(now: number): void {
    let launched = true;
    while (launched && this.free.size > 0) launched = this.launchNext(now);
    if (this.justSucceededOn && !this.free.has(this.justSucceededOn)) this.queueAhead(this.justSucceededOn, now);
    this.justSucceededOn = undefined;
  }

  /** Launches the most urgent task that a free executor may run, preferring one with its input cached there. */
  private launchNext(now: number): boolean {
    for (const manager of this.pools.order(this.managers)) {
      if (manager.waiting === 0) continue;
      for (const executor of this.free) {
        const state = manager.takeLocal(executor.executorId);
        if (!state) continue;
        this.launch(manager, state, executor, now);
        return true;
      }
      for (const executor of this.free) {
        const state = manager.takeOther(executor.executorId, now);
        if (!state) continue;
        this.launch(manager, state, executor, now);
        return true;
      }
    }
    return false;
  }

  /** Only the set that is next in turn queues tasks, so that a full queue cannot keep slots from the others. */
  private queueAhead(executor: ExecutorSlots, now: number): void {
    const nextInTurn = () => this.pools.order(this.managers).find(({ waiting }) => waiting > 0);
    const manager = nextInTurn();
    const backlog = manager?.backlog;
    if (!backlog) return;
    const limit = queueLimit(backlog, executor.cores, this.executors.size);
    // Refilling only a half-empty queue makes the launches travel in batches.
    if (executor.queued.size > limit / 2) return;
    while (executor.queued.size < limit && nextInTurn() === manager) {
      const state = manager.takeLocal(executor.executorId);
      if (!state) return;
      this.launch(manager, state, executor, now);
    }
  }

  private launch(manager: TaskSetManager, state: TaskState, executor: ExecutorSlots, now: number): void {
    const { executorId } = executor;
    const taskId = this.nextTaskId;
    this.nextTaskId++;
    const { attempt, task } = manager.launch(state, taskId, executorId);
    this.attempts.set(task.taskId, attempt);
    this.emit({ type: 'launch', executorId, task, stage: manager.data });
    const hadFreeSlot = this.free.delete(executor);
    if (hadFreeSlot) this.start(executor, attempt, now);
    else executor.queued.add(attempt);
    if (executor.running.size < executor.cores) this.free.add(executor);
  }

  private freeSlot(executor: ExecutorSlots, attempt: Attempt, now: number): void {
    executor.lastUsed = now;
    const wasQueued = executor.queued.delete(attempt);
    if (wasQueued) return;
    executor.running.delete(attempt);
    const [next] = executor.queued;
    if (next) {
      executor.queued.delete(next);
      this.start(executor, next, now);
    } else if (!executor.leaving) {
      this.free.add(executor);
    }
  }

  private start(executor: ExecutorSlots, attempt: Attempt, now: number): void {
    executor.running.add(attempt);
    this.publishStart(attempt, now);
  }

  private publishStart(attempt: Attempt, now: number, ago = 0): void {
    attempt.startedAt = now - ago;
    this.emit({ type: 'publish', event: { type: 'taskStarted', task: attempt.info }, ago });
  }

  private kill({ info: { executorId, taskId } }: Attempt): void {
    this.emit({ type: 'kill', executorId, taskId });
  }

  private closeIfIdle(manager: TaskSetManager): void {
    if (manager.running === 0) this.emit({ type: 'closeStage', taskSetId: manager.data.plan.taskSetId });
  }
}
