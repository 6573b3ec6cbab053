import { setFlagsFromString } from 'node:v8';
import { MessageChannel, Worker } from 'node:worker_threads';
import { BrazierError, hasCode, messageOf, reportOf } from '../../shared/errors.js';
import type { StagePlan, Task, TaskOutcome } from '../../shared/plan/stage.js';
import { Signal } from '../../shared/rpc/blocking-client.js';
import { serveBlocking, wakeSlot } from '../../shared/rpc/blocking-server.js';
import { executorMemoryName } from '../../shared/settings/memory-advice.js';
import { MIB } from '../../shared/settings/units.js';
import type { MemoryLayout } from '../../shared/memory/memory-layout.js';
import type { FromSlot, SlotData, ToSlot } from './slot-messages.js';

/** A killed task has this long to stop before its thread is terminated. */
const KILL_GRACE_MS = 1000;
/** A slot that shuts down has this long to dispose of its values. */
const SHUTDOWN_GRACE_MS = 5000;
/** Waking a thread is costly, so news of a closed stage waits this long for a batch to travel with. */
const CLOSE_DELAY_MS = 100;
/** The stack is large because each whole-partition operator in a lineage adds a nested iterator. */
const STACK_MB = 64;

/** Controls one worker thread from the I/O thread. A slot whose thread has ended is replaced, not reused. */
export class Slot {
  /** Holds each task that was sent to the thread, until the thread reports its end. */
  private readonly batch: Task[] = [];
  private tasksSent = 0;
  private readonly worker: Worker;
  private readonly signals = new Int32Array(new SharedArrayBuffer(4 * Object.keys(Signal).length));
  private readonly channel = new MessageChannel();
  private readonly knownStages = new Set<number>();
  private readonly closedStages: number[] = [];
  private closeTimer?: NodeJS.Timeout;
  private readonly exited: Promise<void>;
  private crash?: unknown;
  private terminateTimer?: NodeJS.Timeout;
  private hasEndedATask = false;
  private isTerminating = false;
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
    this.worker.on('message', receive);
    this.worker.on('error', (error) => {
      this.crash = error;
    });
    this.exited = new Promise((resolve) => {
      this.worker.on('exit', (code) => {
        clearTimeout(this.terminateTimer);
        // A thread that cannot even start must fail a task, or it would be replaced for ever.
        const unstarted = this.hasEndedATask ? this.reclaimUnstarted() : [];
        const [running, ...waiting] = this.batch.splice(0);
        onExit([...waiting, ...unstarted]);
        const report = this.reportOfExit(running, code);
        if (report) onMessage(report);
        resolve();
      });
    });
    this.worker.unref();
  }

  get isIdle(): boolean {
    return this.batch.length === 0;
  }

  get isAvailable(): boolean {
    return this.isIdle && !this.isTerminating;
  }

  /** Tells whether tasks may be waiting behind the running one. */
  get hasBacklog(): boolean {
    return this.batch.length > 1;
  }

  /** Gives the bytes of heap that the thread used when its latest batch ended. */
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
    const closedStages = this.closedStages.splice(0);
    this.send({
      type: 'run',
      tasks,
      firstSequenceNumber: this.tasksSent,
      plan: isKnown ? undefined : plan,
      closedStages,
    });
    this.knownStages.add(plan.taskSetId);
    this.batch.push(...tasks);
    this.tasksSent += tasks.length;
  }

  holds(taskId: number): boolean {
    return this.batch.some((task) => task.taskId === taskId);
  }

  /** Takes back and returns the tasks that the thread has not started. It will never start them. */
  reclaimUnstarted(): Task[] {
    const unstarted = this.tasksSent - Atomics.exchange(this.signals, Signal.NextSequenceNumber, this.tasksSent);
    return this.batch.splice(this.batch.length - unstarted);
  }

  closeStage(taskSetId: number): void {
    if (!this.knownStages.delete(taskSetId)) return;
    this.closedStages.push(taskSetId);
    this.closeTimer ??= setTimeout(() => this.sendClosedStages(), CLOSE_DELAY_MS).unref();
  }

  sendClosedStages(): void {
    clearTimeout(this.closeTimer);
    this.closeTimer = undefined;
    for (const taskSetId of this.closedStages.splice(0)) this.send({ type: 'stageClosed', taskSetId });
  }

  /**
   * Kills a running task. After `reclaimUnstarted`, only the last task of the batch can be running: the others have
   * ended, and their reports are on the way.
   */
  kill(taskId: number): void {
    if (this.batch.at(-1)?.taskId !== taskId || this.isKilled(taskId)) return;
    Atomics.store(this.signals, Signal.KilledTask, taskId);
    wakeSlot(this.signals);
    this.send({ type: 'kill', taskId });
    this.terminateAfter(KILL_GRACE_MS);
  }

  /** Ends the thread. A running task is killed first, so that its completion listeners run. */
  async stop(): Promise<void> {
    this.worker.ref();
    this.isStopping = true;
    this.reclaimUnstarted();
    if (this.isIdle) this.shutDown();
    else this.kill(this.batch.at(-1)!.taskId);
    await this.exited;
  }

  private taskEnded(): void {
    this.hasEndedATask = true;
    this.batch.shift();
    if (!this.isIdle) return;
    clearTimeout(this.terminateTimer);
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
      this.isTerminating = true;
      void this.worker.terminate();
    };
    clearTimeout(this.terminateTimer);
    this.terminateTimer = setTimeout(terminate, milliseconds).unref();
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
        `The task filled its heap. Raise ${executorMemoryName()}, or use more partitions.`,
      );
    }
    return { kind: 'error', error: reportOf(error) };
  }
}
