import type { Logger } from '../../shared/log/logger.js';
import type { EventBus } from '../events/events.js';
import type { LinkToExecutor } from '../../shared/rpc/messages.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';
import type { SharedStore } from '../../shared/store/shared-store.js';
import type { Master } from './master.js';

/** A demand says all that the driver wants, so each one replaces the last. */
export interface Demand {
  /** The driver wants this many executors, not counting those to release. */
  executors: number;
  release: string[];
}

/** A source of executors may use this much of the driver. */
export interface SourceHost {
  application: ApplicationInfo;
  store: SharedStore;
  events: EventBus;
  log: Logger;
  accept(link: LinkToExecutor): void;
  /** The source calls this when it has seen an executor end, and knows why. */
  executorEnded(executorId: string, reason: string): void;
  /** The source calls this when no executor will come any more. */
  fail(error: Error): void;
}

/** Each kind of master has a source, which starts and ends its executors. */
export interface ExecutorSource {
  setDemand(demand: Demand): void;
  stop(): Promise<void>;
}

export async function startExecutorSource(master: Master, host: SourceHost): Promise<ExecutorSource> {
  switch (master.kind) {
    case 'local':
      return (await import('./in-process.js')).startInProcess(master, host);
    case 'local-cluster':
      return (await import('./local-cluster.js')).startLocalCluster(master, host);
    case 'kubernetes':
      return (await import('./kubernetes.js')).startKubernetes(host);
  }
}
