// A slot and its database thread send these messages to each other. The slot asks one thing at a time, and blocks for
// the answer.
import type { MessagePort } from 'node:worker_threads';
import type { ErrorReport } from '../../../shared/errors.js';

/** These are the cells of the memory that the slot, the database thread and the executor's main thread share. */
export const Cell = { MessagesToSlot: 0, MessagesToDatabase: 1, Interrupted: 2, Closed: 3 } as const;

/** A waiting thread looks this often whether its task was killed. */
export const KILL_CHECK_MS = 50;

export interface DatabaseOptions {
  timeZone: string;
  memoryBytes: number;
  spillFolder: string;
  /** The executor has this many slots. */
  slots: number;
}

export interface DatabaseThreadData extends DatabaseOptions {
  port: MessagePort;
  cells: Int32Array;
}

export interface Request {
  type: 'request';
  id: number;
  method: string;
  args: unknown[];
}

/** This holds what a user's function gave for each row. It is absent if the function threw. */
interface Results {
  type: 'results';
  values?: unknown[];
}

export type ToDatabase = Request | Results;

export type ToSlot =
  | { type: 'reply'; id: number; value?: unknown; error?: ErrorReport }
  | { type: 'call'; name: string; rowCount: number; columns: unknown[][] };

export interface Columns {
  names: string[];
  columns: unknown[][];
}

export function post(port: MessagePort, message: ToSlot | ToDatabase, cells: Int32Array, counter: number): void {
  port.postMessage(message);
  Atomics.add(cells, counter, 1);
  Atomics.notify(cells, counter);
}
