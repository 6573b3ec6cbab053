// Each slot's DuckDB has a thread of its own. Ending a thread during a query aborts the process, and slots are ended
// when a task ignores a kill. So this thread is started by the executor, and is only ever asked to close.
import { MessageChannel, Worker, type MessagePort } from 'node:worker_threads';
import { Cell, type DatabaseOptions, type DatabaseThreadData } from './protocol.js';

const EXIT_WAIT_MS = 5000;

const running = new Set<DatabaseThread>();

/** `process.exit` ends every thread, so the queries must have stopped by then. */
function closeAllAtExit(): void {
  for (const thread of running) thread.askToClose();
  for (const thread of running) thread.blockUntilClosed();
}

class DatabaseThread {
  /** The slot talks to the thread through this. Its first message is the shared cells. */
  readonly slotPort: MessagePort;
  private readonly cells = new Int32Array(new SharedArrayBuffer(4 * Object.keys(Cell).length));
  private readonly worker: Worker;
  private readonly exited: Promise<void>;

  constructor(options: DatabaseOptions, onError: (error: Error) => void) {
    const { port1: port, port2: slotPort } = new MessageChannel();
    this.slotPort = slotPort;
    port.postMessage(this.cells);
    const workerData: DatabaseThreadData = { ...options, port, cells: this.cells };
    const program = new URL('./database-main.js', import.meta.url);
    this.worker = new Worker(program, { workerData, transferList: [port], execArgv: [] });
    this.worker.on('error', onError).unref();
    this.exited = new Promise((resolve) => {
      this.worker.once('exit', () => {
        Atomics.store(this.cells, Cell.Closed, 1);
        running.delete(this);
        if (running.size === 0) process.off('exit', closeAllAtExit);
        resolve();
      });
    });
    if (running.size === 0) process.on('exit', closeAllAtExit);
    running.add(this);
  }

  close(): Promise<void> {
    this.worker.ref();
    this.askToClose();
    return this.exited;
  }

  askToClose(): void {
    Atomics.store(this.cells, Cell.Interrupted, 1);
    this.worker.postMessage('close');
  }

  blockUntilClosed(): void {
    Atomics.wait(this.cells, Cell.Closed, 0, EXIT_WAIT_MS);
  }
}

/** Keeps the database thread of one slot. */
export class DatabaseOfSlot {
  private thread?: DatabaseThread;

  constructor(
    private readonly options: DatabaseOptions,
    private readonly onError: (error: Error) => void,
  ) {}

  /** Starts a thread, in the place of any that the slot had. */
  async openDatabase(): Promise<MessagePort> {
    await this.close();
    this.thread = new DatabaseThread(this.options, this.onError);
    return this.thread.slotPort;
  }

  async close(): Promise<void> {
    await this.thread?.close();
  }
}
