import type { StorageLevel } from '../../plan/storage-level.js';
import { groupBy } from '../group-by.js';
import { rddName, usageOf, type CachedRdd } from '../status/storage.js';
import type { StatusStore } from '../status/store.js';
import { whole } from './spark-terms.js';

function sparkLevel(level: StorageLevel): string {
  const disk = level.includes('DISK') || level === 'OFF_HEAP' ? 'Disk ' : '';
  const memory = level === 'OFF_HEAP' ? 'Memory (off heap) ' : level.includes('MEMORY') ? 'Memory ' : '';
  return `${disk}${memory}Serialized 1x Replicated`;
}

export function rddData({ info, blocks }: CachedRdd, store: StatusStore) {
  const usage = usageOf(blocks.values());
  const usageOfExecutor = store.storage.usageByExecutor();
  const addressOf = (executorId: string) => store.executors.get(executorId)?.address ?? executorId;
  const inOrder = [...blocks.values()].sort((a, b) => a.partition - b.partition);
  return {
    id: info.id,
    name: rddName(info),
    numPartitions: info.numPartitions,
    numCachedPartitions: usage.partitions,
    storageLevel: sparkLevel(info.storageLevel),
    memoryUsed: usage.memory,
    diskUsed: usage.disk,
    dataDistribution: [...groupBy(inOrder, (block) => block.executorId)].map(([executorId, held]) => {
      const { unifiedMemory = 0, offHeapMemory = 0 } = store.executors.get(executorId) ?? {};
      const { memory, offHeap, disk } = usageOf(held);
      const all = usageOfExecutor(executorId);
      return {
        address: addressOf(executorId),
        memoryUsed: memory,
        memoryRemaining: whole(unifiedMemory + offHeapMemory - all.memory),
        diskUsed: disk,
        onHeapMemoryUsed: memory - offHeap,
        offHeapMemoryUsed: offHeap,
        onHeapMemoryRemaining: whole(unifiedMemory - all.memory + all.offHeap),
        offHeapMemoryRemaining: whole(offHeapMemory - all.offHeap),
      };
    }),
    partitions: [...groupBy(inOrder, (block) => block.blockId)].map(([blockName, copies]) => ({
      blockName,
      storageLevel: sparkLevel(copies[0].level),
      memoryUsed: usageOf(copies).memory,
      diskUsed: usageOf(copies).disk,
      executors: copies.map(({ executorId }) => addressOf(executorId)),
    })),
  };
}
