import type { Metric, TaskMetrics } from '../../../shared/plan/stage.js';
import type { ExecutorMetrics } from '../../../shared/rpc/messages.js';
import type { TaskEnd } from '../../events/events.js';

export type { Metric };

/** Sums the metrics of some tasks: those of a stage, of an executor or of the whole application. */
export class Totals implements Record<Metric, number> {
  running = 0;
  succeeded = 0;
  failed = 0;
  killed = 0;
  /** This sums the time from launch to end, by the driver's clock. */
  taskTime = 0;
  deserializeTime = 0;
  runTime = 0;
  databaseStartTime = 0;
  gcTime = 0;
  resultSize = 0;
  resultRecords = 0;
  inputBytes = 0;
  inputRecords = 0;
  localParquetBytes = 0;
  outputBytes = 0;
  outputRecords = 0;
  shuffleReadBytes = 0;
  shuffleReadRecords = 0;
  shuffleReadBlocks = 0;
  fetchWaitTime = 0;
  shuffleWriteBytes = 0;
  shuffleWriteRecords = 0;
  shuffleWriteTime = 0;
  shuffleOverflowBytes = 0;
  memoryBytesSpilled = 0;
  diskBytesSpilled = 0;
  peakExecutionMemory = 0;
  calls = 0;
  retriedCalls = 0;
  failedCalls = 0;
  rejectedRecords = 0;
  memoHits = 0;

  taskEnded(end: TaskEnd, duration: number, metrics: TaskMetrics): void {
    this.running--;
    if (end === 'success') this.succeeded++;
    else if (end === 'killed') this.killed++;
    else this.failed++;
    this.taskTime += duration;
    for (const name in metrics) {
      if (name in this) this[name as Metric] += metrics[name as Metric] ?? 0;
    }
  }
}

export const NO_MEMORY: Readonly<ExecutorMetrics> = {
  residentMemory: 0,
  heapMemory: 0,
  executionMemory: 0,
  storageMemory: 0,
  offHeapStorageMemory: 0,
  diskUsed: 0,
};

export function peakOf(peak: ExecutorMetrics, sample: ExecutorMetrics): ExecutorMetrics {
  const next = { ...peak };
  for (const name of Object.keys(peak) as (keyof ExecutorMetrics)[]) next[name] = Math.max(peak[name], sample[name]);
  return next;
}
