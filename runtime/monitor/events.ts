// The one stream from which the Web UI, the REST API, the metrics and the history are all made. Events are JSON,
// and the event log stores them as they are: add types and optional fields, and never change or remove one.
import type { CallSite } from '../closure/call-site.js';
import type { ErrorReport } from '../errors.js';
import type { TaskMetrics } from '../plan/stage.js';
import type { StorageLevel } from '../plan/storage-level.js';
import type { BlockUpdate, ExecutorMetrics, Registration } from '../rpc/messages.js';

export interface RddInfo {
  id: number;
  operator: string;
  name?: string;
  site: CallSite;
  numPartitions: number;
  storageLevel: StorageLevel;
  /** Within the stage or across a shuffle. */
  parentIds: number[];
}

export interface StageInfo {
  stageId: number;
  /** The action, or the operator whose shuffle the stage writes. */
  operator: string;
  site: CallSite;
  numPartitions: number;
  parentIds: number[];
  /** The stage's last RDD comes first. */
  rdds: RddInfo[];
}

export interface TaskInfo {
  taskId: number;
  stageId: number;
  stageAttempt: number;
  partition: number;
  attempt: number;
  executorId: string;
  speculative: boolean;
  locality: 'PROCESS_LOCAL' | 'ANY';
}

export type TaskEnd = 'success' | 'error' | 'fetchFailed' | 'executorLost' | 'killed';

/** Names with their values as text, and secrets hidden. */
export interface Environment {
  user: string;
  runtime: [name: string, value: string][];
  settings: [name: string, value: string, isDefault: boolean][];
}

export type EventBody =
  | { type: 'environmentDescribed'; environment: Environment }
  | { type: 'applicationStarted'; applicationId: string; appName: string; attempt: number; master: string }
  | { type: 'applicationEnded' }
  | ({ type: 'executorAdded' } & Registration)
  | { type: 'executorRemoved'; executorId: string; reason: string }
  | { type: 'executorExcluded'; executorId: string; reason: string }
  | { type: 'executorMetrics'; executorId: string; metrics: ExecutorMetrics }
  /** Of `stages`, those that are never submitted were skipped. */
  | {
      type: 'jobStarted';
      jobId: number;
      action: string;
      site: CallSite;
      properties: Record<string, string>;
      stages: StageInfo[];
    }
  | { type: 'jobEnded'; jobId: number; error?: ErrorReport }
  | { type: 'stageSubmitted'; stage: StageInfo; attempt: number; numTasks: number; jobIds: number[]; pool?: string }
  | { type: 'stageEnded'; stageId: number; attempt: number; failure?: string }
  | { type: 'taskStarted'; task: TaskInfo }
  | { type: 'taskEnded'; task: TaskInfo; end: TaskEnd; error?: ErrorReport; metrics: TaskMetrics }
  /** A named accumulator took in a task's share. Both values are short text. */
  | {
      type: 'accumulated';
      stageId: number;
      taskId: number;
      accumulatorId: number;
      name: string;
      update: string;
      value: string;
    }
  | ({ type: 'blockUpdated' } & BlockUpdate)
  | { type: 'unpersisted'; rddId: number }
  | {
      type: 'taskOutput';
      executorId: string;
      stageId?: number;
      taskId?: number;
      stream: 'stdout' | 'stderr';
      text: string;
    };

/** `time` is in milliseconds since the epoch. */
export type SparkEvent = EventBody & { time: number };

export type EventOf<Type extends SparkEvent['type']> = Extract<SparkEvent, { type: Type }>;

export class EventBus {
  private readonly listeners: ((event: SparkEvent) => void)[] = [];

  subscribe(listener: (event: SparkEvent) => void): void {
    this.listeners.push(listener);
  }

  publish(body: EventBody, time = Date.now()): void {
    const event = body as SparkEvent;
    event.time = time;
    for (const listener of this.listeners) listener(event);
  }
}
