import { AsyncLocalStorage } from 'node:async_hooks';
import type { CallSite } from '../../shared/closure/call-site.js';
import { BrazierError, hasCode, reportOf } from '../../shared/errors.js';
import type { EventBus } from '../events/events.js';

export interface JobOptions {
  /** `cancelJobGroup` cancels the jobs by this name. */
  group?: string;
  /** The Web UI shows this beside each job. */
  description?: string;
  /** The jobs run in this pool of the FAIR scheduler. */
  pool?: string;
  /** The signal cancels the jobs, whose actions then reject with its reason. */
  signal?: AbortSignal;
}

/** The jobs of one action share a scope. */
export interface JobScope {
  properties: Record<string, string>;
  signal: AbortSignal;
}

export const PROPERTY = {
  group: 'spark.jobGroup.id',
  description: 'spark.job.description',
  pool: 'spark.scheduler.pool',
  queryId: 'spark.sql.execution.id',
  // By these four, the SQL page lists a query as a batch of a streaming query.
  streamName: 'sql.streaming.queryName',
  streamId: 'sql.streaming.queryId',
  streamRunId: 'sql.streaming.runId',
  batchId: 'streaming.sql.batchId',
} as const;

interface ActionCall {
  operator: string;
  site: CallSite;
}

interface LocalOptions {
  properties: Record<string, string>;
  signals: AbortSignal[];
}

type Changes = Record<string, string | null | undefined>;

const NO_OPTIONS: LocalOptions = { properties: {}, signals: [] };

function isCancellation(error: unknown): boolean {
  return hasCode(error, 'JOB_CANCELLED') || hasCode(error, 'CONTEXT_STOPPED');
}

/** Spark keeps local properties for each thread. Here they follow the flow of async calls. */
export class JobScopes {
  private readonly storage = new AsyncLocalStorage<LocalOptions>();
  private readonly running = new Map<AbortController, LocalOptions>();
  private readonly watched = new WeakSet<AbortSignal>();

  constructor(private readonly events: EventBus) {}

  private get local(): LocalOptions {
    return this.storage.getStore() ?? NO_OPTIONS;
  }

  get properties(): Record<string, string> {
    return this.local.properties;
  }

  property(name: string): string | undefined {
    const { properties } = this.local;
    return Object.hasOwn(properties, name) ? properties[name] : undefined;
  }

  setProperties(changes: Changes): void {
    this.storage.enterWith({ ...this.local, properties: this.changed(changes) });
  }

  within<T>(options: JobOptions, work: () => T): T {
    const named = (['group', 'description', 'pool'] as const).filter((name) => options[name] !== undefined);
    const properties = this.changed(Object.fromEntries(named.map((name) => [PROPERTY[name], options[name]])));
    const signals = options.signal ? [...this.local.signals, options.signal] : this.local.signals;
    return this.storage.run({ properties, signals }, work);
  }

  withProperties<T>(changes: Changes, work: () => T): T {
    return this.storage.run({ ...this.local, properties: this.changed(changes) }, work);
  }

  /**
   * An action can be cancelled from its call on, also while it lists files or is between two of its jobs. If it fails,
   * the Web UI shows its error with `call`.
   */
  async perform<T>(action: (scope: JobScope) => Promise<T>, call?: ActionCall): Promise<T> {
    const { local } = this;
    for (const signal of local.signals) this.watch(signal);
    const aborter = new AbortController();
    const { signal } = aborter;
    this.running.set(aborter, local);
    try {
      const result = await action({ properties: local.properties, signal });
      signal.throwIfAborted();
      return result;
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      if (call) this.reportFailure(call, error);
      throw error;
    } finally {
      this.running.delete(aborter);
    }
  }

  reportFailure({ operator, site }: ActionCall, error: unknown): void {
    if (isCancellation(error) || this.local.signals.some(({ aborted }) => aborted)) return;
    this.events.publish({ type: 'actionFailed', action: operator, site, error: reportOf(error) });
  }

  cancelGroup(group: string): void {
    const reason = new BrazierError('JOB_CANCELLED', `The job was cancelled with its group, "${group}".`);
    this.abort(({ properties }) => properties[PROPERTY.group] === group, reason);
  }

  cancelAll(): void {
    this.abort(() => true, new BrazierError('JOB_CANCELLED', 'The job was cancelled, with all others.'));
  }

  /** While a storage is in use, Node tracks every promise of the process. */
  close(): void {
    this.storage.disable();
  }

  /** One listener serves all actions, as Node warns of more than ten. */
  private watch(signal: AbortSignal): void {
    signal.throwIfAborted();
    if (this.watched.has(signal)) return;
    this.watched.add(signal);
    signal.addEventListener('abort', () => this.abort(({ signals }) => signals.includes(signal), signal.reason));
  }

  private abort(matches: (local: LocalOptions) => boolean, reason: unknown): void {
    for (const [aborter, local] of this.running) if (matches(local)) aborter.abort(reason);
  }

  private changed(changes: Changes): Record<string, string> {
    const entries = Object.entries({ ...this.local.properties, ...changes });
    const kept = entries.filter(([, value]) => value !== undefined && value !== null);
    return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
  }
}
