import { ContextCleaner } from '../cluster/context-cleaner.js';
import { ExecutorDemand, limitsFor } from '../cluster/executor-demand.js';
import { startExecutorSource, type ExecutorSource, type SourceHost } from '../cluster/executor-source.js';
import type { Master } from '../cluster/master.js';
import { SchedulerBackend } from '../cluster/scheduler-backend.js';
import { dropShuffle, freeDroppedData } from '../cluster/stored-data.js';
import { BrazierError, messageOf } from '../../shared/errors.js';
import { thisProcess } from '../../shared/file-systems/process-identity.js';
import { Logger } from '../../shared/log/logger.js';
import { EventBus } from '../events/events.js';
import { startMonitor, type Monitor } from '../monitor/monitor.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';
import { makeScratchFolder, removeScratchFolder } from '../../shared/disk/scratch-folder.js';
import { freeSharedKeysSync, openSharedStore, type SharedStore } from '../../shared/store/shared-store.js';
import { applicationPrefix, attemptPrefix } from '../../shared/store/store-keys.js';
import type { Configuration } from './configuration.js';
import { OutcomeReporter } from './outcome-reporter.js';
import { stopAtProcessEnd } from './process-end.js';

/** The driver holds the running parts behind a SparkContext, from their start to their stop. */
export class Driver {
  readonly application: ApplicationInfo;
  readonly master: Master;
  readonly log: Logger;
  readonly events = new EventBus();
  readonly backend: SchedulerBackend;
  readonly cleaner: ContextCleaner;
  store!: SharedStore;
  monitor!: Monitor;
  /** This runs at the stop, once no task can write any more. */
  beforeStoreCloses?: () => Promise<void>;
  private source?: ExecutorSource;
  private demand?: ExecutorDemand;
  private stopping?: Promise<void>;
  private outcomeReporter?: OutcomeReporter;
  private readonly stopController = new AbortController();
  /** This aborts when the driver begins to stop. */
  readonly stopSignal: AbortSignal = this.stopController.signal;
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
      driver.outcomeReporter?.startFailed(error);
      await driver.stop();
      throw error;
    }
  }

  stop(): Promise<void> {
    this.stopping ??= this.stopParts();
    return this.stopping;
  }

  /** Frees a shuffle that no job will read again. It does so in the background. */
  freeShuffle(shuffleId: number): void {
    this.cleaner.run(() => dropShuffle(this, this.backend, shuffleId));
  }

  private async startParts(): Promise<void> {
    const { application, backend, events, log } = this;
    const { applicationId, appName, attempt, settings } = application;
    if (settings['spark.redis.url'] === undefined) application.storeFolder = makeScratchFolder(settings);
    this.store = await openSharedStore(application, log);
    // A driver that was killed has left its shuffles behind.
    if (attempt > 1) await this.store.removePrefix(attemptPrefix({ applicationId, attempt: attempt - 1 }));
    this.monitor = await startMonitor(application, events, log);
    const master = settings['spark.master']!;
    events.publish({ type: 'applicationStarted', applicationId, appName, attempt, master, process: thisProcess() });
    this.outcomeReporter = new OutcomeReporter(events, this.monitor);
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
    events.subscribe((event) => {
      if (event.type === 'executorRemoved') this.demand?.executorRemoved(event.executorId);
    });
  }

  private async stopParts(): Promise<void> {
    const reason = new BrazierError('CONTEXT_STOPPED', 'The SparkContext was stopped.');
    this.stopController.abort(reason);
    this.backend.stop(reason);
    this.demand?.stop();
    await Promise.all([this.cleaner.stop(), this.source?.stop()]);
    await this.beforeStoreCloses?.();
    if (this.store) await this.freeStore();
    if (this.application.storeFolder) removeScratchFolder(this.application.storeFolder);
    await this.outcomeReporter?.contextStopped();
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
