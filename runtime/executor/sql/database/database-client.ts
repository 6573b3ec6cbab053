import { receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { BrazierError, errorOf, hasCode } from '../../../shared/errors.js';
import type { DatabaseSession } from '../thread/database-session.js';
import { Cell, KILL_CHECK_MS, post, type ToSlot } from '../thread/protocol.js';

type Method = Exclude<keyof DatabaseSession, 'interrupt' | 'close'>;

/** The task does these things while it waits for the database. */
export interface Caller {
  throwIfKilled(): void;
  /** Gives what a user's function makes of each row. */
  callFunction(name: string, rowCount: number, columns: unknown[][]): unknown[];
}

/** A slot calls its database thread through this client, and blocks for each answer. */
export class DatabaseClient {
  private readonly cells: Int32Array;
  private lastId = 0;
  private hasFailed = false;

  constructor(private readonly port: MessagePort) {
    this.cells = receiveMessageOnPort(port)!.message as Int32Array;
    port.unref();
  }

  /** After an internal error, DuckDB refuses every statement. */
  get isUsable(): boolean {
    return !this.hasFailed && Atomics.load(this.cells, Cell.Closed) === 0;
  }

  call<M extends Method>(caller: Caller, method: M, ...args: Parameters<DatabaseSession[M]>) {
    this.lastId += 1;
    post(this.port, { type: 'request', id: this.lastId, method, args }, this.cells, Cell.MessagesToDatabase);
    return this.awaitReply(caller) as Awaited<ReturnType<DatabaseSession[M]>>;
  }

  /** Stops whatever still runs, and drops the tables. It waits even if the task was killed. */
  endTask(tables: string[]): void {
    if (!this.isUsable) return;
    Atomics.store(this.cells, Cell.Interrupted, 1);
    this.call({ throwIfKilled: () => {}, callFunction: () => [] }, 'endTask', tables);
    Atomics.store(this.cells, Cell.Interrupted, 0);
  }

  private awaitReply(caller: Caller): unknown {
    let functionFailure: { error: unknown } | undefined;
    for (;;) {
      const message = this.nextMessage(caller);
      if (message.type === 'call') {
        const failure = this.answerCall(caller, message);
        functionFailure ??= failure;
      } else if (message.id === this.lastId) {
        if (functionFailure) throw functionFailure.error;
        if (!message.error) return message.value;
        const error = errorOf(message.error);
        this.hasFailed ||= hasCode(error, 'SQL_ENGINE_FAILED');
        throw error;
      }
    }
  }

  /** The user's own error is kept, and is thrown once DuckDB has ended the statement. */
  private answerCall(caller: Caller, { name, rowCount, columns }: ToSlot & { type: 'call' }) {
    if (Atomics.load(this.cells, Cell.Interrupted) === 1) return undefined;
    try {
      const values = caller.callFunction(name, rowCount, columns);
      post(this.port, { type: 'results', values }, this.cells, Cell.MessagesToDatabase);
      return undefined;
    } catch (error) {
      post(this.port, { type: 'results' }, this.cells, Cell.MessagesToDatabase);
      return { error };
    }
  }

  private nextMessage(caller: Caller): ToSlot {
    for (;;) {
      // The counter is read before the port, so that a message which comes between the two ends the wait at once.
      const seen = Atomics.load(this.cells, Cell.MessagesToSlot);
      caller.throwIfKilled();
      const received = receiveMessageOnPort(this.port);
      if (received) return received.message as ToSlot;
      if (!this.isUsable)
        throw new BrazierError('SQL_ENGINE_FAILED', "DuckDB's thread has ended. The executor's log says why.");
      Atomics.wait(this.cells, Cell.MessagesToSlot, seen, KILL_CHECK_MS);
    }
  }
}
