// This is the program of a database thread: it answers its slot's requests from a DatabaseSession.
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { reportOf } from '../../../shared/errors.js';
import { sqlErrorOf } from '../../../shared/sql/database/errors.js';
import { DatabaseSession } from './database-session.js';
import { Cell, KILL_CHECK_MS, post, type DatabaseThreadData, type Request, type ToDatabase } from './protocol.js';

/** DuckDB forgets an interrupt that comes just before a statement starts, so it is repeated. */
const INTERRUPT_EVERY_MS = 10;

const { port, cells, ...options } = workerData as DatabaseThreadData;
const session = await DatabaseSession.open(options, callInSlot);
let answering = Promise.resolve();

port.on('message', receive);
parentPort!.once('message', async () => {
  await interruptAll();
  session.close();
  Atomics.store(cells, Cell.Closed, 1);
  Atomics.notify(cells, Cell.Closed);
  port.close();
});

function receive(message: ToDatabase): void {
  if (message.type !== 'request') return;
  // The slot does not wait for an answer once its task was killed, so a statement may still be running.
  const previous = message.method === 'endTask' ? interruptAll() : answering;
  answering = previous.then(() => answer(message));
}

async function answer({ id, method, args }: Request): Promise<void> {
  try {
    const value: unknown = await Reflect.apply(Reflect.get(session, method), session, args);
    post(port, { type: 'reply', id, value }, cells, Cell.MessagesToSlot);
  } catch (error) {
    post(port, { type: 'reply', id, error: reportOf(sqlErrorOf(error)) }, cells, Cell.MessagesToSlot);
  }
}

async function interruptAll(): Promise<void> {
  const timer = setInterval(() => session.interrupt(), INTERRUPT_EVERY_MS);
  await answering;
  clearInterval(timer);
}

/** DuckDB wants a function's results at once, so this thread blocks while the slot computes them. */
function callInSlot(name: string, rowCount: number, columns: unknown[][]): unknown[] | undefined {
  post(port, { type: 'call', name, rowCount, columns }, cells, Cell.MessagesToSlot);
  while (Atomics.load(cells, Cell.Interrupted) === 0) {
    const seen = Atomics.load(cells, Cell.MessagesToDatabase);
    const message = receiveMessageOnPort(port)?.message as ToDatabase | undefined;
    if (message?.type === 'results') return message.values;
    if (message) receive(message);
    else Atomics.wait(cells, Cell.MessagesToDatabase, seen, KILL_CHECK_MS);
  }
  return undefined;
}
