import type { Logger } from '../log/logger.js';
import type { EventBus } from '../monitor/events.js';
import type { Application, LinkToExecutor } from '../rpc/messages.js';
import type { SharedStore } from '../storage/shared-store.js';
import type { Master } from './master.js';

/** The driver's whole wish. Each one replaces the last. */
export interface Demand {
  /** Executors wanted, not counting those to release. */
  executors: number;
  release: string[];
}

/** What a source of executors may use of the driver. */
export interface SourceHost {
  application: Application;
  store: SharedStore;
  events: EventBus;
  log: Logger;
  accept(link: LinkToExecutor): void;
  /** The source saw an executor end, and knows why. */
  executorEnded(executorId: string, reason: string): void;
  /** No executor will come any more. */
  fail(error: Error): void;
}

/** One of the three ways to get executors. */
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
