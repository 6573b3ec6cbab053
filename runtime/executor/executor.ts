import { join } from 'node:path';
import { checkpointServices } from '../checkpoint/services.js';
import { reportOf } from '../errors.js';
import { fileServices } from '../io/services.js';
import { Logger } from '../log/logger.js';
import type { ExecutorAddress, MapStatuses, StagePlan, Task } from '../plan/stage.js';
import type { Application, DriverMessage, ExecutorMetrics, LinkToDriver } from '../rpc/messages.js';
import { Questions } from '../rpc/questions.js';
import { ShuffleBlockStore } from '../shuffle/block-store.js';
import { ShuffleFetcher } from '../shuffle/fetcher.js';
import { memoryLayout, type MemoryLayout } from '../storage/memory-layout.js';
import { makeScratchFolder, removeScratchFolder } from '../storage/scratch-folder.js';
import type { SharedStore } from '../storage/shared-store.js';
import { sharedCopy } from '../values/bytes.js';
import { ExecutorStorage, type SlotLease } from './executor-storage.js';
import type { Peers } from './peers.js';
import type { FromSlot } from './slot-messages.js';
import { SlotPool } from './slot-pool.js';
import { Slot } from './slot.js';
import type { SlotServices } from './task-run.js';

export interface ExecutorOptions {
  application: Application;
  address: ExecutorAddress;
  host: string;
  cores: number;
  driver: LinkToDriver;
  store: SharedStore;
  /** Absent in local mode. */
  peers?: Peers;
}

/** Runs the driver's tasks in its slots, and does their I/O on the thread that made it. */
export class Executor {
  private readonly log: Logger;
  private readonly layout: MemoryLayout;
  private readonly scratchFolder: string;
  private readonly pool = new SlotPool((taskSetId) => this.stages.get(taskSetId)!.plan);
  private readonly stages = new Map<number, { plan: StagePlan; mapStatuses: MapStatuses }>();
  private readonly questions = new Questions();
  private readonly keptAnswers = new Map<string, Promise<Uint8Array>>();
  private readonly shuffleBlocks: ShuffleBlockStore;
  private readonly storage: ExecutorStorage;
  private readonly fetcher: ShuffleFetcher;
  private readonly heartbeats: NodeJS.Timeout;
  private stopping?: Promise<void>;

  constructor(private readonly options: ExecutorOptions) {
    const { application, address, host, cores, driver, store, peers } = options;
    const tags = { application: application.applicationId, executor: address.executorId };
    this.log = new Logger(application.settings['spark.log.level'], tags);
    this.layout = memoryLayout(application.settings, cores);
    this.scratchFolder = makeScratchFolder(application.settings);
    const overflowFolder = join(this.scratchFolder, 'overflow');
    this.shuffleBlocks = new ShuffleBlockStore(application, store, overflowFolder, address, (...range) =>
      peers!.readOverflow(...range),
    );
    this.fetcher = new ShuffleFetcher(this.shuffleBlocks);
    this.storage = new ExecutorStorage(this.layout, this.scratchFolder, options);
    peers?.serve({
      readOverflow: (key, start, end) => this.shuffleBlocks.overflow.getRange(key, start, end),
      readBlockPiece: (blockId, index) => this.storage.blocks.readPiece(blockId, index),
    });
    for (let core = 0; core < cores; core++) this.addSlot();
    const { unified: unifiedMemory, offHeap: offHeapMemory } = this.layout;
    driver.send({ type: 'register', ...address, host, cores, unifiedMemory, offHeapMemory });
    const beat = () => driver.send({ type: 'heartbeat', metrics: this.metrics() });
    this.heartbeats = setInterval(beat, application.settings['spark.executor.heartbeatInterval']).unref();
  }

  get isIdle(): boolean {
    return this.pool.isIdle;
  }

  receive(message: Exclude<DriverMessage, { type: 'welcome' | 'shutdown' }>): void {
    if (this.stopping) return;
    switch (message.type) {
      case 'stage':
        return void this.stages.set(message.plan.taskSetId, message);
      case 'stageClosed':
        this.stages.delete(message.taskSetId);
        return this.pool.slots.forEach((slot) => slot.closeStage(message.taskSetId));
      case 'launch':
        return this.pool.submit(message.task);
      case 'kill':
        return this.kill(message.taskId);
      case 'answer':
        return this.questions.settle(message);
      case 'forget':
        this.keptAnswers.delete(message.key);
        return this.pool.slots.forEach((slot) => slot.send(message));
      case 'unpersist':
        return this.storage.blocks.unpersist(message.nodeId);
      case 'removeShuffle':
        // What cannot be removed now goes with the scratch folder.
        return void this.shuffleBlocks.removeOverflow(message.shuffleId).catch(() => {});
    }
  }

  stop(): Promise<void> {
    clearInterval(this.heartbeats);
    this.stopping ??= this.pool.stop().then(() => removeScratchFolder(this.scratchFolder));
    return this.stopping;
  }

  private kill(taskId: number): void {
    if (this.pool.kill(taskId) !== 'dropped') return;
    this.options.driver.send({ type: 'taskEnded', taskId, outcome: { kind: 'killed', unstarted: true }, metrics: {} });
  }

  private addSlot(): void {
    const lease = this.storage.lease();
    const replace = (unstarted: Task[]) => {
      lease.close();
      this.pool.remove(slot, unstarted);
      if (!this.stopping) this.addSlot();
    };
    const slot: Slot = new Slot(this.layout, (message) => this.relay(slot, message), replace);
    slot.serve(this.services(lease));
    slot.send({ type: 'start', application: this.options.application, scratchFolder: lease.folder });
    this.pool.add(slot);
  }

  private relay(slot: Slot, message: FromSlot): void {
    if (message.type === 'taskEnded') this.pool.deal();
    // The driver no longer listens to what slots say as they close their values.
    if (this.stopping && message.type === 'output') return this.log.output(message.stream, message.text);
    if (this.stopping && message.type === 'warning') return this.log.warn(message.message);
    if (message.type !== 'question') return this.options.driver.send(message);
    const { questionId } = message;
    this.askDriver(message.topic, message.question).then(
      (answer) => slot.send({ type: 'answer', questionId, answer }),
      (error: unknown) => slot.send({ type: 'answer', questionId, error: reportOf(error) }),
    );
  }

  private services(lease: SlotLease): SlotServices {
    const outputOf = (taskSetId: number, shuffleId: number) => this.stages.get(taskSetId)!.mapStatuses.get(shuffleId)!;
    return {
      ...lease.services,
      ...fileServices(this.options.application),
      ...checkpointServices(this.options.store, this.options.application.settings),
      askDriver: (topic, question) => this.askDriver(topic, question),
      askDriverOnce: (topic, key) => this.askDriverOnce(topic, key),
      putShuffleBlock: (...block) => this.shuffleBlocks.put(...block),
      keyKindsOfShuffle: (taskSetId, shuffleId) =>
        outputOf(taskSetId, shuffleId).statuses.reduce((kinds, status) => kinds | (status?.keyKinds ?? 0), 0),
      fetchShuffle: (taskSetId, shuffleId, reducer) =>
        this.fetcher.fetch(shuffleId, outputOf(taskSetId, shuffleId), reducer),
    };
  }

  private askDriver(topic: string, question: unknown): Promise<unknown> {
    return this.questions.ask((questionId) =>
      this.options.driver.send({ type: 'question', questionId, topic, question }),
    );
  }

  private askDriverOnce(topic: string, key: string): Promise<Uint8Array> {
    let answer = this.keptAnswers.get(key);
    if (!answer) {
      answer = this.askDriver(topic, key).then((bytes) => sharedCopy(bytes as Uint8Array));
      answer.catch(() => this.keptAnswers.delete(key));
      this.keptAnswers.set(key, answer);
    }
    return answer;
  }

  private metrics(): ExecutorMetrics {
    const heapMemory = this.pool.slots.reduce((sum, slot) => sum + slot.heapUsed, 0);
    return { residentMemory: process.memoryUsage.rss(), heapMemory, ...this.storage.metrics() };
  }
}
