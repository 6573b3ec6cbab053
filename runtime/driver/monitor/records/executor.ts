import type { ExecutorMetrics } from '../../../shared/rpc/messages.js';
import type { EventOf } from '../../events/events.js';
import { NO_MEMORY, Totals } from './totals.js';

export class ExecutorRecord {
  readonly id: string;
  readonly host: string;
  /** The address is the host, with the port of the BlockManager if there is one. */
  readonly address: string;
  readonly cores: number;
  readonly unifiedMemory: number;
  readonly offHeapMemory: number;
  readonly added: number;
  readonly totals = new Totals();
  /** This comes from the executor's last heartbeat. */
  memory: ExecutorMetrics = NO_MEMORY;
  peakMemory: ExecutorMetrics = NO_MEMORY;
  removed?: { time: number; reason: string };
  excludedBecause?: string;

  constructor({ executorId, host, url, cores, unifiedMemory, offHeapMemory, time }: EventOf<'executorAdded'>) {
    this.id = executorId;
    this.host = host;
    this.address = url ? new URL(url).host : host;
    this.cores = cores;
    this.unifiedMemory = unifiedMemory;
    this.offHeapMemory = offHeapMemory;
    this.added = time;
  }
}
