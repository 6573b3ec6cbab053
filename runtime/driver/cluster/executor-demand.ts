import type { Settings } from '../../shared/settings/settings.js';
import { allocate, firstAllocation, limitsOf, type Allocation, type Limits } from '../scheduler/allocation.js';
import type { ExecutorSource } from './executor-source.js';
import type { Master } from './master.js';
import type { SchedulerBackend } from './scheduler-backend.js';

const ALLOCATION_INTERVAL_MS = 100;
/** A source hears of each release at once. The list is only for an operator that dials again. */
const MAX_RELEASES_KEPT = 1000;

/** Tells the source how many executors the driver wants, and which ones it is done with. */
export class ExecutorDemand {
  private readonly released: string[] = [];
  private readonly timer?: NodeJS.Timeout;
  private allocation: Allocation;

  constructor(
    private readonly limits: Limits,
    private readonly settings: Settings,
    private readonly backend: SchedulerBackend,
    private readonly source: ExecutorSource,
  ) {
    this.allocation = firstAllocation(limits);
    if (limits.min < limits.max) this.timer = setInterval(() => this.reallocate(), ALLOCATION_INTERVAL_MS).unref();
    this.publish();
  }

  /** An executor that has only fallen silent must be ended too, or it would hold its place for ever. */
  executorRemoved(executorId: string): void {
    this.released.push(executorId);
    if (this.released.length > MAX_RELEASES_KEPT) this.released.shift();
    this.publish();
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private reallocate(): void {
    const { target } = this.allocation;
    const load = this.backend.load();
    const { release, ...allocation } = allocate(this.allocation, load, this.limits, this.settings, load.now);
    this.allocation = allocation;
    for (const executorId of release) this.backend.release(executorId, 'it was idle');
    if (allocation.target !== target) this.publish();
  }

  private publish(): void {
    this.source.setDemand({ executors: this.allocation.target, release: [...this.released] });
  }
}

export function limitsFor(master: Master, settings: Settings): Limits {
  const count = master.kind === 'local' ? 1 : master.executors;
  const isDynamic = master.kind !== 'local' && settings['spark.dynamicAllocation.enabled'];
  if (isDynamic) return limitsOf(settings, master.cores, count);
  return { min: count, max: count, initial: count, cores: master.cores };
}
