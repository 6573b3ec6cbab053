import type { MessagePort } from 'node:worker_threads';
import type { StagePlan, Task } from '../plan/stage.js';
import type { Application, DriverMessage, ExecutorMessage } from '../rpc/messages.js';

export interface SlotData {
  port: MessagePort;
  signals: Int32Array;
}

export type ToSlot =
  | { type: 'start'; application: Application; scratchFolder: string }
  /** `plan` comes with the slot's first task of a stage attempt. */
  | { type: 'run'; task: Task; plan?: StagePlan }
  | Extract<DriverMessage, { type: 'stageClosed' | 'kill' | 'forget' | 'answer' | 'shutdown' }>;

export type FromSlot = Extract<ExecutorMessage, { type: 'taskEnded' | 'output' | 'warning' | 'question' }>;
