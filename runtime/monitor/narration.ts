import { formatSite } from '../closure/call-site.js';
import type { Logger } from '../log/logger.js';
import type { EventOf, SparkEvent, TaskInfo } from './events.js';

const MAX_WARNINGS_PER_STAGE = 3;
const MAX_MESSAGE_LENGTH = 500;

function tagsOf({ executorId, stageId, taskId }: TaskInfo) {
  return { executor: executorId, stage: stageId, task: taskId };
}

/** Tells the log what happens: all of it at the debug level, and otherwise only of failures that are retried. */
export class Narration {
  /** By stage id. A failure that ends its job is left out, since the program gets it as an error. */
  private readonly failures = new Map<number, { untold?: EventOf<'taskEnded'>; warnings: number }>();

  constructor(private readonly log: Logger) {}

  apply(event: SparkEvent): void {
    if (this.log.writes('debug')) this.debug(event);
    if (event.type === 'taskEnded' && event.end === 'error') this.taskFailed(event);
    else if (event.type === 'taskStarted' && event.task.attempt > 0) this.taskRetried(event.task);
    else if (event.type === 'stageEnded') this.failures.delete(event.stageId);
  }

  private taskFailed(event: EventOf<'taskEnded'>): void {
    const { warnings = 0 } = this.failures.get(event.task.stageId) ?? {};
    this.failures.set(event.task.stageId, { untold: event.task.attempt === 0 ? event : undefined, warnings });
  }

  private taskRetried({ stageId }: TaskInfo): void {
    const failures = this.failures.get(stageId);
    if (!failures?.untold || failures.warnings === MAX_WARNINGS_PER_STAGE) return;
    const { task, error } = failures.untold;
    const cause = `${error?.name}: ${error?.message}`.split('\n')[0].slice(0, MAX_MESSAGE_LENGTH);
    this.log.warn(`Partition ${task.partition} failed, and is being retried: ${cause}`, tagsOf(task));
    failures.untold = undefined;
    failures.warnings++;
  }

  private debug(event: SparkEvent): void {
    const { log } = this;
    switch (event.type) {
      case 'jobStarted':
        return log.debug(`Job started: ${event.action} at ${formatSite(event.site)}.`, { job: event.jobId });
      case 'jobEnded':
        return log.debug(event.error ? `Job failed: ${event.error.message}` : 'Job succeeded.', { job: event.jobId });
      case 'stageSubmitted':
        return log.debug(`Stage submitted, with ${event.numTasks} tasks.`, { stage: event.stage.stageId });
      case 'stageEnded':
        return log.debug(event.failure ? `Stage failed: ${event.failure}` : 'Stage done.', { stage: event.stageId });
      case 'taskStarted':
        return log.debug(`Task started for partition ${event.task.partition}.`, tagsOf(event.task));
      case 'taskEnded':
        return log.debug(`Task ended: ${event.error?.message ?? event.end}`, tagsOf(event.task));
      case 'executorAdded':
        return log.debug(`Executor added, with ${event.cores} cores.`, { executor: event.executorId });
    }
  }
}
