import type { TaskEnd, TaskInfo } from '../monitor/events.js';
import type { TaskMetrics, TaskOutcome } from '../plan/stage.js';
import type { Registration } from '../rpc/messages.js';
import type { Settings } from '../settings/settings.js';
import type { Emit } from './protocol.js';
import { TaskSetManager, type TaskSet } from './task-set-manager.js';

interface ExecutorSlots {
  executorId: string;
  free: number;
  leaving: boolean;
}

/** Matches the tasks of TaskSets to executors' slots. */
export class TaskScheduler {
  private readonly executors = new Map<string, ExecutorSlots>();
  private readonly managers = new Set<TaskSetManager>();
  private readonly running = new Map<number, { info: TaskInfo; manager: TaskSetManager }>();
  private nextTaskId = 0;

  constructor(
    private readonly settings: Settings,
    private readonly emit: Emit,
  ) {}

  submit(set: TaskSet): TaskSetManager {
    const manager = new TaskSetManager(set, this.settings['spark.task.maxFailures']);
    this.managers.add(manager);
    return manager;
  }

  cancel(manager: TaskSetManager): void {
    manager.cancelled = true;
    for (const [taskId, task] of this.running) {
      if (task.manager === manager) this.emit({ type: 'kill', executorId: task.info.executorId, taskId });
    }
    this.closeIfOver(manager);
  }

  addExecutor({ executorId, cores }: Registration): void {
    this.executors.set(executorId, { executorId, free: cores, leaving: false });
  }

  retireExecutor(executorId: string): void {
    const executor = this.executors.get(executorId);
    if (executor) executor.leaving = true;
  }

  removeExecutor(executorId: string, reason: string): void {
    const executor = this.executors.get(executorId);
    if (!executor) return;
    this.executors.delete(executorId);
    const error = {
      name: 'BrazierError',
      code: 'EXECUTOR_LOST',
      message: `Executor ${executorId} was lost: ${reason}`,
    };
    const outcome: TaskOutcome = executor.leaving ? { kind: 'killed' } : { kind: 'error', error };
    for (const [taskId, { info }] of [...this.running]) {
      if (info.executorId === executorId) this.taskEnded(taskId, outcome, {}, 'executorLost');
    }
  }

  taskEnded(taskId: number, outcome: TaskOutcome, metrics: TaskMetrics, end: TaskEnd = outcome.kind): void {
    const task = this.running.get(taskId);
    if (!task) return;
    const { info, manager } = task;
    this.running.delete(taskId);
    manager.running--;
    const executor = this.executors.get(info.executorId);
    if (executor) executor.free++;
    const error = outcome.kind === 'error' ? outcome.error : undefined;
    this.emit({ type: 'publish', event: { type: 'taskEnded', task: info, end, error, metrics } });
    manager.taskEnded(info.partition, taskId, outcome);
    this.closeIfOver(manager);
  }

  /** Deals one task to each executor in turn, so that a small stage spreads out. */
  fillSlots(): void {
    for (let launched = true; launched;) {
      launched = false;
      for (const executor of this.executors.values()) {
        if (executor.free > 0 && !executor.leaving && this.launchOn(executor)) launched = true;
      }
    }
  }

  private launchOn(executor: ExecutorSlots): boolean {
    const { executorId } = executor;
    for (const manager of this.managers) {
      const task = manager.nextTask(this.nextTaskId);
      if (!task) continue;
      const { taskId, partition, attempt } = task;
      const { stageId, attempt: stageAttempt } = manager.data.plan;
      const info: TaskInfo = {
        taskId,
        stageId,
        stageAttempt,
        partition,
        attempt,
        executorId,
        speculative: false,
        locality: 'ANY',
      };
      this.nextTaskId++;
      executor.free--;
      manager.running++;
      this.running.set(taskId, { info, manager });
      this.emit({ type: 'launch', executorId, task, stage: manager.data });
      this.emit({ type: 'publish', event: { type: 'taskStarted', task: info } });
      return true;
    }
    return false;
  }

  private closeIfOver(manager: TaskSetManager): void {
    if (!manager.cancelled || manager.running > 0 || !this.managers.delete(manager)) return;
    this.emit({ type: 'closeStage', taskSetId: manager.data.plan.taskSetId });
  }
}
