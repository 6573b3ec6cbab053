import { ContextCleaner } from '../cluster/context-cleaner.js';
import { ExecutorDemand, limitsFor } from '../cluster/executor-demand.js';
import { startExecutorSource, type ExecutorSource, type SourceHost } from '../cluster/executor-source.js';
import type { Master } from '../cluster/master.js';
import { SchedulerBackend } from '../cluster/scheduler-backend.js';
import { freeDroppedData } from '../cluster/stored-data.js';
import { BrazierError, messageOf } from '../errors.js';
import { Logger } from '../log/logger.js';
import { EventBus } from '../monitor/events.js';
import { startMonitor, type Monitor } from '../monitor/monitor.js';
import type { Application } from '../rpc/messages.js';
import { makeScratchFolder, removeScratchFolder } from '../storage/scratch-folder.js';
import { freeSharedKeysSync, openSharedStore, type SharedStore } from '../storage/shared-store.js';
import { applicationPrefix, attemptPrefix } from '../storage/store-keys.js';
import type { Configuration } from './configuration.js';
import { stopAtProcessEnd } from './process-end.js';

/** The running parts behind a SparkContext, from their start to their stop. */
export class Driver {
  readonly application: Application;
  readonly master: Master;
  readonly log: Logger;
  readonly events = new EventBus();
  readonly backend: SchedulerBackend;
  readonly cleaner: ContextCleaner;
  store!: SharedStore;
  monitor!: Monitor;
  /** Runs at the stop, once no task can write any more. */
  beforeStoreCloses?: () => Promise<void>;
  private source?: ExecutorSource;
  private demand?: ExecutorDemand;
  private stopping?: Promise<void>;
  private readonly forgetProcessEnd = stopAtProcessEnd({ stop: () => this.stop(), abandon: () => this.abandon() });

  private constructor({ application, master }: Configuration) {
    this.application = application;
    this.master = master;
    this.log = new Logger(application.settings['spark.log.level'], { application: application.applicationId });
    this.cleaner = new ContextCleaner(application.settings, this.log);
    this.backend = new SchedulerBackend(application, this.events, this.log);
  }

  static async start(configuration: Configuration): Promise<Driver> {
    const driver = new Driver(configuration);
    try {
      await driver.startParts();
      return driver;
    } catch (error) {
      await driver.stop();
      throw error;
    }
  }

  stop(): Promise<void> {
    return (this.stopping ??= this.stopParts());
  }

  private async startParts(): Promise<void> {
    const { application, backend, events, log } = this;
    const { applicationId, appName, attempt, settings } = application;
    if (settings['spark.redis.url'] === undefined) application.storeFolder = makeScratchFolder(settings);
    this.store = await openSharedStore(application, log);
    // A driver that was killed has left its shuffles behind.
    if (attempt > 1) await this.store.removePrefix(attemptPrefix({ applicationId, attempt: attempt - 1 }));
    this.monitor = await startMonitor(application, events, log);
    events.publish({ type: 'applicationStarted', applicationId, appName, attempt, master: settings['spark.master']! });
    const limits = limitsFor(this.master, settings);
    const host: SourceHost = {
      application,
      store: this.store,
      events,
      log,
      accept: (link) => backend.accept(link),
      executorEnded: (executorId, reason) => backend.executorEnded(executorId, reason),
      fail: (error) => backend.fail(error),
    };
    freeDroppedData(host, backend, this.cleaner);
    this.source = await startExecutorSource(this.master, host);
    this.demand = new ExecutorDemand(limits, settings, backend, this.source);
    events.subscribe((event) => event.type === 'executorRemoved' && this.demand?.executorRemoved(event.executorId));
  }

  private async stopParts(): Promise<void> {
    this.backend.stop(new BrazierError('CONTEXT_STOPPED', 'The SparkContext was stopped.'));
    this.demand?.stop();
    await Promise.all([this.cleaner.stop(), this.source?.stop()]);
    await this.beforeStoreCloses?.();
    if (this.store) await this.freeStore();
    if (this.application.storeFolder) removeScratchFolder(this.application.storeFolder);
    this.events.publish({ type: 'applicationEnded' });
    await this.monitor?.stop();
    this.forgetProcessEnd();
  }

  private async freeStore(): Promise<void> {
    await this.store.removePrefix(this.ownPrefix).catch((error: unknown) => {
      this.log.warn(`The keys ${this.ownPrefix}* could not be freed: ${messageOf(error)}`);
    });
    this.store.close();
  }

  private abandon(): void {
    if (this.store && !this.application.storeFolder) freeSharedKeysSync(this.application, this.ownPrefix);
  }

  /** In a pod, named checkpoints must outlive a failed attempt. The operator frees them. */
  private get ownPrefix(): string {
    const { application } = this;
    return this.master.kind === 'kubernetes'
      ? attemptPrefix(application)
      : applicationPrefix(application.applicationId);
  }
}
