import { formatSite, type CallSite } from '../../../shared/closure/call-site.js';
import type { ErrorReport } from '../../../shared/errors.js';
import type { EventOf, TaskInfo } from '../../events/events.js';
import { batchOf, nameOfBatch } from './batch.js';
import { errorTextOf, type ErrorText } from './error-text.js';
import type { StageRecord } from './stage.js';

/** The fields have the names that Spark's REST API gives them. */
const NO_PROGRESS = {
  numTasks: 0,
  numActiveTasks: 0,
  numCompletedTasks: 0,
  numSkippedTasks: 0,
  numFailedTasks: 0,
  numKilledTasks: 0,
  numCompletedIndices: 0,
  numActiveStages: 0,
  numCompletedStages: 0,
  numSkippedStages: 0,
  numFailedStages: 0,
};

type JobProgress = typeof NO_PROGRESS;

/** A job is LOST if its driver vanished while it ran. */
export type JobStatus = 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'CANCELLED' | 'LOST';

/** The logs of release 0.1.0 show a cancellation only by its error's code. */
const CANCELLATION_CODES = new Set<string | undefined>(['JOB_CANCELLED', 'CONTEXT_STOPPED']);

export function statusAtEnd({ error, cancelled }: EventOf<'jobEnded' | 'queryEnded'>): JobStatus {
  if (!error) return 'SUCCEEDED';
  return cancelled || CANCELLATION_CODES.has(error.code) ? 'CANCELLED' : 'FAILED';
}

export class JobRecord {
  readonly id: number;
  readonly action: string;
  readonly site: CallSite;
  readonly submitted: number;
  readonly description?: string;
  readonly group?: string;
  readonly tags: string[];
  readonly stageIds = new Set<number>();
  /** Holds the stage attempts that the store still remembers. */
  readonly stages = new Set<StageRecord>();
  /** Holds the stage attempts that this job did not need to run. */
  readonly skipped = new Set<StageRecord>();
  status: JobStatus = 'RUNNING';
  ended?: number;
  /** This says why the job failed or was cancelled. */
  error?: ErrorText;
  private readonly progressOfForgottenStages = { ...NO_PROGRESS };

  constructor({ jobId, action, site, time, properties }: EventOf<'jobStarted'>) {
    this.id = jobId;
    this.action = action;
    this.site = site;
    this.submitted = time;
    const batch = batchOf(properties);
    this.description = properties['spark.job.description']?.trim() || (batch && nameOfBatch(batch));
    this.group = properties['spark.jobGroup.id'];
    this.tags = properties['spark.job.tags']?.split(',').filter(Boolean) ?? [];
  }

  get name(): string {
    return `${this.action} at ${formatSite(this.site)}`;
  }

  get progress(): JobProgress {
    const progress = { ...this.progressOfForgottenStages };
    for (const stage of this.stages) this.addProgressOf(progress, stage);
    return progress;
  }

  /** Gives the task whose error ended the job, if one did. */
  get fatalTask(): TaskInfo | undefined {
    if (this.status !== 'FAILED') return undefined;
    return [...this.stages].findLast(({ fatalTask, ended }) => fatalTask && ended === this.ended)?.fatalTask;
  }

  addStage(stage: StageRecord): void {
    this.stageIds.add(stage.id);
    this.stages.add(stage);
    stage.jobs.add(this);
    if (stage.status === 'COMPLETE' || stage.status === 'SKIPPED') this.skipped.add(stage);
    else this.skipped.delete(stage);
  }

  forgetStage(stage: StageRecord): void {
    this.addProgressOf(this.progressOfForgottenStages, stage);
    this.stages.delete(stage);
    this.skipped.delete(stage);
  }

  end(status: JobStatus, time: number, error?: ErrorReport): void {
    this.status = status;
    this.ended = time;
    this.error = error && errorTextOf(error);
    for (const stage of this.stages) if (stage.status === 'PENDING') this.skipped.add(stage);
  }

  private addProgressOf(progress: JobProgress, stage: StageRecord): void {
    if (this.skipped.has(stage)) {
      progress.numTasks += stage.numTasks;
      progress.numSkippedTasks += stage.numTasks;
      progress.numSkippedStages++;
      return;
    }
    // The tasks that a failed attempt left undone are counted with the attempt that followed it.
    const retried =
      stage.status === 'FAILED' && [...this.stages].some((it) => it.id === stage.id && it.attempt > stage.attempt);
    progress.numTasks += retried ? stage.completed : stage.numTasks;
    progress.numActiveTasks += stage.totals.running;
    progress.numCompletedTasks += stage.totals.succeeded;
    progress.numFailedTasks += stage.totals.failed;
    progress.numKilledTasks += stage.totals.killed;
    progress.numCompletedIndices += stage.completed;
    if (stage.status === 'ACTIVE') progress.numActiveStages++;
    if (stage.status === 'COMPLETE') progress.numCompletedStages++;
    if (stage.status === 'FAILED') progress.numFailedStages++;
  }
}
