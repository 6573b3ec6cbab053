import type { Settings } from '../../settings/settings.js';
import type { Environment, EventOf, SparkEvent, StageInfo } from '../events.js';
import { Recomputation } from '../findings/recomputation.js';
import { findingsOfTasks } from '../findings/of-tasks.js';
import type { Finding } from '../findings/finding.js';
import { ExecutorRecord } from './executor.js';
import { JobRecord } from './job.js';
import { StageRecord, type TaskRecord } from './stage.js';
import { StorageStatus } from './storage.js';
import { peakOf, Totals } from './totals.js';

export type Retention = Pick<Settings, Extract<keyof Settings, `spark.ui.retained${string}`>>;

/** Forgetting tasks walks the stages, so it is done for many at a time. */
const SHARE_OF_TASKS_KEPT = 0.9;

/** Adds to a queue, and returns its oldest item if that leaves it too long. */
function overflowOf<T>(queue: Set<T>, item: T, limit: number): T | undefined {
  if (queue.add(item).size <= limit) return undefined;
  const [oldest] = queue;
  queue.delete(oldest);
  return oldest;
}

/** What the events have said of one application, within the limits of retention. Every view reads this alone. */
export class StatusStore {
  application = { applicationId: '', appName: '', attempt: 1, master: '', time: 0 };
  environment: Environment = { user: '', runtime: [], settings: [] };
  ended?: number;
  lastEvent = 0;
  readonly jobs = new Map<number, JobRecord>();
  readonly activeStages = new Set<StageRecord>();
  readonly executors = new Map<string, ExecutorRecord>();
  readonly storage = new StorageStatus();
  readonly recomputation = new Recomputation(this.storage);
  /** These count what has been forgotten too. */
  readonly totals = new Totals();
  readonly jobCounts = { RUNNING: 0, SUCCEEDED: 0, FAILED: 0 };
  readonly stageCounts = { COMPLETE: 0, FAILED: 0, SKIPPED: 0 };
  executorsRemoved = 0;
  cores = 0;

  private readonly attempts = new Map<number, StageRecord[]>();
  private readonly runningTasks = new Map<number, { task: TaskRecord; stage: StageRecord }>();
  private readonly finishedJobs = new Set<JobRecord>();
  private readonly finishedStages = new Set<StageRecord>();
  private readonly removedExecutors = new Set<ExecutorRecord>();
  private numTasks = 0;

  /** A store that is not `live` is replayed from a log, and its clock stands at the last event. */
  constructor(
    private readonly retention: Retention,
    readonly live: boolean,
  ) {}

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
    return [
      ...stages.flatMap((stage) => (stage.status === 'ACTIVE' ? findingsOfTasks(stage, this) : stage.findings)),
      ...this.recomputation.findings.filter(({ stageId }) => ids.has(stageId)),
    ];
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
      case 'stageEnded':
        return this.stageEnded(event);
      case 'jobStarted':
        return this.jobStarted(event);
      case 'jobEnded':
        return this.jobEnded(event);
      case 'blockUpdated':
        return this.storage.update(event);
      case 'unpersisted':
        return this.storage.removeRdd(event.rddId);
      case 'executorAdded':
        this.cores += event.cores;
        return void this.executors.set(event.executorId, new ExecutorRecord(event));
      case 'executorRemoved':
      case 'executorExcluded':
      case 'executorMetrics':
        return this.executorChanged(event);
      case 'environmentDescribed':
        return void (this.environment = event.environment);
      case 'applicationStarted':
        return void (this.application = event);
      case 'applicationEnded':
        return void (this.ended = event.time);
    }
  }

  private jobStarted(event: EventOf<'jobStarted'>): void {
    const job = new JobRecord(event);
    this.jobs.set(job.id, job);
    this.jobCounts.RUNNING++;
    for (const info of event.stages) {
      const known = this.attemptsOf(info.stageId).at(-1);
      job.addStage(known ?? this.addStage(info, 0));
    }
  }

  private jobEnded(event: EventOf<'jobEnded'>): void {
    const job = this.jobs.get(event.jobId);
    if (job?.status !== 'RUNNING') return;
    job.end(event);
    this.jobCounts.RUNNING--;
    this.jobCounts[job.status]++;
    for (const stage of [...job.skipped]) {
      if (stage.status !== 'PENDING' || [...stage.jobs].some(({ status }) => status === 'RUNNING')) continue;
      stage.status = 'SKIPPED';
      this.stageFinished(stage, 'SKIPPED');
    }
    const forgotten = overflowOf(this.finishedJobs, job, this.retention['spark.ui.retainedJobs']);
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

  private stageEnded(event: EventOf<'stageEnded'>): void {
    const stage = this.stage(event.stageId, event.attempt);
    if (!stage || !this.activeStages.delete(stage)) return;
    stage.end(event);
    stage.findings = findingsOfTasks(stage, this, event.time);
    this.recomputation.stageEnded(stage);
    this.stageFinished(stage, event.failure === undefined ? 'COMPLETE' : 'FAILED');
  }

  private stageFinished(stage: StageRecord, status: keyof StatusStore['stageCounts']): void {
    this.stageCounts[status]++;
    const forgotten = overflowOf(this.finishedStages, stage, this.retention['spark.ui.retainedStages']);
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
    this.runningTasks.set(taskId, { task: stage.taskStarted(event), stage });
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

  /** The oldest go first, but a stage's failed tasks and its slowest one outlast all ordinary ones. */
  private forgetTasks(): void {
    const kept = Math.ceil(this.retention['spark.ui.retainedTasks'] * SHARE_OF_TASKS_KEPT) + this.runningTasks.size;
    for (const sparing of [true, false]) {
      for (const stage of [...this.finishedStages, ...this.activeStages]) {
        for (const [taskId, task] of stage.tasks) {
          if (this.numTasks <= kept) return;
          if (task.status === 'RUNNING' || (sparing && (task.error || task === stage.slowest))) continue;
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
    if (task) (task.accumulated ??= []).push(event);
  }

  private executorChanged(event: EventOf<'executorRemoved' | 'executorExcluded' | 'executorMetrics'>): void {
    const executor = this.executors.get(event.executorId);
    if (!executor || executor.removed) return;
    if (event.type === 'executorExcluded') return void (executor.excludedBecause = event.reason);
    if (event.type === 'executorRemoved') return this.executorRemoved(executor, event);
    executor.memory = event.metrics;
    executor.peakMemory = peakOf(executor.peakMemory, event.metrics);
    for (const stage of this.activeStages) {
      const share = stage.byExecutor.get(executor.id);
      if (share) share.peakMemory = peakOf(share.peakMemory, event.metrics);
    }
  }

  private executorRemoved(executor: ExecutorRecord, { time, reason }: EventOf<'executorRemoved'>): void {
    executor.removed = { time, reason };
    this.cores -= executor.cores;
    this.executorsRemoved++;
    this.storage.removeExecutor(executor.id);
    const forgotten = overflowOf(this.removedExecutors, executor, this.retention['spark.ui.retainedDeadExecutors']);
    if (forgotten && this.executors.get(forgotten.id) === forgotten) this.executors.delete(forgotten.id);
  }
}
