import type { MessagePort } from 'node:worker_threads';
import type { StagePlan, Task } from '../../shared/plan/stage.js';
import type { DriverMessage, ExecutorMessage } from '../../shared/rpc/messages.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';

export interface SlotData {
  port: MessagePort;
  signals: Int32Array;
}

/**
 * A batch holds tasks of one stage attempt, which a slot runs in turn.
 *
 * The tasks sent to a slot are numbered in sequence. The slot claims a task by moving `Signal.NextSequenceNumber` past
 * that task's number. The I/O thread reclaims the unstarted tasks by moving it past them all.
 */
export interface TaskBatch {
  tasks: Task[];
  firstSequenceNumber: number;
  /** The plan is sent only with the slot's first batch of the stage attempt. */
  plan?: StagePlan;
  /** The slot forgets these stage attempts first. */
  closedStages: number[];
}

export type ToSlot =
  | { type: 'start'; application: ApplicationInfo; scratchFolder: string }
  | ({ type: 'run' } & TaskBatch)
  | Extract<DriverMessage, { type: 'stageClosed' | 'kill' | 'forget' | 'answer' | 'shutdown' }>;

export type FromSlot = Extract<ExecutorMessage, { type: 'taskEnded' | 'output' | 'warning' | 'question' | 'profile' }>;
