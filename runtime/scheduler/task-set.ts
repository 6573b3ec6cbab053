import type { TaskInfo } from '../monitor/events.js';
import type { FetchFailure, Task, TaskOutcome } from '../plan/stage.js';
import type { StageData } from './protocol.js';
import type { TaskSetManager } from './task-set-manager.js';

export type Success = TaskOutcome & { kind: 'success' };

/** One attempt of a stage, as the DAGScheduler hands it over. Nothing is called once the set is cancelled. */
export interface TaskSet {
  data: StageData;
  partitions: number[];
  /** For messages. */
  name: string;
  /** The older the job, the higher its priority. */
  jobId: number;
  readsCache: boolean;
  neverSpeculate: boolean;
  inputsOf(partition: number): Pick<Task, 'splits' | 'cachedAt'>;
  /** Once for each partition. */
  succeeded(partition: number, taskId: number, outcome: Success): void;
  finished(): void;
  fetchFailed(failure: FetchFailure): void;
  aborted(error: Error): void;
}

/** How far one partition of a TaskSet has come. */
export interface TaskState {
  readonly partition: number;
  attempts: number;
  failures: number;
  /** Its attempts that are on executors. */
  copies: number;
  speculated: boolean;
  done: boolean;
}

/** A task that was sent to an executor and has not ended. */
export interface Attempt {
  readonly info: TaskInfo;
  readonly state: TaskState;
  readonly manager: TaskSetManager;
  /** Absent while it waits in its executor's queue. */
  startedAt?: number;
}
