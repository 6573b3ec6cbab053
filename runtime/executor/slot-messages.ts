import type { MessagePort } from 'node:worker_threads';
import type { StagePlan, Task } from '../plan/stage.js';
import type { Application, DriverMessage, ExecutorMessage } from '../rpc/messages.js';

export interface SlotData {
  port: MessagePort;
  signals: Int32Array;
}

/**
 * Tasks of one stage attempt, to run in turn. Each has the ticket after that of the one before. The slot claims a task
 * by moving `Signal.NextTicket` past its ticket, and the I/O thread takes the rest back by moving it past them all.
 */
export interface Hand {
  tasks: Task[];
  firstTicket: number;
  /** It comes with the slot's first hand of the stage attempt. */
  plan?: StagePlan;
}

export type ToSlot =
  | { type: 'start'; application: Application; scratchFolder: string }
  | ({ type: 'run' } & Hand)
  | Extract<DriverMessage, { type: 'stageClosed' | 'kill' | 'forget' | 'answer' | 'shutdown' }>;

export type FromSlot = Extract<ExecutorMessage, { type: 'taskEnded' | 'output' | 'warning' | 'question' }>;
