import { join } from 'node:path';
import { checkpointServices } from '../shared/checkpoint/services.js';
import { reportOf } from '../shared/errors.js';
import { fileServices } from '../shared/formats/access/services.js';
import { Logger } from '../shared/log/logger.js';
import { SEGMENTS_TOPIC } from '../shared/plan/segments.js';
import type { ExecutorAddress, ShuffleInput, StagePlan, Task } from '../shared/plan/stage.js';
import type { DriverMessage, ExecutorMetrics, LinkToDriver } from '../shared/rpc/messages.js';
import type { ApplicationInfo } from '../shared/settings/application-info.js';
import { Questions } from '../shared/rpc/questions.js';
import { ShuffleBlockStore } from './shuffle/block-store.js';
import { ShuffleFetcher } from './shuffle/fetcher.js';
import { memoServices } from '../shared/memo/services.js';
import { memoryLayout, type MemoryLayout } from '../shared/memory/memory-layout.js';
import { makeScratchFolder, removeScratchFolder } from '../shared/disk/scratch-folder.js';
import type { SharedStore } from '../shared/store/shared-store.js';
import { sharedCopy } from '../shared/values/bytes.js';
import { ExecutorStorage, type SlotLease } from './blocks/executor-storage.js';
import type { Peers } from './blocks/peers.js';
import type { FromSlot } from './slot/slot-messages.js';
import { SlotPool } from './slot/slot-pool.js';
import { Slot } from './slot/slot.js';
import type { SlotServices } from './pipeline/task-run.js';
import { sqlMemoryOfSlot } from '../shared/sql/database/memory.js';
import { DatabaseOfSlot } from './sql/thread/database-thread.js';

interface ExecutorOptions {
  application: ApplicationInfo;
  address: ExecutorAddress;
  host: string;
  cores: number;
  driver: LinkToDriver;
  store: SharedStore;
  /** Local mode has one executor, and so no peers. */
  peers?: Peers;
}

/** Runs the driver's tasks in its slots. The thread that made it does their I/O, and is called the I/O thread. */
export class Executor {
  private readonly log: Logger;
  private readonly layout: MemoryLayout;
  private readonly scratchFolder: string;
  private readonly pool = new SlotPool((taskSetId) => this.stages.get(taskSetId)!.plan);
  private readonly stages = new Map<number, { plan: StagePlan; shuffles: Map<number, ShuffleInput> }>();
  private readonly databases = new Set<DatabaseOfSlot>();
  private readonly questions = new Questions();
  private readonly cachedAnswers = new Map<string, Promise<Uint8Array>>();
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
    this.fetcher = new ShuffleFetcher(this.shuffleBlocks, (question) => this.askDriver(SEGMENTS_TOPIC, question));
    this.storage = new ExecutorStorage(this.layout, this.scratchFolder, options);
    peers?.serve({
      readOverflow: (key, start, end) => this.shuffleBlocks.overflow.getRange(key, start, end),
      readBlockPiece: (blockId, index) => this.storage.blocks.readPiece(blockId, index),
    });
    for (let core = 0; core < cores; core++) this.addSlot();
    const { unified: unifiedMemory, offHeap: offHeapMemory } = this.layout;
    driver.send({ type: 'register', ...address, host, cores, unifiedMemory, offHeapMemory });
    const sendHeartbeat = () => driver.send({ type: 'heartbeat', metrics: this.metrics() });
    this.heartbeats = setInterval(sendHeartbeat, application.settings['spark.executor.heartbeatInterval']).unref();
  }

  get isIdle(): boolean {
    return this.pool.isIdle;
  }

  receive(message: Exclude<DriverMessage, { type: 'welcome' | 'shutdown' }>): void {
    if (this.stopping) return;
    switch (message.type) {
      case 'stage':
        this.stages.set(message.plan.taskSetId, message);
        return;
      case 'stageClosed':
        return this.closeStage(message.taskSetId);
      case 'launch':
        return this.pool.submit(message.task);
      case 'kill':
        return this.kill(message.taskId);
      case 'answer':
        return this.questions.settle(message);
      case 'forget':
        this.cachedAnswers.delete(message.key);
        return this.pool.slots.forEach((slot) => slot.send(message));
      case 'unpersist':
        return this.storage.blocks.unpersist(message.nodeId);
      case 'removeShuffle':
        // Any block that cannot be removed now is removed later with the scratch folder.
        this.shuffleBlocks.removeOverflow(message.shuffleId).catch(() => {});
        return;
    }
  }

  stop(): Promise<void> {
    clearInterval(this.heartbeats);
    this.stopping ??= this.stopParts();
    return this.stopping;
  }

  private async stopParts(): Promise<void> {
    await this.pool.stop();
    await Promise.all([...this.databases].map((database) => database.close()));
    removeScratchFolder(this.scratchFolder);
  }

  /** Nothing is started until the slot runs its first query. */
  private newDatabase(lease: SlotLease): DatabaseOfSlot {
    const { application, cores } = this.options;
    const options = {
      timeZone: application.settings['spark.sql.session.timeZone'],
      memoryBytes: sqlMemoryOfSlot(application.settings, cores),
      spillFolder: join(lease.folder, 'sql-spill'),
      slots: cores,
    };
    const database = new DatabaseOfSlot(options, (error) => this.log.error(`DuckDB's thread failed: ${error.stack}`));
    this.databases.add(database);
    return database;
  }

  private closeStage(taskSetId: number): void {
    this.stages.delete(taskSetId);
    for (const slot of this.pool.slots) {
      slot.closeStage(taskSetId);
      // A slot sends the last part of a stage's profile when it hears that the stage has closed.
      if (this.options.application.settings['spark.profile.enabled']) slot.sendClosedStages();
    }
  }

  private kill(taskId: number): void {
    if (this.pool.kill(taskId) !== 'dropped') return;
    this.options.driver.send({ type: 'taskEnded', taskId, outcome: { kind: 'killed', unstarted: true }, metrics: {} });
  }

  /** Starts a slot, and another in its place whenever its thread ends. */
  private addSlot(): void {
    const lease = this.storage.lease();
    const database = this.newDatabase(lease);
    const replace = (unstarted: Task[]) => {
      lease.close();
      void database.close().then(() => this.databases.delete(database));
      this.pool.remove(slot, unstarted);
      if (!this.stopping) this.addSlot();
    };
    const slot: Slot = new Slot(this.layout, (message) => this.onSlotMessage(slot, message), replace);
    slot.serve(this.services(lease, database));
    slot.send({ type: 'start', application: this.options.application, scratchFolder: lease.folder });
    this.pool.add(slot);
  }

  private onSlotMessage(slot: Slot, message: FromSlot): void {
    if (message.type === 'taskEnded') this.pool.assignTasks();
    // A stopping driver no longer listens, so what slots print while they dispose of their values is logged here.
    if (this.stopping && message.type === 'output') return this.log.output(message.stream, message.text);
    if (this.stopping && message.type === 'warning') return this.log.warn(message.message);
    if (message.type !== 'question') return this.options.driver.send(message);
    const { questionId } = message;
    this.askDriver(message.topic, message.question).then(
      (answer) => slot.send({ type: 'answer', questionId, answer }),
      (error: unknown) => slot.send({ type: 'answer', questionId, error: reportOf(error) }),
    );
  }

  private services(lease: SlotLease, database: DatabaseOfSlot): SlotServices {
    const inputOf = (taskSetId: number, shuffleId: number) => this.stages.get(taskSetId)!.shuffles.get(shuffleId)!;
    return {
      ...lease.services,
      openDatabase: () => database.openDatabase(),
      ...fileServices(this.options.application),
      ...checkpointServices(this.options.store, this.options.application.settings),
      ...memoServices(this.options.application.settings),
      askDriver: (topic, question) => this.askDriver(topic, question),
      askDriverOnce: (topic, key) => this.askDriverOnce(topic, key),
      putShuffleBlock: (...block) => this.shuffleBlocks.put(...block),
      keyTypesOfShuffle: (taskSetId, shuffleId) => inputOf(taskSetId, shuffleId).keyTypes,
      fetchShuffle: (question) => this.fetcher.fetch(question, inputOf(question.taskSetId, question.shuffleId)),
    };
  }

  private askDriver(topic: string, question: unknown): Promise<unknown> {
    return this.questions.ask((questionId) =>
      this.options.driver.send({ type: 'question', questionId, topic, question }),
    );
  }

  private askDriverOnce(topic: string, key: string): Promise<Uint8Array> {
    let answer = this.cachedAnswers.get(key);
    if (!answer) {
      answer = this.askDriver(topic, key).then((bytes) => sharedCopy(bytes as Uint8Array));
      answer.catch(() => this.cachedAnswers.delete(key));
      this.cachedAnswers.set(key, answer);
    }
    return answer;
  }

  private metrics(): ExecutorMetrics {
    const heapMemory = this.pool.slots.reduce((sum, slot) => sum + slot.heapUsed, 0);
    return { residentMemory: process.memoryUsage.rss(), heapMemory, ...this.storage.metrics() };
  }
}
