import type { ErrorReport } from '../errors.js';
import type { NarrowDependency, PlanNode, ShufflePlan } from './node.js';

export type StageDependency = NarrowDependency<number> | { kind: 'shuffle'; shuffleId: number };

export interface StageNode extends Pick<PlanNode, 'id' | 'operator' | 'site' | 'operation' | 'storageLevel'> {
  dependencies: StageDependency[];
}

/** What all tasks of one stage attempt share. It goes once to each executor. */
export interface StagePlan {
  /** Unique to the attempt. */
  taskSetId: number;
  stageId: number;
  attempt: number;
  numPartitions: number;
  /** The stage's last node comes first. */
  nodes: StageNode[];
  /** Where the records go. Without it they go to the driver. */
  shuffle?: ShufflePlan;
  /** The job's local properties, for `TaskContext`. */
  properties: Record<string, string>;
}

/** How to reach an executor's BlockManager. `url` is absent in local mode. */
export interface ExecutorAddress {
  executorId: string;
  url?: string;
}

/**
 * Where one map task's output is. The output is one run of bytes, cut into blocks of a fixed size. Each flush of the
 * writer adds a segment for every reducer, so segment `flush * reducers + reducer` lies between two `offsets`.
 */
export interface MapStatus {
  /** The attempt that wrote it. It is part of the blocks' keys. */
  taskId: number;
  offsets: Float64Array;
  /** A bit for each KeyKind seen in a sample of the keys. */
  keyKinds?: number;
  /** The blocks that the shared store had no room for, and the executor whose disk holds them. */
  overflow?: ExecutorAddress & { blocks: number[] };
}

export interface ShuffleOutput {
  reducers: number;
  /** By map partition. A lost one is undefined. */
  statuses: (MapStatus | undefined)[];
}

/** By shuffle id, the output of each shuffle that a stage reads. */
export type MapStatuses = Map<number, ShuffleOutput>;

export interface Task {
  /** Unique to the attempt, within one driver. */
  taskId: number;
  taskSetId: number;
  partition: number;
  attempt: number;
  /** By block id, the split of each source partition that the task reads. */
  splits: Record<string, unknown>;
  /** By block id, who holds each cached partition that the task reads. */
  cachedAt?: Record<string, ExecutorAddress>;
}

/** Times are in milliseconds. An absent figure is 0. */
export interface TaskMetrics {
  deserializeTime?: number;
  runTime?: number;
  gcTime?: number;
  resultSize?: number;
  inputBytes?: number;
  inputRecords?: number;
  outputBytes?: number;
  outputRecords?: number;
  shuffleReadBytes?: number;
  shuffleReadRecords?: number;
  shuffleReadBlocks?: number;
  fetchWaitTime?: number;
  shuffleWriteBytes?: number;
  shuffleWriteRecords?: number;
  shuffleWriteTime?: number;
  memoryBytesSpilled?: number;
  diskBytesSpilled?: number;
  peakExecutionMemory?: number;
  /** The keys that a map task wrote most often, as short text, with estimates of their counts. */
  heavyKeys?: [key: string, records: number][];
}

export interface AccumulatorUpdate {
  accumulatorId: number;
  /** The task's share, encoded. */
  bytes: Uint8Array;
}

export interface FetchFailure {
  shuffleId: number;
  /** The map attempts whose output is gone or damaged: all that the reader found, so that one rerun mends them. */
  mapTaskIds: number[];
  message: string;
}

export type TaskOutcome =
  /** `result` is a map status, or a result task's records as frames. */
  | { kind: 'success'; result: MapStatus | Uint8Array; accumulators?: AccumulatorUpdate[] }
  /** `final` marks an error that no retry can mend. */
  | { kind: 'error'; error: ErrorReport; final?: boolean }
  | ({ kind: 'fetchFailed' } & FetchFailure)
  /** `unstarted` marks a task that only waited in its executor's queue. */
  | { kind: 'killed'; unstarted?: boolean };
