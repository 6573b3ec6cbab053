import { AsyncLocalStorage } from 'node:async_hooks';
import { BrazierError } from '../errors.js';

export interface JobOptions {
  /** A name for `cancelJobGroup`. */
  group?: string;
  /** Shown in the Web UI. */
  description?: string;
  /** The pool of the FAIR scheduler. */
  pool?: string;
  /** Cancels the jobs, whose actions then reject with its reason. */
  signal?: AbortSignal;
}

/** What the jobs of one action share. */
export interface JobScope {
  properties: Record<string, string>;
  signal: AbortSignal;
}

export const PROPERTY = {
  group: 'spark.jobGroup.id',
  description: 'spark.job.description',
  pool: 'spark.scheduler.pool',
} as const;

interface Local {
  properties: Record<string, string>;
  signals: AbortSignal[];
}

type Changes = Record<string, string | null | undefined>;

const NOTHING: Local = { properties: {}, signals: [] };

/** Spark keeps local properties for each thread. Here they follow the flow of async calls. */
export class JobScopes {
  private readonly storage = new AsyncLocalStorage<Local>();
  private readonly running = new Map<AbortController, Local>();
  private readonly watched = new WeakSet<AbortSignal>();

  private get local(): Local {
    return this.storage.getStore() ?? NOTHING;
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

  /** An action can be cancelled from its call on, also while it lists files or is between two of its jobs. */
  async perform<T>(action: (scope: JobScope) => Promise<T>): Promise<T> {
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
      throw signal.aborted ? signal.reason : error;
    } finally {
      this.running.delete(aborter);
    }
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

  private abort(matches: (local: Local) => boolean, reason: unknown): void {
    for (const [aborter, local] of this.running) if (matches(local)) aborter.abort(reason);
  }

  private changed(changes: Changes): Record<string, string> {
    const entries = Object.entries({ ...this.local.properties, ...changes });
    const kept = entries.filter(([, value]) => value !== undefined && value !== null);
    return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
  }
}
