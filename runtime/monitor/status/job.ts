import { formatSite, type CallSite } from '../../closure/call-site.js';
import type { EventOf } from '../events.js';
import { summaryOf, traceOf, type StageRecord } from './stage.js';

/** With the names of Spark's REST API. */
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

export type JobProgress = typeof NO_PROGRESS;

export class JobRecord {
  readonly id: number;
  readonly action: string;
  readonly site: CallSite;
  readonly submitted: number;
  readonly description?: string;
  readonly group?: string;
  readonly tags: string[];
  readonly stageIds = new Set<number>();
  /** The attempts that are remembered. */
  readonly stages = new Set<StageRecord>();
  /** Those of them that this job did not need to run. */
  readonly skipped = new Set<StageRecord>();
  status: 'RUNNING' | 'SUCCEEDED' | 'FAILED' = 'RUNNING';
  ended?: number;
  error?: { summary: string; trace: string };
  private readonly ofForgottenStages = { ...NO_PROGRESS };

  constructor({ jobId, action, site, time, properties }: EventOf<'jobStarted'>) {
    this.id = jobId;
    this.action = action;
    this.site = site;
    this.submitted = time;
    this.description = properties['spark.job.description'];
    this.group = properties['spark.jobGroup.id'];
    this.tags = properties['spark.job.tags']?.split(',').filter(Boolean) ?? [];
  }

  get name(): string {
    return `${this.action} at ${formatSite(this.site)}`;
  }

  get progress(): JobProgress {
    const progress = { ...this.ofForgottenStages };
    for (const stage of this.stages) this.addShare(progress, stage);
    return progress;
  }

  addStage(stage: StageRecord): void {
    this.stageIds.add(stage.id);
    this.stages.add(stage);
    stage.jobs.add(this);
    if (stage.status === 'COMPLETE' || stage.status === 'SKIPPED') this.skipped.add(stage);
    else this.skipped.delete(stage);
  }

  forgetStage(stage: StageRecord): void {
    this.addShare(this.ofForgottenStages, stage);
    this.stages.delete(stage);
    this.skipped.delete(stage);
  }

  end({ time, error }: EventOf<'jobEnded'>): void {
    this.status = error ? 'FAILED' : 'SUCCEEDED';
    this.ended = time;
    this.error = error && { summary: summaryOf(error), trace: traceOf(error) };
    for (const stage of this.stages) if (stage.status === 'PENDING') this.skipped.add(stage);
  }

  private addShare(progress: JobProgress, stage: StageRecord): void {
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
