// Exclusion keeps tasks away from executors on which tasks have failed. It is ignored when it would leave a task no
// executor at all, and spark.task.maxFailures then limits the retries.
import type { Settings } from '../../shared/settings/settings.js';
import type { Emit } from './protocol.js';

/** Tracks the executors that accept tasks, and which of them the whole application avoids. */
export class ExecutorHealth {
  readonly usable = new Set<string>();
  /** Maps an executor to the times of its recent task failures. */
  private readonly failures = new Map<string, number[]>();
  private readonly excludedUntil = new Map<string, number>();

  constructor(
    private readonly settings: Settings,
    private readonly emit: Emit,
  ) {}

  isExcluded(executorId: string): boolean {
    return this.excludedUntil.has(executorId);
  }

  remove(executorId: string): void {
    this.usable.delete(executorId);
    this.failures.delete(executorId);
    this.excludedUntil.delete(executorId);
  }

  /**
   * Counts failed tasks against an executor. Only a stage that then succeeded calls it, since otherwise the program may
   * be at fault.
   */
  recordFailures(executorId: string, failedTasks: number, now: number): void {
    if (!this.usable.has(executorId) || this.isExcluded(executorId)) return;
    const timeout = this.settings['spark.excludeOnFailure.timeout'];
    const recent = (this.failures.get(executorId) ?? []).filter((time) => now - time < timeout);
    const times = recent.concat(new Array<number>(failedTasks).fill(now));
    this.failures.set(executorId, times);
    if (times.length < this.settings['spark.excludeOnFailure.application.maxFailedTasksPerExecutor']) return;
    this.excludedUntil.set(executorId, now + timeout);
    const reason = `${times.length} tasks failed on it, in stages that then succeeded`;
    this.emit({ type: 'publish', event: { type: 'executorExcluded', executorId, reason } });
  }

  expire(now: number): void {
    for (const [executorId, until] of this.excludedUntil) if (now >= until) this.excludedUntil.delete(executorId);
  }
}

/** Tracks the executors that one stage attempt, or one of its tasks, avoids. */
export class StageExclusion {
  /** Maps an executor, and then a partition, to the number of failures. */
  private readonly failures = new Map<string, Map<number, number>>();

  constructor(
    private readonly settings: Settings,
    private readonly health: ExecutorHealth,
  ) {}

  taskFailed(executorId: string, partition: number): void {
    if (!this.settings['spark.excludeOnFailure.enabled']) return;
    const counts = this.failures.get(executorId) ?? new Map<number, number>();
    counts.set(partition, (counts.get(partition) ?? 0) + 1);
    this.failures.set(executorId, counts);
  }

  stageSucceeded(now: number): void {
    for (const [executorId, counts] of this.failures) this.health.recordFailures(executorId, counts.size, now);
  }

  allowsExecutor(executorId: string): boolean {
    const { usable } = this.health;
    if (!usable.has(executorId)) return false;
    return !this.avoids(executorId) || [...usable].every((other) => this.avoids(other));
  }

  allowsTask(executorId: string, partition: number): boolean {
    if (!this.taskAvoids(executorId, partition)) return true;
    return [...this.health.usable].every((other) => this.taskAvoids(other, partition) || !this.allowsExecutor(other));
  }

  private avoids(executorId: string): boolean {
    const limit = this.settings['spark.excludeOnFailure.stage.maxFailedTasksPerExecutor'];
    return this.health.isExcluded(executorId) || (this.failures.get(executorId)?.size ?? 0) >= limit;
  }

  private taskAvoids(executorId: string, partition: number): boolean {
    const limit = this.settings['spark.excludeOnFailure.task.maxTaskAttemptsPerExecutor'];
    return (this.failures.get(executorId)?.get(partition) ?? 0) >= limit;
  }
}
