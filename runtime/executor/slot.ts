import { setFlagsFromString } from 'node:v8';
import { MessageChannel, Worker } from 'node:worker_threads';
import { BrazierError, hasCode, messageOf, reportOf } from '../errors.js';
import type { StagePlan, Task, TaskOutcome } from '../plan/stage.js';
import { Signal } from '../rpc/blocking-client.js';
import { serveBlocking, wakeSlot } from '../rpc/blocking-server.js';
import { MIB } from '../settings/units.js';
import type { MemoryLayout } from '../storage/memory-layout.js';
import type { FromSlot, SlotData, ToSlot } from './slot-messages.js';

/** How long a killed task has to notice, and a closing slot to dispose of its values. */
const KILL_GRACE_MS = 1000;
const SHUTDOWN_GRACE_MS = 5000;
/** A lineage of whole-partition operators is read through as many nested iterators. */
const STACK_MB = 64;

/** The I/O thread's handle on one worker thread. A slot whose thread has ended is replaced, not reused. */
export class Slot {
  /** The tasks that it was handed, until it has said that they ended. */
  private readonly hand: Task[] = [];
  private tickets = 0;
  private readonly worker: Worker;
  private readonly signals = new Int32Array(new SharedArrayBuffer(4 * Object.keys(Signal).length));
  private readonly channel = new MessageChannel();
  private readonly knownStages = new Set<number>();
  private readonly exited: Promise<void>;
  private crash?: unknown;
  private terminator?: NodeJS.Timeout;
  private hasEndedATask = false;
  private isEnding = false;
  private isStopping = false;

  constructor(layout: MemoryLayout, onMessage: (message: FromSlot) => void, onExit: (unstarted: Task[]) => void) {
    // A heap size from NODE_OPTIONS would silently override the resource limits.
    if (/max[-_]old[-_]space/.test(`${process.env.NODE_OPTIONS} ${process.execArgv}`)) {
      setFlagsFromString('--max-old-space-size=0');
    }
    this.signals[Signal.KilledTask] = -1;
    this.worker = new Worker(new URL('./slot-main.js', import.meta.url), {
      workerData: { port: this.channel.port2, signals: this.signals } satisfies SlotData,
      transferList: [this.channel.port2],
      execArgv: [],
      resourceLimits: {
        maxYoungGenerationSizeMb: layout.youngGeneration / MIB,
        maxOldGenerationSizeMb: layout.oldGeneration / MIB,
        stackSizeMb: STACK_MB,
      },
    });
    const receive = (message: FromSlot) => {
      if (message.type === 'taskEnded') this.taskEnded();
      onMessage(message);
    };
    this.worker.on('message', receive).on('error', (error) => (this.crash = error));
    this.exited = new Promise((resolve) => {
      this.worker.on('exit', (code) => {
        clearTimeout(this.terminator);
        // A thread that cannot even start must fail a task, or it would be replaced for ever.
        const unclaimed = this.hasEndedATask ? this.takeBack() : [];
        const [running, ...waiting] = this.hand.splice(0);
        onExit([...waiting, ...unclaimed]);
        const lastWords = this.reportOfExit(running, code);
        if (lastWords) onMessage(lastWords);
        resolve();
      });
    });
    this.worker.unref();
  }

  get isIdle(): boolean {
    return this.hand.length === 0;
  }

  get takesTasks(): boolean {
    return this.isIdle && !this.isEnding;
  }

  /** Whether tasks may wait behind its running one. */
  get hasBacklog(): boolean {
    return this.hand.length > 1;
  }

  /** As the slot last saw it. */
  get heapUsed(): number {
    return this.signals[Signal.HeapKibibytes] * 1024;
  }

  serve(services: object): void {
    serveBlocking(this.channel.port1, this.signals, services);
  }

  send(message: ToSlot): void {
    this.worker.postMessage(message);
  }

  run(tasks: Task[], plan: StagePlan): void {
    const isKnown = this.knownStages.has(plan.taskSetId);
    this.send({ type: 'run', tasks, firstTicket: this.tickets, plan: isKnown ? undefined : plan });
    this.knownStages.add(plan.taskSetId);
    this.hand.push(...tasks);
    this.tickets += tasks.length;
  }

  holds(taskId: number): boolean {
    return this.hand.some((task) => task.taskId === taskId);
  }

  /** Gives the tasks that it has not started, and now never will. */
  takeBack(): Task[] {
    const unclaimed = this.tickets - Atomics.exchange(this.signals, Signal.NextTicket, this.tickets);
    return this.hand.splice(this.hand.length - unclaimed);
  }

  closeStage(taskSetId: number): void {
    if (this.knownStages.delete(taskSetId)) this.send({ type: 'stageClosed', taskSetId });
  }

  /** After `takeBack`, only the last of its tasks can be running. The ends of the others are on their way. */
  kill(taskId: number): void {
    if (this.hand.at(-1)?.taskId !== taskId || this.isKilled(taskId)) return;
    Atomics.store(this.signals, Signal.KilledTask, taskId);
    wakeSlot(this.signals);
    this.send({ type: 'kill', taskId });
    this.terminateAfter(KILL_GRACE_MS);
  }

  /** A running task is killed first, so that its listeners run. */
  async stop(): Promise<void> {
    this.worker.ref();
    this.isStopping = true;
    this.takeBack();
    if (this.isIdle) this.shutDown();
    else this.kill(this.hand.at(-1)!.taskId);
    await this.exited;
  }

  private taskEnded(): void {
    this.hasEndedATask = true;
    this.hand.shift();
    if (!this.isIdle) return;
    clearTimeout(this.terminator);
    if (this.isStopping) this.shutDown();
  }

  private shutDown(): void {
    this.send({ type: 'shutdown' });
    this.terminateAfter(SHUTDOWN_GRACE_MS);
  }

  private isKilled(taskId: number): boolean {
    return Atomics.load(this.signals, Signal.KilledTask) === taskId;
  }

  private terminateAfter(milliseconds: number): void {
    const terminate = () => {
      this.isEnding = true;
      void this.worker.terminate();
    };
    clearTimeout(this.terminator);
    this.terminator = setTimeout(terminate, milliseconds).unref();
  }

  private reportOfExit(running: Task | undefined, code: number): FromSlot | undefined {
    if (running) {
      const { taskId } = running;
      const outcome: TaskOutcome = this.isKilled(taskId) ? { kind: 'killed' } : this.failureOfExit(code);
      return { type: 'taskEnded', taskId, outcome, metrics: {} };
    }
    if (this.crash === undefined) return undefined;
    const message = `Work that a finished task did not await has failed: ${messageOf(this.crash)}`;
    return { type: 'warning', key: 'unawaited work', message };
  }

  private failureOfExit(code: number): TaskOutcome {
    let error = this.crash ?? new BrazierError('TASK_EXITED', `The task called process.exit(${code}).`);
    if (hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY')) {
      error = new BrazierError(
        'OUT_OF_MEMORY',
        'The task filled its heap. Raise spark.executor.memory, or use more partitions.',
      );
    }
    return { kind: 'error', error: reportOf(error) };
  }
}
