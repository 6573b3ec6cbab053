import type { ErrorReport } from '../errors.js';
import type { ExecutorAddress, ShuffleInput, StagePlan, Task, TaskMetrics, TaskOutcome } from '../plan/stage.js';
import type { StorageLevel } from '../plan/storage-level.js';
import type { CallNode } from '../profiles/call-tree.js';
import type { ApplicationInfo } from '../settings/application-info.js';
import type { Link } from './link.js';

export const EXECUTOR_PATH = '/executor';

export type DriverMessage =
  | { type: 'welcome'; application: ApplicationInfo }
  /** This comes before the stage attempt's first task. */
  | { type: 'stage'; plan: StagePlan; shuffles: Map<number, ShuffleInput> }
  | { type: 'stageClosed'; taskSetId: number }
  | { type: 'launch'; task: Task }
  | { type: 'kill'; taskId: number }
  | { type: 'answer'; questionId: number; answer?: unknown; error?: ErrorReport }
  /** The executor drops what `askDriverOnce` cached under this key, and what its slots keep under it. */
  | { type: 'forget'; key: string }
  | { type: 'unpersist'; nodeId: number }
  /** The executor drops the shuffle's overflow blocks. */
  | { type: 'removeShuffle'; shuffleId: number }
  | { type: 'shutdown' };

/** All of these are in bytes. */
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
  /** These are the sizes of the two memory pools, in bytes. */
  unifiedMemory: number;
  offHeapMemory: number;
}

/** An update says where a cached block now is. If both sizes are 0, the block is gone from that executor. */
export interface BlockUpdate {
  blockId: string;
  executorId: string;
  level: StorageLevel;
  memoryBytes: number;
  diskBytes: number;
}

/** This holds CPU samples of one stage attempt. They add to those that were sent before. */
export interface StageProfile {
  stageId: number;
  attempt: number;
  calls: CallNode[];
}

export type ExecutorMessage =
  | ({ type: 'register' } & Registration)
  | { type: 'heartbeat'; metrics: ExecutorMetrics }
  | { type: 'taskEnded'; taskId: number; outcome: TaskOutcome; metrics: TaskMetrics }
  | ({ type: 'blockUpdated' } & BlockUpdate)
  | ({ type: 'profile' } & StageProfile)
  /** The driver passes a question to the handler of its topic, and sends back an `answer`. */
  | { type: 'question'; questionId: number; topic: string; question: unknown }
  /** This carries what a task wrote with `console.log` and the like. */
  | { type: 'output'; stream: 'stdout' | 'stderr'; text: string; taskId?: number; stageId?: number }
  /** The driver logs one warning for each key. */
  | { type: 'warning'; key: string; message: string }
  /** The executor got SIGTERM. It wants no new task, and its exit does not count as a failure. */
  | { type: 'leaving' };

export type LinkToExecutor = Link<ExecutorMessage, DriverMessage>;
export type LinkToDriver = Link<DriverMessage, ExecutorMessage>;
