// The Web UI, the REST API, the metrics and the history are all made from this one stream of events. Events are JSON,
// and the event log stores them as they are: add types and optional fields, and never change or remove one.
import type { CallSite } from '../../shared/closure/call-site.js';
import type { ErrorReport } from '../../shared/errors.js';
import type { ProcessIdentity } from '../../shared/file-systems/process-identity.js';
import type { TaskMetrics } from '../../shared/plan/stage.js';
import type { StorageLevel } from '../../shared/plan/storage-level.js';
import type { BlockUpdate, ExecutorMetrics, Registration, StageProfile } from '../../shared/rpc/messages.js';
import type { QueryEventBody } from './query-events.js';

export interface RddInfo {
  id: number;
  operator: string;
  name?: string;
  site: CallSite;
  numPartitions: number;
  storageLevel: StorageLevel;
  /** A parent may be within the stage or across a shuffle. */
  parentIds: number[];
}

export interface StageInfo {
  stageId: number;
  /** This names the action, or the operator whose shuffle the stage writes. */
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

/** Describes the driver's runtime and settings as text, with secrets hidden. */
export interface Environment {
  user: string;
  runtime: [name: string, value: string][];
  settings: [name: string, value: string, isDefault: boolean][];
  /** These are the program's arguments. */
  arguments?: string[];
}

/** Says how a program ended, as far as that is known. */
export interface Ending {
  outcome: 'SUCCEEDED' | 'FAILED' | 'CANCELLED';
  exitCode?: number;
  signal?: string;
  error?: ErrorReport;
  /** This is the user's line at which the error was thrown. */
  site?: CallSite;
}

export type EventBody =
  | { type: 'environmentDescribed'; environment: Environment }
  /** A driver of release 0.1.0 names no `process`. It also writes no heartbeat, and no `ending`. */
  | {
      type: 'applicationStarted';
      applicationId: string;
      appName: string;
      attempt: number;
      master: string;
      process?: ProcessIdentity;
    }
  /** A program may fail after it has stopped its context. A second event then replaces the first. */
  | { type: 'applicationEnded'; ending?: Ending }
  /** Only event logs hold this. It shows that a driver with nothing else to say is alive. */
  | { type: 'heartbeat' }
  /** An action threw. That may be for a job of its own, or for a cause outside any job, such as a missing file. */
  | { type: 'actionFailed'; action: string; site: CallSite; error: ErrorReport }
  | ({ type: 'executorAdded' } & Registration)
  | { type: 'executorRemoved'; executorId: string; reason: string }
  | { type: 'executorExcluded'; executorId: string; reason: string }
  | { type: 'executorMetrics'; executorId: string; metrics: ExecutorMetrics }
  /** Any of the job's `stages` that is never submitted was skipped. */
  | {
      type: 'jobStarted';
      jobId: number;
      action: string;
      site: CallSite;
      properties: Record<string, string>;
      stages: StageInfo[];
    }
  | { type: 'jobEnded'; jobId: number; error?: ErrorReport; cancelled?: boolean }
  | { type: 'stageSubmitted'; stage: StageInfo; attempt: number; numTasks: number; jobIds: number[]; pool?: string }
  | { type: 'stageEnded'; stageId: number; attempt: number; failure?: string; cancelled?: boolean }
  | QueryEventBody
  | ({ type: 'stageProfiled' } & StageProfile)
  | { type: 'taskStarted'; task: TaskInfo }
  | { type: 'taskEnded'; task: TaskInfo; end: TaskEnd; error?: ErrorReport; metrics: TaskMetrics }
  /** A task's update was added to a named accumulator. `update` and `value` are short text. */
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
  | { type: 'rddRenamed'; rddId: number; name: string }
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
