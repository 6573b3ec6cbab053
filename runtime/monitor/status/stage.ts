import { formatSite, type CallSite } from '../../closure/call-site.js';
import type { ErrorReport } from '../../errors.js';
import type { TaskMetrics } from '../../plan/stage.js';
import type { EventOf, RddInfo, StageInfo, TaskEnd, TaskInfo } from '../events.js';
import type { Finding } from '../findings/finding.js';
import type { JobRecord } from './job.js';
import { NO_MEMORY, Totals } from './totals.js';

const OWN_FRAME = /\n +at .*\/dist\/runtime\/.*/g;

/** A lineage may be thousands deep, and every stage would repeat it. */
const MAX_RDDS = 100;
const MAX_ERRORS = 10;
const MAX_HEAVY_KEYS = 64;
const MAX_ERROR_LENGTH = 8192;

export type StageStatus = 'PENDING' | 'ACTIVE' | 'COMPLETE' | 'FAILED' | 'SKIPPED';
export type TaskStatus = 'RUNNING' | 'SUCCESS' | 'FAILED' | 'KILLED';

export interface TaskRecord {
  readonly info: TaskInfo;
  readonly launched: number;
  status: TaskStatus;
  /** Set once it has ended. */
  duration?: number;
  metrics: TaskMetrics;
  error?: StageError;
  accumulated?: EventOf<'accumulated'>[];
}

/** One error, and the tasks that ended with it. */
export interface StageError {
  summary: string;
  trace: string;
  count: number;
  first: TaskInfo;
}

const NO_METRICS: TaskMetrics = {};
const UNREPORTED: Partial<Record<TaskEnd, string>> = {
  fetchFailed: 'Its shuffle input could not be fetched.',
  executorLost: 'Its executor was lost.',
};

/** A slice alone would keep the whole text alive. */
function clip(text: string, length: number): string {
  return text.length <= length ? text : `${structuredClone(text.slice(0, length))}…`;
}

export function traceOf(error: ErrorReport): string {
  const traces = [];
  for (let cause: ErrorReport | undefined = error; cause; cause = cause.cause) {
    const { name, message } = cause;
    const stack = (cause.stack ?? '').replace(OWN_FRAME, '');
    traces.push(stack.includes(message) && stack ? stack : `${name}: ${message}\n${stack}`.trim());
  }
  return clip(traces.join('\nCaused by: '), MAX_ERROR_LENGTH);
}

export function summaryOf({ name, message }: ErrorReport): string {
  return clip(name === 'BrazierError' ? message : `${name}: ${message}`, 1000);
}

export function durationOf(task: TaskRecord, now: number): number {
  return task.duration ?? now - task.launched;
}

/** The time that an ended task spent outside its slot: on the way there and back, or waiting for the slot to start. */
export function delayOf({ duration = 0, metrics: { runTime, deserializeTime = 0 } }: TaskRecord): number {
  return runTime === undefined ? 0 : Math.max(0, duration - runTime - deserializeTime);
}

/** One attempt of a stage. */
export class StageRecord {
  readonly id: number;
  readonly operator: string;
  readonly site: CallSite;
  readonly parentIds: number[];
  /** The last ones of the stage, its very last first. */
  readonly rdds: RddInfo[];
  readonly numRdds: number;
  readonly jobs = new Set<JobRecord>();
  readonly totals = new Totals();
  readonly byExecutor = new Map<string, { totals: Totals; peakMemory: typeof NO_MEMORY }>();
  readonly tasks = new Map<number, TaskRecord>();
  readonly errors: StageError[] = [];
  readonly accumulators = new Map<number, { name: string; value: string }>();
  /** Estimates of how many records the stage wrote for its commonest keys. */
  heavyKeys = new Map<string, number>();
  status: StageStatus = 'PENDING';
  numTasks: number;
  /** Partitions that are done. A speculated one may succeed twice. */
  completed = 0;
  /** Of all executors, when it was submitted. */
  cores = 0;
  pool = 'default';
  submitted?: number;
  firstLaunched?: number;
  ended?: number;
  failure?: string;
  slowest?: TaskRecord;
  /** Settled when it ends, since its tasks may be forgotten later. */
  findings: Finding[] = [];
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

  end({ time, failure }: EventOf<'stageEnded'>): void {
    this.status = failure === undefined ? 'COMPLETE' : 'FAILED';
    this.ended = time;
    this.failure = failure && clip(failure, MAX_ERROR_LENGTH);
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
    const duration = (task.duration = time - task.launched);
    task.status = end === 'success' ? 'SUCCESS' : end === 'killed' ? 'KILLED' : 'FAILED';
    task.metrics = metrics;
    if (metrics.heavyKeys) {
      const { heavyKeys, ...figures } = metrics;
      task.metrics = figures;
      if (end === 'success') this.addHeavyKeys(heavyKeys);
    }
    this.totals.taskEnded(end, duration, task.metrics);
    this.onExecutor(task.info.executorId).totals.taskEnded(end, duration, task.metrics);
    if (task.status === 'FAILED') task.error = this.noteError(task.info, end, error);
    if (end !== 'success') return;
    this.completed = this.donePartitions?.add(task.info.partition).size ?? this.completed;
    if (duration >= (this.slowest?.duration ?? 0)) this.slowest = task;
  }

  private onExecutor(executorId: string) {
    let share = this.byExecutor.get(executorId);
    if (!share) this.byExecutor.set(executorId, (share = { totals: new Totals(), peakMemory: NO_MEMORY }));
    return share;
  }

  private noteError(first: TaskInfo, end: TaskEnd, report: ErrorReport | undefined): StageError {
    const summary = report ? summaryOf(report) : (UNREPORTED[end] ?? 'It failed.');
    let error = this.errors.find((known) => known.summary === summary);
    if (!error) {
      const listed = this.errors.length < MAX_ERRORS;
      error = { summary, trace: listed && report ? traceOf(report) : summary, count: 0, first };
      if (listed) this.errors.push(error);
    }
    error.count++;
    return error;
  }

  private addHeavyKeys(keys: [string, number][]): void {
    for (const [key, records] of keys) this.heavyKeys.set(key, (this.heavyKeys.get(key) ?? 0) + records);
    if (this.heavyKeys.size <= MAX_HEAVY_KEYS) return;
    const heaviestFirst = [...this.heavyKeys].sort((a, b) => b[1] - a[1]);
    this.heavyKeys = new Map(heaviestFirst.slice(0, MAX_HEAVY_KEYS / 2));
  }
}
