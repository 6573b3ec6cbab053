import type { ErrorReport } from '../errors.js';
import type { ExecutorAddress, MapStatuses, StagePlan, Task, TaskMetrics, TaskOutcome } from '../plan/stage.js';
import type { StorageLevel } from '../plan/storage-level.js';
import type { Settings } from '../settings/settings.js';
import type { Link } from './link.js';

export const EXECUTOR_PATH = '/executor';

/** What all processes of one application agree on. */
export interface Application {
  applicationId: string;
  appName: string;
  /** Which driver of the application this is, from 1. */
  attempt: number;
  settings: Settings;
  /** In local mode without Redis, the folder that is the shared store. */
  storeFolder?: string;
}

export type DriverMessage =
  | { type: 'welcome'; application: Application }
  /** Comes before the stage attempt's first task. */
  | { type: 'stage'; plan: StagePlan; mapStatuses: MapStatuses }
  | { type: 'stageClosed'; taskSetId: number }
  | { type: 'launch'; task: Task }
  | { type: 'kill'; taskId: number }
  | { type: 'answer'; questionId: number; answer?: unknown; error?: ErrorReport }
  /** Drops the answer that `askDriverOnce` kept under this key, and what the slots keep under it. */
  | { type: 'forget'; key: string }
  | { type: 'unpersist'; nodeId: number }
  /** Drops the shuffle's overflow blocks. */
  | { type: 'removeShuffle'; shuffleId: number }
  | { type: 'shutdown' };

/** Bytes, but for the time. */
export interface ExecutorMetrics {
  residentMemory: number;
  heapMemory: number;
  executionMemory: number;
  storageMemory: number;
  offHeapStorageMemory: number;
  diskUsed: number;
}

export interface Registration extends ExecutorAddress {
  host: string;
  cores: number;
  /** Bytes in each pool. */
  unifiedMemory: number;
  offHeapMemory: number;
}

/** With both sizes 0, the block is gone from that executor. */
export interface BlockUpdate {
  blockId: string;
  executorId: string;
  level: StorageLevel;
  memoryBytes: number;
  diskBytes: number;
}

export type ExecutorMessage =
  | ({ type: 'register' } & Registration)
  | { type: 'heartbeat'; metrics: ExecutorMetrics }
  | { type: 'taskEnded'; taskId: number; outcome: TaskOutcome; metrics: TaskMetrics }
  | ({ type: 'blockUpdated' } & BlockUpdate)
  /** Answered by whoever on the driver answers the topic. */
  | { type: 'question'; questionId: number; topic: string; question: unknown }
  /** What a task wrote with `console.log` and the like. */
  | { type: 'output'; stream: 'stdout' | 'stderr'; text: string; taskId?: number; stageId?: number }
  /** For the driver's log, which shows one warning for each key. */
  | { type: 'warning'; key: string; message: string }
  /** It got SIGTERM: it wants no new task, and its end is nobody's fault. */
  | { type: 'leaving' };

export type LinkToExecutor = Link<ExecutorMessage, DriverMessage>;
export type LinkToDriver = Link<DriverMessage, ExecutorMessage>;
