import type { TaskInfo } from '../events/events.js';
import type { FetchFailure, Task, TaskOutcome } from '../../shared/plan/stage.js';
import type { StageData } from './protocol.js';
import type { TaskSetManager } from './task-set-manager.js';

export type Success = TaskOutcome & { kind: 'success' };

/** A task set is one attempt of a stage. None of its callbacks is called once it is cancelled. */
export interface TaskSet {
  data: StageData;
  partitions: number[];
  /** This names the stage in messages. */
  name: string;
  /** An older job has a higher priority. */
  jobId: number;
  readsCache: boolean;
  neverSpeculate: boolean;
  inputsOf(partition: number): Pick<Task, 'splits' | 'cachedAt'>;
  /** This is called once for each partition. */
  succeeded(partition: number, taskId: number, outcome: Success): void;
  finished(): void;
  fetchFailed(failure: FetchFailure): void;
  aborted(error: Error): void;
}

/** Tracks the progress of one partition of a TaskSet. */
export interface TaskState {
  readonly partition: number;
  attempts: number;
  failures: number;
  /** Counts the attempts that are now on executors. */
  copies: number;
  speculated: boolean;
  done: boolean;
}

/** An attempt is a task that was sent to an executor and has not ended. */
export interface Attempt {
  readonly info: TaskInfo;
  readonly state: TaskState;
  readonly manager: TaskSetManager;
  /** This is undefined while the attempt waits in its executor's queue. */
  startedAt?: number;
}
