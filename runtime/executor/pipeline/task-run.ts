import type { MessagePort } from 'node:worker_threads';
import type { CheckpointServices } from '../../shared/checkpoint/services.js';
import type { FileServices } from '../../shared/formats/access/services.js';
import type { MemoServices } from '../../shared/memo/services.js';
import type { FetchFailure, Metric, StageNode, StagePlan, Task, TaskMetrics } from '../../shared/plan/stage.js';
import type { BlockingClient } from '../../shared/rpc/blocking-client.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';
import type { ShuffleServices } from '../shuffle/services.js';
import { Workspace } from '../spill/workspace.js';
import type { StorageServices } from '../blocks/slot-account.js';
import type { DriverServices, RunningTask } from '../../shared/task/running-task.js';
import type { Batch } from '../../shared/values/column.js';
import type { PeerBlockServices } from '../blocks/executor-storage.js';
import { Flow } from './flow.js';

interface DatabaseServices {
  /** Starts the slot's DuckDB, and gives the port of its thread. */
  openDatabase(): Promise<MessagePort>;
}

export type SlotServices = DriverServices &
  DatabaseServices &
  ShuffleServices &
  FileServices &
  MemoServices &
  StorageServices &
  PeerBlockServices &
  CheckpointServices;

/** All tasks of one slot share this. */
export interface SlotEnvironment {
  application: ApplicationInfo;
  scratchFolder: string;
  io: BlockingClient<SlotServices>;
  warn(key: string, message: string): void;
  askDriver(topic: string, question: unknown): Promise<unknown>;
}

export interface LoadedStage {
  plan: StagePlan;
  nodes: Map<number, StageNode>;
}

/** This is one attempt of one task, in its slot. */
export class TaskRun implements RunningTask<SlotServices> {
  readonly application: ApplicationInfo;
  readonly stage: StagePlan;
  readonly io: BlockingClient<SlotServices>;
  readonly workspace: Workspace;
  readonly metrics: TaskMetrics = {};
  readonly accumulators = new Map<number, () => Uint8Array>();
  /** The failure is kept here, so that the user's `catch` cannot hide it. */
  fetchFailure?: FetchFailure;
  private readonly endListeners: ((error?: unknown) => unknown)[] = [];
  private readonly failureListeners: ((error: unknown) => unknown)[] = [];
  /** This is made at its first use, which most tasks never have. */
  private aborter?: AbortController;
  private isAborted = false;

  constructor(
    readonly slot: SlotEnvironment,
    private readonly loaded: LoadedStage,
    readonly task: Task,
  ) {
    this.application = slot.application;
    this.stage = loaded.plan;
    this.io = slot.io;
    this.workspace = new Workspace(this, slot.scratchFolder);
  }

  get signal(): AbortSignal {
    this.aborter ??= new AbortController();
    if (this.isAborted) this.aborter.abort();
    return this.aborter.signal;
  }

  node(id: number): StageNode {
    return this.loaded.nodes.get(id)!;
  }

  flow(batches: Iterable<Batch> | AsyncIterable<Batch>): Flow {
    return new Flow(batches, this.io);
  }

  count(metric: Metric, amount: number): void {
    this.metrics[metric] = (this.metrics[metric] ?? 0) + amount;
  }

  warn(key: string, message: string): void {
    this.slot.warn(key, message);
  }

  askDriver(topic: string, question: unknown): Promise<unknown> {
    return this.slot.askDriver(topic, question);
  }

  onEnd(listener: (error?: unknown) => unknown): void {
    this.endListeners.push(listener);
  }

  onFailure(listener: (error: unknown) => unknown): void {
    this.failureListeners.push(listener);
  }

  abort(): void {
    this.isAborted = true;
    this.aborter?.abort();
  }

  /** Runs every listener, those for a failure first, and resolves to the task's first failure. */
  async end(failure?: { error: unknown }): Promise<{ error: unknown } | undefined> {
    const nextListener = () => (failure && this.failureListeners.pop()) ?? this.endListeners.pop();
    for (let listener = nextListener(); listener; listener = nextListener()) {
      try {
        await listener(failure?.error);
      } catch (error) {
        failure ??= { error };
      }
    }
    this.abort();
    this.workspace.close();
    if (this.workspace.peakBytes > 0) this.count('peakExecutionMemory', Math.round(this.workspace.peakBytes));
    return failure;
  }
}
