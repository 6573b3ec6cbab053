// Dynamic allocation decides how many executors the driver wants, and which ones it releases.
import { BrazierError } from '../../shared/errors.js';
import type { Settings } from '../../shared/settings/settings.js';

interface ExecutorLoad {
  executorId: string;
  /** This is undefined while the executor has tasks. */
  idleSince?: number;
  /** These two checks are costly, so they are made only of an executor that has long been idle. */
  hasCachedBlocks(): boolean;
  hasOverflowBlocks(): boolean;
}

export interface Load {
  waitingTasks: number;
  launchedTasks: number;
  /** This leaves out the executors that are leaving. */
  executors: ExecutorLoad[];
}

export interface Limits {
  min: number;
  max: number;
  initial: number;
  cores: number;
}

export interface Allocation {
  /** The driver wants this many executors, including those that it has and keeps. */
  target: number;
  /** The next request adds this many executors. It doubles while the backlog lasts. */
  step: number;
  /** More executors are requested at this time, if tasks still wait. */
  askAt?: number;
  /** The initial executors are wanted until the first task comes, or they time out. */
  sawTasks: boolean;
}

export function limitsOf(settings: Settings, cores: number, defaultMax: number): Limits {
  const min = settings['spark.dynamicAllocation.minExecutors'];
  const max = settings['spark.dynamicAllocation.maxExecutors'] ?? Math.max(min, defaultMax);
  if (min > max) {
    const problem = `spark.dynamicAllocation.minExecutors (${min}) is above maxExecutors (${max}).`;
    throw new BrazierError('INVALID_SETTING', problem);
  }
  const initial = Math.min(max, Math.max(min, settings['spark.dynamicAllocation.initialExecutors'] ?? 0));
  return { min, max, initial, cores };
}

export function firstAllocation({ initial }: Limits): Allocation {
  return { target: initial, step: 1, sawTasks: false };
}

/** Returns the next allocation, with the idle executors to release. */
export function allocate(
  last: Allocation,
  load: Load,
  limits: Limits,
  settings: Settings,
  now: number,
): Allocation & { release: string[] } {
  const tasks = load.waitingTasks + load.launchedTasks;
  const needed = Math.max(limits.min, Math.min(limits.max, Math.ceil(tasks / limits.cores)));
  const expired = load.executors.filter((executor) => hasTimedOut(executor, settings, now));
  const release = expired.slice(0, Math.max(0, load.executors.length - needed)).map(({ executorId }) => executorId);
  const staying = load.executors.length - release.length;
  const sawTasks = last.sawTasks || tasks > 0;
  const wanted = sawTasks ? Math.min(last.target, needed) : last.target - release.length;
  const target = Math.max(wanted, staying, limits.min);
  if (load.waitingTasks === 0 || target >= needed) return { target, step: 1, sawTasks, release };

  const nextAsk = now + settings['spark.dynamicAllocation.schedulerBacklogTimeout'];
  // With no executor at all, waiting could not shorten the backlog.
  const askAt = last.askAt ?? (target === 0 ? now : nextAsk);
  if (now < askAt) return { target, step: last.step, askAt, sawTasks, release };
  return { target: Math.min(needed, target + last.step), step: last.step * 2, askAt: nextAsk, sawTasks, release };
}

/** An executor with overflow blocks never times out, since finished shuffle output would be lost with it. */
function hasTimedOut(executor: ExecutorLoad, settings: Settings, now: number): boolean {
  if (executor.idleSince === undefined) return false;
  const idleFor = now - executor.idleSince;
  if (idleFor < settings['spark.dynamicAllocation.executorIdleTimeout'] || executor.hasOverflowBlocks()) return false;
  const cachedTimeout = settings['spark.dynamicAllocation.cachedExecutorIdleTimeout'] ?? Infinity;
  return idleFor >= cachedTimeout || !executor.hasCachedBlocks();
}
