import { formatSite } from '../../shared/closure/call-site.js';
import type { Logger } from '../../shared/log/logger.js';
import type { EventOf, SparkEvent, TaskInfo } from '../events/events.js';

const MAX_WARNINGS_PER_STAGE = 3;
const MAX_MESSAGE_LENGTH = 500;

function tagsOf({ executorId, stageId, taskId }: TaskInfo) {
  return { executor: executorId, stage: stageId, task: taskId };
}

/** Writes events to the log: all of them at the debug level, and otherwise only failures that are retried. */
export class LogListener {
  /**
   * Maps a stage's id to its latest failure. One that ends the job is never logged, since the program gets the error.
   */
  private readonly failures = new Map<number, { unlogged?: EventOf<'taskEnded'>; warnings: number }>();

  constructor(private readonly log: Logger) {}

  apply(event: SparkEvent): void {
    if (this.log.writes('debug')) this.debug(event);
    if (event.type === 'taskEnded' && event.end === 'error') this.taskFailed(event);
    else if (event.type === 'taskStarted' && event.task.attempt > 0) this.taskRetried(event.task);
    else if (event.type === 'stageEnded') this.failures.delete(event.stageId);
  }

  private taskFailed(event: EventOf<'taskEnded'>): void {
    const { warnings = 0 } = this.failures.get(event.task.stageId) ?? {};
    this.failures.set(event.task.stageId, { unlogged: event.task.attempt === 0 ? event : undefined, warnings });
  }

  private taskRetried({ stageId }: TaskInfo): void {
    const failures = this.failures.get(stageId);
    if (!failures?.unlogged || failures.warnings === MAX_WARNINGS_PER_STAGE) return;
    const { task, error } = failures.unlogged;
    // Some messages, such as zod's, say nothing on their first line.
    const cause = `${error?.name}: ${error?.message}`.replace(/\s+/g, ' ').slice(0, MAX_MESSAGE_LENGTH);
    this.log.warn(`Partition ${task.partition} failed, and is being retried: ${cause}`, tagsOf(task));
    failures.unlogged = undefined;
    failures.warnings++;
  }

  private debug(event: SparkEvent): void {
    const { log } = this;
    switch (event.type) {
      case 'jobStarted':
        return log.debug(`Job started: ${event.action} at ${formatSite(event.site)}.`, { job: event.jobId });
      case 'jobEnded':
        return log.debug(event.error ? `Job ended: ${event.error.message}` : 'Job succeeded.', { job: event.jobId });
      case 'stageSubmitted':
        return log.debug(`Stage submitted, with ${event.numTasks} tasks.`, { stage: event.stage.stageId });
      case 'stageEnded':
        return log.debug(event.failure ? `Stage ended: ${event.failure}` : 'Stage done.', { stage: event.stageId });
      case 'taskStarted':
        return log.debug(`Task started for partition ${event.task.partition}.`, tagsOf(event.task));
      case 'taskEnded':
        return log.debug(`Task ended: ${event.error?.message ?? event.end}`, tagsOf(event.task));
      case 'executorAdded':
        return log.debug(`Executor added, with ${event.cores} cores.`, { executor: event.executorId });
    }
  }
}
