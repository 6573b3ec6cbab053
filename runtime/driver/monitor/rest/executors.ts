import { ExecutorRecord } from '../records/executor.js';
import type { StatusStore } from '../store/status-store.js';
import { peakMemoryMetrics, sparkDate, rounded } from './spark-fields.js';

const DRIVER = 'driver';

/** Spark lists the driver too, and tools that count executors take it off again. */
function withDriver({ executors, application, environment }: StatusStore): ExecutorRecord[] {
  if (executors.has(DRIVER)) return [...executors.values()];
  const host = new Map(environment.runtime).get('driver.host') ?? '';
  const nothing = { cores: 0, unifiedMemory: 0, offHeapMemory: 0 };
  const driver = new ExecutorRecord({
    type: 'executorAdded',
    executorId: DRIVER,
    host,
    time: application.time,
    ...nothing,
  });
  return [driver, ...executors.values()];
}

/** Tools read a good run's executors from `/executors`, where Spark's history server leaves them listed as active. */
function listsExecutorsAsActive({ outcome, ended }: StatusStore): boolean {
  return outcome === 'RUNNING' || outcome === 'SUCCEEDED' || (outcome === 'UNKNOWN' && ended !== undefined);
}

export function allExecutorsData(store: StatusStore) {
  const usageOf = store.storage.usageByExecutor();
  return withDriver(store).map((executor) => {
    const { totals, removed, unifiedMemory, offHeapMemory } = executor;
    const usage = usageOf(executor.id);
    const excluded = executor.excludedBecause !== undefined;
    return {
      id: executor.id,
      hostPort: executor.address,
      isActive: !removed && listsExecutorsAsActive(store),
      rddBlocks: usage.blocks,
      memoryUsed: usage.memory,
      diskUsed: usage.disk,
      totalCores: executor.cores,
      maxTasks: executor.cores,
      activeTasks: totals.running,
      failedTasks: totals.failed,
      completedTasks: totals.succeeded,
      totalTasks: totals.running + totals.failed + totals.succeeded + totals.killed,
      totalDuration: rounded(totals.taskTime),
      totalGCTime: rounded(totals.gcTime),
      totalInputBytes: totals.inputBytes,
      totalShuffleRead: totals.shuffleReadBytes,
      totalShuffleWrite: totals.shuffleWriteBytes,
      maxMemory: rounded(unifiedMemory + offHeapMemory),
      addTime: sparkDate(executor.added),
      removeTime: sparkDate(removed?.time),
      removeReason: removed?.reason,
      memoryMetrics: {
        usedOnHeapStorageMemory: usage.memory - usage.offHeap,
        usedOffHeapStorageMemory: usage.offHeap,
        totalOnHeapStorageMemory: rounded(unifiedMemory),
        totalOffHeapStorageMemory: rounded(offHeapMemory),
      },
      peakMemoryMetrics: peakMemoryMetrics(executor.peakMemory, totals.gcTime),
      isBlacklisted: excluded,
      isExcluded: excluded,
      blacklistedInStages: [],
      excludedInStages: [],
      executorLogs: {},
      attributes: {},
      resources: {},
      resourceProfileId: 0,
    };
  });
}
