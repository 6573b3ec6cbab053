import { ExecutorRecord } from '../status/executor.js';
import type { StatusStore } from '../status/store.js';
import { peakMemoryMetrics, sparkDate, whole } from './spark-terms.js';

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

export function allExecutorsData(store: StatusStore) {
  const usageOf = store.storage.usageByExecutor();
  return withDriver(store).map((executor) => {
    const { totals, removed, unifiedMemory, offHeapMemory } = executor;
    const usage = usageOf(executor.id);
    const excluded = executor.excludedBecause !== undefined;
    return {
      id: executor.id,
      hostPort: executor.address,
      isActive: !removed,
      rddBlocks: usage.blocks,
      memoryUsed: usage.memory,
      diskUsed: usage.disk,
      totalCores: executor.cores,
      maxTasks: executor.cores,
      activeTasks: totals.running,
      failedTasks: totals.failed,
      completedTasks: totals.succeeded,
      totalTasks: totals.running + totals.failed + totals.succeeded + totals.killed,
      totalDuration: whole(totals.taskTime),
      totalGCTime: whole(totals.gcTime),
      totalInputBytes: totals.inputBytes,
      totalShuffleRead: totals.shuffleReadBytes,
      totalShuffleWrite: totals.shuffleWriteBytes,
      maxMemory: whole(unifiedMemory + offHeapMemory),
      addTime: sparkDate(executor.added),
      removeTime: sparkDate(removed?.time),
      removeReason: removed?.reason,
      memoryMetrics: {
        usedOnHeapStorageMemory: usage.memory - usage.offHeap,
        usedOffHeapStorageMemory: usage.offHeap,
        totalOnHeapStorageMemory: whole(unifiedMemory),
        totalOffHeapStorageMemory: whole(offHeapMemory),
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
