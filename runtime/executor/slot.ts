import { setFlagsFromString } from 'node:v8';
import { MessageChannel, Worker } from 'node:worker_threads';
import { BrazierError, hasCode, reportOf } from '../errors.js';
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
  /** The running task. */
  taskId?: number;
  private readonly worker: Worker;
  private readonly signals = new Int32Array(new SharedArrayBuffer(12));
  private readonly channel = new MessageChannel();
  private readonly knownStages = new Set<number>();
  private readonly exited: Promise<void>;
  private crash?: unknown;
  private terminator?: NodeJS.Timeout;

  constructor(layout: MemoryLayout, onMessage: (message: FromSlot) => void, onExit: () => void) {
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
      if (message.type === 'taskEnded') {
        this.taskId = undefined;
        clearTimeout(this.terminator);
      }
      onMessage(message);
    };
    this.worker.on('message', receive).on('error', (error) => (this.crash = error));
    this.exited = new Promise((resolve) => {
      this.worker.on('exit', (code) => {
        clearTimeout(this.terminator);
        const { taskId } = this;
        onExit();
        if (taskId !== undefined)
          receive({ type: 'taskEnded', taskId, outcome: this.outcomeOfExit(code), metrics: {} });
        resolve();
      });
    });
    this.worker.unref();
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

  run(task: Task, plan: StagePlan): void {
    this.taskId = task.taskId;
    this.send(this.knownStages.has(task.taskSetId) ? { type: 'run', task } : { type: 'run', task, plan });
    this.knownStages.add(task.taskSetId);
  }

  closeStage(taskSetId: number): void {
    if (this.knownStages.delete(taskSetId)) this.send({ type: 'stageClosed', taskSetId });
  }

  kill(): void {
    if (this.taskId === undefined || this.isKilled) return;
    Atomics.store(this.signals, Signal.KilledTask, this.taskId);
    wakeSlot(this.signals);
    this.send({ type: 'kill', taskId: this.taskId });
    this.terminateAfter(KILL_GRACE_MS);
  }

  async stop(): Promise<void> {
    this.worker.ref();
    if (this.taskId === undefined) {
      this.send({ type: 'shutdown' });
      this.terminateAfter(SHUTDOWN_GRACE_MS);
    } else {
      void this.worker.terminate();
    }
    await this.exited;
  }

  private get isKilled(): boolean {
    return Atomics.load(this.signals, Signal.KilledTask) === this.taskId;
  }

  private terminateAfter(milliseconds: number): void {
    clearTimeout(this.terminator);
    this.terminator = setTimeout(() => void this.worker.terminate(), milliseconds).unref();
  }

  private outcomeOfExit(code: number): TaskOutcome {
    if (this.isKilled) return { kind: 'killed' };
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
