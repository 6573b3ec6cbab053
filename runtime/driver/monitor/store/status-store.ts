import type { ErrorReport } from '../../../shared/errors.js';
import type { Settings } from '../../../shared/settings/settings.js';
import type { Ending, Environment, EventOf, SparkEvent, StageInfo } from '../../events/events.js';
import { Recomputation } from '../findings/recomputation.js';
import { findingsOfStage } from '../findings/stage-findings.js';
import type { Finding } from '../findings/finding.js';
import { failedActionOf, outcomeOf, type FailedAction, type Outcome } from '../records/ending.js';
import type { ErrorText } from '../records/error-text.js';
import { ExecutorRecord } from '../records/executor.js';
import { JobRecord, statusAtEnd, type JobStatus } from '../records/job.js';
import { stageEndOf, StageRecord, type StageEnd, type TaskRecord } from '../records/stage.js';
import { StorageStatus } from '../records/storage.js';
import { peakOf, Totals } from '../records/totals.js';
import { QueryStore } from './query-store.js';

export type Retention = Pick<Settings, Extract<keyof Settings, `spark.ui.retained${string}`>>;

/** Forgetting tasks walks the stages, so it is done for many at a time. */
const SHARE_OF_TASKS_KEPT = 0.9;
const MAX_FAILED_ACTIONS = 3;

/** Adds an item to a queue. If that leaves the queue too long, it removes and returns the oldest item. */
function addAndEvictOldest<T>(queue: Set<T>, item: T, limit: number): T | undefined {
  queue.add(item);
  if (queue.size <= limit) return undefined;
  const [oldest] = queue;
  queue.delete(oldest);
  return oldest;
}

/** Holds what the events have said of one application, within the limits of retention. Every view reads only this. */
export class StatusStore {
  application: Omit<EventOf<'applicationStarted'>, 'type'> = {
    applicationId: '',
    appName: '',
    attempt: 1,
    master: '',
    time: 0,
  };
  environment: Environment = { user: '', runtime: [], settings: [] };
  outcome: Outcome = 'RUNNING';
  ending?: Ending;
  ended?: number;
  lastEvent = 0;
  readonly jobs = new Map<number, JobRecord>();
  /** Holds the last few errors that actions threw and that no job shows. */
  readonly failedActions = new Set<FailedAction>();
  readonly activeStages = new Set<StageRecord>();
  readonly executors = new Map<string, ExecutorRecord>();
  readonly queries: QueryStore;
  readonly storage = new StorageStatus();
  readonly recomputation = new Recomputation(this.storage);
  /** These count what has been forgotten too. */
  readonly totals = new Totals();
  readonly jobCounts = { RUNNING: 0, SUCCEEDED: 0, FAILED: 0, CANCELLED: 0, LOST: 0 };
  readonly stageCounts = { COMPLETE: 0, FAILED: 0, CANCELLED: 0, LOST: 0, SKIPPED: 0 };
  executorsRemoved = 0;
  cores = 0;

  private readonly attempts = new Map<number, StageRecord[]>();
  private readonly runningTasks = new Map<number, { task: TaskRecord; stage: StageRecord }>();
  private readonly finishedJobs = new Set<JobRecord>();
  private readonly finishedStages = new Set<StageRecord>();
  private readonly removedExecutors = new Set<ExecutorRecord>();
  /** A stage's findings are kept when it ends, since its tasks may be forgotten later. */
  private readonly finalFindings = new WeakMap<StageRecord, Finding[]>();
  private numTasks = 0;

  /** A store that is not `live` is replayed from a log, and its clock stands at the last event. */
  constructor(
    private readonly retention: Retention,
    readonly live: boolean,
  ) {
    this.queries = new QueryStore(retention['spark.ui.retainedJobs']);
  }

  get now(): number {
    return this.live && this.ended === undefined ? Math.max(Date.now(), this.lastEvent) : this.lastEvent;
  }

  get stages(): StageRecord[] {
    return [...this.attempts.values()].flat();
  }

  attemptsOf(stageId: number): StageRecord[] {
    return this.attempts.get(stageId) ?? [];
  }

  stage(stageId: number, attempt: number): StageRecord | undefined {
    return this.attempts.get(stageId)?.find((stage) => stage.attempt === attempt);
  }

  findingsOf(stages: StageRecord[]): Finding[] {
    const ids = new Set(stages.map(({ id }) => id));
    const ofStage = (stage: StageRecord) =>
      stage.status === 'ACTIVE' ? this.findingsAt(stage, this.now) : (this.finalFindings.get(stage) ?? []);
    return [...stages.flatMap(ofStage), ...this.recomputation.findings.filter(({ stageId }) => ids.has(stageId))];
  }

  apply(event: SparkEvent): void {
    if (event.type === 'taskOutput') return;
    this.lastEvent = event.time;
    switch (event.type) {
      case 'taskStarted':
        return this.taskStarted(event);
      case 'taskEnded':
        return this.taskEnded(event);
      case 'accumulated':
        return this.accumulated(event);
      case 'stageSubmitted':
        return this.stageSubmitted(event);
      case 'stageProfiled':
        return this.stage(event.stageId, event.attempt)?.profiled(event);
      case 'stageEnded':
        return this.endStage(this.stage(event.stageId, event.attempt), stageEndOf(event), event.failure);
      case 'jobStarted':
        return this.jobStarted(event);
      case 'jobEnded':
        return this.endJob(this.jobs.get(event.jobId), statusAtEnd(event), event.error);
      case 'actionFailed':
        return this.actionFailed(failedActionOf(event));
      case 'queryStarted':
      case 'queryDescribed':
      case 'fragmentPlanned':
      case 'queryEnded':
        return this.queries.apply(event);
      case 'blockUpdated':
        return this.storage.update(event);
      case 'unpersisted':
        return this.storage.removeRdd(event.rddId);
      case 'rddRenamed':
        return this.rddRenamed(event);
      case 'executorAdded':
        this.cores += event.cores;
        this.executors.set(event.executorId, new ExecutorRecord(event));
        return;
      case 'executorRemoved':
      case 'executorExcluded':
      case 'executorMetrics':
        return this.executorChanged(event);
      case 'environmentDescribed':
        this.environment = event.environment;
        return;
      case 'applicationStarted':
        this.application = event;
        return;
      case 'applicationEnded':
        this.ended = event.time;
        this.ending = event.ending;
        this.outcome = outcomeOf(event);
        return this.endWork('CANCELLED');
    }
  }

  /** Ends an application whose log has no end, and whose driver is gone. */
  driverVanished(outcome: Outcome): void {
    if (this.outcome !== 'RUNNING') return;
    this.outcome = outcome;
    this.endWork('LOST');
  }

  /** Nothing runs once the driver has ended, although no event says so of each task, stage and job. */
  private endWork(status: 'CANCELLED' | 'LOST'): void {
    const time = this.lastEvent;
    for (const { task } of this.runningTasks.values()) {
      this.taskEnded({ type: 'taskEnded', task: task.info, end: 'killed', metrics: {}, time });
    }
    for (const stage of this.activeStages) this.endStage(stage, status);
    for (const job of this.jobs.values()) this.endJob(job, status);
    this.queries.endAll(status, time);
  }

  /** An error is reported by each action that it passes through, and may gain words on the way. The last one stays. */
  private actionFailed(failed: FailedAction): void {
    const isRepeated = ({ error }: { error?: ErrorText }) => error && failed.error.summary.includes(error.summary);
    if ([...this.jobs.values()].some((job) => job.status === 'FAILED' && isRepeated(job))) return;
    for (const earlier of this.failedActions) {
      if (isRepeated(earlier)) this.failedActions.delete(earlier);
    }
    addAndEvictOldest(this.failedActions, failed, MAX_FAILED_ACTIONS);
  }

  private rddRenamed({ rddId, name }: EventOf<'rddRenamed'>): void {
    this.storage.rename(rddId, name);
    for (const { rdds } of this.stages) {
      const index = rdds.findIndex(({ id }) => id === rddId);
      if (index >= 0) rdds[index] = { ...rdds[index], name };
    }
  }

  private findingsAt(stage: StageRecord, now: number): Finding[] {
    return findingsOfStage(stage, this, now);
  }

  private jobStarted(event: EventOf<'jobStarted'>): void {
    const job = new JobRecord(event);
    this.jobs.set(job.id, job);
    this.jobCounts.RUNNING++;
    for (const info of event.stages) {
      const known = this.attemptsOf(info.stageId).at(-1);
      job.addStage(known ?? this.addStage(info, 0));
    }
    this.queries.jobStarted(job, event);
  }

  private endJob(job: JobRecord | undefined, status: JobStatus, error?: ErrorReport): void {
    if (job?.status !== 'RUNNING') return;
    job.end(status, this.lastEvent, error);
    this.jobCounts.RUNNING--;
    this.jobCounts[status]++;
    this.queries.jobEnded(job);
    for (const stage of [...job.skipped]) {
      if (stage.status !== 'PENDING' || [...stage.jobs].some(({ status }) => status === 'RUNNING')) continue;
      stage.status = 'SKIPPED';
      this.stageFinished(stage, 'SKIPPED');
    }
    const forgotten = addAndEvictOldest(this.finishedJobs, job, this.retention['spark.ui.retainedJobs']);
    if (!forgotten) return;
    this.jobs.delete(forgotten.id);
    for (const stage of forgotten.stages) stage.jobs.delete(forgotten);
  }

  private addStage(info: StageInfo, attempt: number): StageRecord {
    const stage = new StageRecord(info, attempt);
    this.attempts.set(stage.id, [...this.attemptsOf(stage.id), stage]);
    return stage;
  }

  private stageSubmitted(event: EventOf<'stageSubmitted'>): void {
    const stage = this.stage(event.stage.stageId, event.attempt) ?? this.addStage(event.stage, event.attempt);
    stage.submit(event, this.cores);
    this.finishedStages.delete(stage);
    this.activeStages.add(stage);
    for (const jobId of event.jobIds) this.jobs.get(jobId)?.addStage(stage);
    for (const rdd of event.stage.rdds) if (rdd.storageLevel !== 'NONE') this.storage.describe(rdd);
    this.recomputation.stageSubmitted(stage);
  }

  private endStage(stage: StageRecord | undefined, status: StageEnd, failure?: string): void {
    if (!stage || !this.activeStages.has(stage)) return;
    this.activeStages.delete(stage);
    stage.end(status, this.lastEvent, failure);
    this.finalFindings.set(stage, this.findingsAt(stage, this.lastEvent));
    this.recomputation.stageEnded(stage);
    this.stageFinished(stage, status);
  }

  private stageFinished(stage: StageRecord, status: keyof StatusStore['stageCounts']): void {
    this.stageCounts[status]++;
    const forgotten = addAndEvictOldest(this.finishedStages, stage, this.retention['spark.ui.retainedStages']);
    if (!forgotten) return;
    const others = this.attemptsOf(forgotten.id).filter((attempt) => attempt !== forgotten);
    if (others.length > 0) this.attempts.set(forgotten.id, others);
    else this.attempts.delete(forgotten.id);
    for (const job of forgotten.jobs) job.forgetStage(forgotten);
    this.numTasks -= forgotten.tasks.size;
  }

  private taskStarted(event: EventOf<'taskStarted'>): void {
    const { taskId, stageId, stageAttempt, executorId } = event.task;
    const stage = this.stage(stageId, stageAttempt);
    if (!stage) return;
    stage.cores = Math.max(stage.cores, this.cores);
    const task = stage.taskStarted(event);
    this.runningTasks.set(taskId, { task, stage });
    this.totals.running++;
    const executor = this.executors.get(executorId);
    if (executor) executor.totals.running++;
    this.numTasks++;
  }

  private taskEnded(event: EventOf<'taskEnded'>): void {
    const { taskId, executorId } = event.task;
    const running = this.runningTasks.get(taskId);
    if (!running) return;
    const { task, stage } = running;
    this.runningTasks.delete(taskId);
    stage.taskEnded(task, event);
    this.totals.taskEnded(event.end, task.duration!, task.metrics);
    this.executors.get(executorId)?.totals.taskEnded(event.end, task.duration!, task.metrics);
    if (this.numTasks - this.runningTasks.size > this.retention['spark.ui.retainedTasks']) this.forgetTasks();
  }

  /**
   * Forgets the oldest tasks first, but keeps each stage's failed tasks and its slowest one until no others are left.
   */
  private forgetTasks(): void {
    const kept = Math.ceil(this.retention['spark.ui.retainedTasks'] * SHARE_OF_TASKS_KEPT) + this.runningTasks.size;
    for (const keepsNotable of [true, false]) {
      for (const stage of [...this.finishedStages, ...this.activeStages]) {
        for (const [taskId, task] of stage.tasks) {
          if (this.numTasks <= kept) return;
          if (task.status === 'RUNNING' || (keepsNotable && (task.error || task === stage.slowest))) continue;
          stage.tasks.delete(taskId);
          this.numTasks--;
        }
      }
    }
  }

  private accumulated(event: EventOf<'accumulated'>): void {
    const attempts = this.attemptsOf(event.stageId);
    const stage = attempts.find(({ tasks }) => tasks.has(event.taskId)) ?? attempts.at(-1);
    stage?.accumulators.set(event.accumulatorId, event);
    const task = stage?.tasks.get(event.taskId);
    if (!task) return;
    task.accumulated ??= [];
    task.accumulated.push(event);
  }

  private executorChanged(event: EventOf<'executorRemoved' | 'executorExcluded' | 'executorMetrics'>): void {
    const executor = this.executors.get(event.executorId);
    if (!executor || executor.removed) return;
    if (event.type === 'executorExcluded') {
      executor.excludedBecause = event.reason;
      return;
    }
    if (event.type === 'executorRemoved') return this.executorRemoved(executor, event);
    executor.memory = event.metrics;
    executor.peakMemory = peakOf(executor.peakMemory, event.metrics);
    for (const stage of this.activeStages) {
      const onExecutor = stage.byExecutor.get(executor.id);
      if (onExecutor) onExecutor.peakMemory = peakOf(onExecutor.peakMemory, event.metrics);
    }
  }

  private executorRemoved(executor: ExecutorRecord, { time, reason }: EventOf<'executorRemoved'>): void {
    executor.removed = { time, reason };
    this.cores -= executor.cores;
    this.executorsRemoved++;
    this.storage.removeExecutor(executor.id);
    const forgotten = addAndEvictOldest(
      this.removedExecutors,
      executor,
      this.retention['spark.ui.retainedDeadExecutors'],
    );
    if (forgotten && this.executors.get(forgotten.id) === forgotten) this.executors.delete(forgotten.id);
  }
}
