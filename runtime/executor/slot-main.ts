// The program of a slot's thread: it runs one task at a time.
import { getHeapStatistics } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';
import { showOriginalLines } from '../closure/original-lines.js';
import '../closure/records.js';
import { messageOf } from '../errors.js';
import type { Task } from '../plan/stage.js';
import { BlockingClient, Signal } from '../rpc/blocking-client.js';
import { Questions } from '../rpc/questions.js';
import { forgetInSlot, keysInSlot } from '../task/slot-state.js';
import { runTask } from './run-task.js';
import type { FromSlot, Hand, SlotData, ToSlot } from './slot-messages.js';
import { TaskRun, type LoadedStage, type SlotEnvironment } from './task-run.js';

const { port, signals } = workerData as SlotData;
const send = (message: FromSlot) => parentPort!.postMessage(message);
const questions = new Questions();
const stages = new Map<number, LoadedStage>();
let slot: SlotEnvironment;
let current: TaskRun | undefined;

showOriginalLines();

parentPort!.on('message', (message: ToSlot) => {
  switch (message.type) {
    case 'start':
      slot = {
        ...message,
        io: new BlockingClient(port, signals),
        warn: (key, text) => send({ type: 'warning', key, message: text }),
        askDriver: (topic, question) =>
          questions.ask((questionId) => send({ type: 'question', questionId, topic, question })),
      };
      return;
    case 'run':
      return void runHand(message);
    case 'stageClosed':
      return void stages.delete(message.taskSetId);
    case 'kill':
      if (current?.task.taskId === message.taskId) current.abort();
      return;
    case 'answer':
      return questions.settle(message);
    case 'forget':
      return void forget(message.key);
    case 'shutdown':
      return void Promise.all(keysInSlot().map(forget)).then(() => process.exit());
  }
});

async function runHand({ tasks, firstTicket, plan }: Hand): Promise<void> {
  if (plan) stages.set(plan.taskSetId, { plan, nodes: new Map(plan.nodes.map((node) => [node.id, node])) });
  for (const [place, task] of tasks.entries()) {
    const ticket = firstTicket + place;
    if (Atomics.compareExchange(signals, Signal.NextTicket, ticket, ticket + 1) !== ticket) return;
    await run(task);
  }
}

async function run(task: Task): Promise<void> {
  current = new TaskRun(slot, stages.get(task.taskSetId)!, task);
  const { metrics } = current;
  const outcome = await runTask(current);
  current = undefined;
  signals[Signal.HeapKibibytes] = getHeapStatistics().used_heap_size / 1024;
  send({ type: 'taskEnded', taskId: task.taskId, outcome, metrics });
}

async function forget(key: string): Promise<void> {
  await forgetInSlot(key).catch((error: unknown) => slot.warn(key, `Closing a value failed: ${messageOf(error)}`));
}

// Node's own streams wait for the event loop, which a busy task never reaches.
for (const stream of ['stdout', 'stderr'] as const) {
  process[stream].write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const ids = { stageId: current?.stage.stageId, taskId: current?.task.taskId };
    send({ type: 'output', stream, text: Buffer.from(chunk).toString(), ...ids });
    for (const callback of rest) if (typeof callback === 'function') process.nextTick(callback);
    return true;
  };
}
