import { formatSite, type CallSite } from '../../../shared/closure/call-site.js';
import type { ErrorReport } from '../../../shared/errors.js';
import type { TaskMetrics } from '../../../shared/plan/stage.js';
import { CallTree } from '../../../shared/profiles/call-tree.js';
import type { EventOf, RddInfo, StageInfo, TaskEnd, TaskInfo } from '../../events/events.js';
import { summaryOf, traceOf, truncate } from './error-text.js';
import type { JobRecord } from './job.js';
import { ShuffleSkew } from './shuffle-skew.js';
import { NO_MEMORY, Totals } from './totals.js';

/** A lineage may be thousands deep, and every stage would repeat it. */
const MAX_RDDS = 100;
const MAX_ERRORS = 10;

/** A stage is LOST if its driver vanished while it ran. */
export type StageEnd = 'COMPLETE' | 'FAILED' | 'CANCELLED' | 'LOST';
type StageStatus = 'PENDING' | 'ACTIVE' | 'SKIPPED' | StageEnd;
type TaskStatus = 'RUNNING' | 'SUCCESS' | 'FAILED' | 'KILLED';

export interface TaskRecord {
  readonly info: TaskInfo;
  readonly launched: number;
  status: TaskStatus;
  /** This is set once the task has ended. */
  duration?: number;
  metrics: TaskMetrics;
  error?: StageError;
  accumulated?: EventOf<'accumulated'>[];
}

/** Holds one error, and counts the task attempts that ended with it. */
export interface StageError {
  summary: string;
  trace: string;
  count: number;
  partitions: Set<number>;
  first: TaskInfo;
}

const NO_METRICS: TaskMetrics = {};
const STATUS_BY_END: Partial<Record<TaskEnd, TaskStatus>> = { success: 'SUCCESS', killed: 'KILLED' };
const SUMMARY_BY_END: Partial<Record<TaskEnd, string>> = {
  fetchFailed: 'Its shuffle input could not be fetched.',
  executorLost: 'Its executor was lost.',
};

export function stageEndOf({ failure, cancelled }: EventOf<'stageEnded'>): StageEnd {
  if (failure === undefined) return 'COMPLETE';
  return cancelled ? 'CANCELLED' : 'FAILED';
}

export function durationOf(task: TaskRecord, now: number): number {
  return task.duration ?? now - task.launched;
}

/** Returns the time that an ended task spent outside its slot: in transit, or waiting for the slot to start. */
export function schedulerDelayOf({ duration = 0, metrics: { runTime, deserializeTime = 0 } }: TaskRecord): number {
  return runTime === undefined ? 0 : Math.max(0, duration - runTime - deserializeTime);
}

/** Records one attempt of a stage. */
export class StageRecord {
  readonly id: number;
  readonly operator: string;
  readonly site: CallSite;
  readonly parentIds: number[];
  /** Holds the stage's last RDDs, with the very last one first. */
  readonly rdds: RddInfo[];
  readonly numRdds: number;
  readonly jobs = new Set<JobRecord>();
  readonly totals = new Totals();
  readonly byExecutor = new Map<string, { totals: Totals; peakMemory: typeof NO_MEMORY }>();
  readonly tasks = new Map<number, TaskRecord>();
  readonly errors: StageError[] = [];
  readonly accumulators = new Map<number, { name: string; value: string }>();
  shuffleSkew?: ShuffleSkew;
  status: StageStatus = 'PENDING';
  numTasks: number;
  /** Counts the finished partitions. A speculated partition may have two successful tasks. */
  completed = 0;
  /** This is the most cores that the application had while the stage ran. */
  cores = 0;
  /** A query that runs as one task gives that task several threads. */
  threadsPerTask = 1;
  pool = 'default';
  submitted?: number;
  firstLaunched?: number;
  ended?: number;
  failure?: string;
  slowest?: TaskRecord;
  profile?: CallTree;
  /** This task's error ended the stage. */
  fatalTask?: TaskInfo;

  private lastFailure?: { task: TaskInfo; message: string };
  private donePartitions?: Set<number>;

  constructor(
    info: StageInfo,
    readonly attempt: number,
  ) {
    this.id = info.stageId;
    this.operator = info.operator;
    this.site = info.site;
    this.parentIds = info.parentIds;
    this.rdds = info.rdds.slice(0, MAX_RDDS);
    this.numRdds = info.rdds.length;
    this.numTasks = info.numPartitions;
  }

  get name(): string {
    return `${this.operator} at ${formatSite(this.site)}`;
  }

  get succeededTasks(): TaskRecord[] {
    return [...this.tasks.values()].filter(({ status }) => status === 'SUCCESS');
  }

  submit({ time, numTasks, pool }: EventOf<'stageSubmitted'>, cores: number): void {
    this.status = 'ACTIVE';
    this.submitted = time;
    this.numTasks = numTasks;
    this.pool = pool ?? this.pool;
    this.cores = cores;
    this.donePartitions = new Set();
  }

  end(status: StageEnd, time: number, failure?: string): void {
    const { lastFailure } = this;
    if (status === 'FAILED' && lastFailure && failure?.endsWith(lastFailure.message)) this.fatalTask = lastFailure.task;
    this.lastFailure = undefined;
    this.status = status;
    this.ended = time;
    this.failure = failure && truncate(failure);
    this.donePartitions = undefined;
  }

  taskStarted({ task: info, time }: EventOf<'taskStarted'>): TaskRecord {
    const task: TaskRecord = { info, launched: time, status: 'RUNNING', duration: undefined, metrics: NO_METRICS };
    this.tasks.set(info.taskId, task);
    this.firstLaunched ??= time;
    this.totals.running++;
    this.onExecutor(info.executorId).totals.running++;
    return task;
  }

  taskEnded(task: TaskRecord, { end, error, metrics, time }: EventOf<'taskEnded'>): void {
    const duration = time - task.launched;
    task.duration = duration;
    task.status = STATUS_BY_END[end] ?? 'FAILED';
    task.metrics = metrics;
    if (metrics.largePartitions ?? metrics.heavyKeys) {
      const { largePartitions, heavyKeys, ...numericMetrics } = metrics;
      task.metrics = numericMetrics;
      this.shuffleSkew ??= new ShuffleSkew();
      const isFirstSuccess = end === 'success' && !this.donePartitions?.has(task.info.partition);
      if (isFirstSuccess) this.shuffleSkew.add({ largePartitions, heavyKeys });
    }
    this.totals.taskEnded(end, duration, task.metrics);
    this.onExecutor(task.info.executorId).totals.taskEnded(end, duration, task.metrics);
    if (task.status === 'FAILED') task.error = this.noteError(task.info, end, error);
    if (error && this.status === 'ACTIVE') this.lastFailure = { task: task.info, message: error.message };
    if (end !== 'success') return;
    this.donePartitions?.add(task.info.partition);
    this.completed = this.donePartitions?.size ?? this.completed;
    if (duration >= (this.slowest?.duration ?? 0)) this.slowest = task;
  }

  profiled({ calls }: EventOf<'stageProfiled'>): void {
    this.profile ??= new CallTree();
    this.profile.merge(calls);
  }

  private onExecutor(executorId: string) {
    let record = this.byExecutor.get(executorId);
    if (!record) {
      record = { totals: new Totals(), peakMemory: NO_MEMORY };
      this.byExecutor.set(executorId, record);
    }
    return record;
  }

  private noteError(first: TaskInfo, end: TaskEnd, report: ErrorReport | undefined): StageError {
    const summary = report ? summaryOf(report) : (SUMMARY_BY_END[end] ?? 'It failed.');
    let error = this.errors.find((known) => known.summary === summary);
    if (!error) {
      const listed = this.errors.length < MAX_ERRORS;
      error = { summary, trace: listed && report ? traceOf(report) : summary, count: 0, partitions: new Set(), first };
      if (listed) this.errors.push(error);
    }
    error.count++;
    error.partitions.add(first.partition);
    return error;
  }
}
