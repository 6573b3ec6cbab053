import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { BrazierError, messageOf } from '../../../shared/errors.js';
import { formatDuration, plural } from '../../../shared/format.js';
import { finishAtSignal } from '../../application/process-end.js';
import type { Engine } from '../../engine/engine.js';
import { PROPERTY } from '../../jobs/job-scopes.js';
import type { JobSpec } from '../../jobs/job.js';
import { freeingShuffles } from './batch-shuffles.js';
import type { Batch, Batches } from './batches.js';
import type { StreamSettings } from './options.js';
import type { Sink } from './sink.js';

/** This describes a batch that is committed. */
export interface StreamingQueryProgress {
  batchId: number;
  /** The batch began at this time. */
  timestamp: Date;
  /** It took this long, from the search for new files to the commit. */
  durationMs: number;
  numInputFiles: number;
  numInputBytes: number;
  /** This many new files were left for later batches. */
  numFilesOutstanding: number;
}

/** A query that finds no new file waits at least this long before it looks again. */
const MIN_IDLE_MS = 50;
/** After a signal, the process waits this long for a cancelled batch, whose own code may never return. */
const CANCEL_WAIT_MS = 5000;

/** This runs the batches of a streaming query, from its start until it ends, fails or is stopped. */
export class StreamRun {
  readonly runId: string = randomUUID();
  readonly id: string;
  /** It rejects if the query fails. */
  readonly ended: Promise<void>;
  isActive = true;
  /** A signal is ending the process, so the program must not go on as if the query had finished. */
  isInterrupted = false;
  lastProgress?: StreamingQueryProgress;
  private readonly stopping = new AbortController();
  private readonly cancelling = new AbortController();
  private readonly write: ReturnType<Sink['open']>;

  constructor(
    private readonly engine: Engine,
    private readonly batches: Batches,
    sink: Sink,
    readonly settings: StreamSettings,
  ) {
    this.id = batches.log.queryId;
    this.write = sink.open(this.id);
    this.ended = engine.scopes.within({ signal: this.cancelling.signal }, () => this.run());
  }

  /** Lets the running batch finish, or cancels it if that takes too long. It never rejects. */
  async stop(): Promise<void> {
    this.stopping.abort();
    // The batch cannot end while its own foreachBatch waits for that.
    if (this.engine.scopes.property(PROPERTY.streamRunId) === this.runId) return;
    const reason = new BrazierError('JOB_CANCELLED', 'The job was cancelled, as its streaming query was stopped.');
    const timer = setTimeout(() => this.cancelling.abort(reason), this.stopTimeoutMs);
    await Promise.allSettled([this.ended]);
    clearTimeout(timer);
  }

  private get stopTimeoutMs(): number {
    return this.engine.settings['spark.sql.streaming.stopTimeout'];
  }

  private get title(): string {
    return `streaming query ${this.settings.name ?? this.id}`;
  }

  private async run(): Promise<void> {
    const { log, stopSignal } = this.engine.driver;
    const forgetSignal = finishAtSignal(() => this.stopForSignal());
    const wake = () => this.stopping.abort();
    stopSignal.addEventListener('abort', wake);
    try {
      await this.runBatches();
      stopSignal.throwIfAborted();
    } catch (error) {
      if (this.cancelling.signal.aborted) {
        return log.warn(`The ${this.title} has cancelled its batch, for the next run.`);
      }
      log.error(`The ${this.title} has failed: ${messageOf(error)}`);
      throw error;
    } finally {
      await this.batches.log.close();
      stopSignal.removeEventListener('abort', wake);
      forgetSignal();
      this.isActive = false;
    }
  }

  private async stopForSignal(): Promise<void> {
    this.isInterrupted = true;
    this.engine.driver.log.info(`Stopping the ${this.title} once its batch is done. Another signal ends it at once.`);
    await Promise.race([this.stop(), sleep(this.stopTimeoutMs + CANCEL_WAIT_MS)]);
  }

  private async runBatches(): Promise<void> {
    const { batches } = this;
    const { intervalMs } = this.settings;
    const { signal } = this.stopping;
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      const startedAt = performance.now();
      // `availableNow` keeps to its first listing, so that it ends however fast files arrive.
      if (!isFirst && intervalMs !== undefined) await batches.refresh();
      const batch = signal.aborted ? undefined : await batches.next();
      if (batch) await this.runBatch(batch, startedAt);
      if (intervalMs === undefined && !batch) return;
      const pauseMs = Math.max(startedAt + (intervalMs ?? 0) - performance.now(), batch ? 0 : MIN_IDLE_MS);
      // The pause rejects only when the query is stopped, which the loop then sees.
      if (pauseMs > 0) await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }

  private async runBatch({ logged, files, rows }: Batch, startedAt: number): Promise<void> {
    const { engine, batches, runId } = this;
    const properties = {
      [PROPERTY.streamName]: this.settings.name,
      [PROPERTY.streamId]: this.id,
      [PROPERTY.streamRunId]: runId,
      [PROPERTY.batchId]: String(logged.id),
    };
    const isOwn = (job: JobSpec) => job.properties?.[PROPERTY.streamRunId] === runId;
    await freeingShuffles(engine, isOwn, () =>
      engine.scopes.withProperties(properties, () => this.write(rows, logged.id)),
    );
    await batches.log.commit(logged);
    const durationMs = Math.round(performance.now() - startedAt);
    this.lastProgress = {
      batchId: logged.id,
      timestamp: new Date(Date.now() - durationMs),
      durationMs,
      numInputFiles: files.length,
      numInputBytes: files.reduce((sum, { size }) => sum + size, 0),
      numFilesOutstanding: batches.waitingFileCount,
    };
    const work = `${plural(files.length, 'file')} in ${formatDuration(durationMs)}`;
    engine.driver.log.info(`Batch ${logged.id} of the ${this.title} has read ${work}.`);
  }
}
