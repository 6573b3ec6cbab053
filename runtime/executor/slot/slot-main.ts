// This is the main program of a slot's thread. It runs one task at a time.
import { getHeapStatistics } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';
import { showOriginalLines } from '../../shared/closure/original-lines.js';
import '../../shared/closure/records.js';
import { messageOf } from '../../shared/errors.js';
import type { Task } from '../../shared/plan/stage.js';
import { BlockingClient, Signal } from '../../shared/rpc/blocking-client.js';
import { Questions } from '../../shared/rpc/questions.js';
import { forgetInSlot, keysInSlot } from '../../shared/task/slot-state.js';
import { SlotProfiler } from '../profiler/slot-profiler.js';
import { freeHeldRecords } from '../spill/heap-pressure.js';
import { runTask } from './run-task.js';
import type { FromSlot, TaskBatch, SlotData, ToSlot } from './slot-messages.js';
import { TaskRun, type LoadedStage, type SlotEnvironment } from '../pipeline/task-run.js';

const { port, signals } = workerData as SlotData;
const send = (message: FromSlot) => parentPort!.postMessage(message);
const questions = new Questions();
const stages = new Map<number, LoadedStage>();
let slot: SlotEnvironment;
let current: TaskRun | undefined;
let profiler: SlotProfiler | undefined;

showOriginalLines();
// A thread's first transfer of a buffer makes V8 discard all optimized code that uses typed arrays. So it is made here,
// before any code is optimized.
const firstTransferred = new ArrayBuffer(1);
structuredClone(firstTransferred, { transfer: [firstTransferred] });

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
      if (message.application.settings['spark.profile.enabled']) startProfiler();
      return;
    case 'run':
      void runBatch(message);
      return;
    case 'stageClosed':
      return closeStage(message.taskSetId);
    case 'kill':
      if (current?.task.taskId === message.taskId) current.abort();
      return;
    case 'answer':
      return questions.settle(message);
    case 'forget':
      void forget(message.key);
      return;
    case 'shutdown':
      void Promise.all(keysInSlot().map(forget)).then(() => process.exit());
      return;
  }
});

function closeStage(taskSetId: number): void {
  stages.delete(taskSetId);
  profiler?.stageClosed(taskSetId);
}

async function runBatch({ tasks, firstSequenceNumber, plan, closedStages }: TaskBatch): Promise<void> {
  closedStages.forEach(closeStage);
  if (plan) stages.set(plan.taskSetId, { plan, nodes: new Map(plan.nodes.map((node) => [node.id, node])) });
  for (const [index, task] of tasks.entries()) {
    const sequenceNumber = firstSequenceNumber + index;
    if (!claim(sequenceNumber)) return;
    await run(task, index === tasks.length - 1);
  }
}

function startProfiler(): void {
  profiler = new SlotProfiler((profile) => send({ type: 'profile', ...profile }));
  slot.io.onKillCheck = () => profiler!.taskContinues();
}

/** Claims a task for this thread. Returns false if the I/O thread has reclaimed it first. */
function claim(sequenceNumber: number): boolean {
  const next = Atomics.compareExchange(signals, Signal.NextSequenceNumber, sequenceNumber, sequenceNumber + 1);
  return next === sequenceNumber;
}

async function run(task: Task, isLastOfBatch: boolean): Promise<void> {
  current = new TaskRun(slot, stages.get(task.taskSetId)!, task);
  const { metrics } = current;
  profiler?.taskStarted(current.stage);
  const outcome = await runTask(current);
  profiler?.taskEnded();
  current = undefined;
  if (isLastOfBatch) signals[Signal.HeapKibibytes] = getHeapStatistics().used_heap_size / 1024;
  send({ type: 'taskEnded', taskId: task.taskId, outcome, metrics });
  freeHeldRecords(metrics.peakExecutionMemory ?? 0);
}

async function forget(key: string): Promise<void> {
  await forgetInSlot(key).catch((error: unknown) => slot.warn(key, `Closing a value failed: ${messageOf(error)}`));
}

// Output is sent as messages, because Node's own streams wait for the event loop, which a busy task never reaches.
for (const stream of ['stdout', 'stderr'] as const) {
  process[stream].write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const ids = { stageId: current?.stage.stageId, taskId: current?.task.taskId };
    send({ type: 'output', stream, text: Buffer.from(chunk).toString(), ...ids });
    for (const callback of rest) if (typeof callback === 'function') process.nextTick(callback);
    return true;
  };
}
