import type { StorageLevel } from '../../../shared/plan/storage-level.js';
import { groupBy } from '../records/group-by.js';
import { rddName, usageOf, type CachedRdd } from '../records/storage.js';
import type { StatusStore } from '../store/status-store.js';
import { rounded } from './spark-fields.js';

function sparkLevel(level: StorageLevel): string {
  if (level === 'OFF_HEAP') return 'Disk Memory (off heap) Serialized 1x Replicated';
  const disk = level.includes('DISK') ? 'Disk ' : '';
  const memory = level.includes('MEMORY') ? 'Memory ' : '';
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
        memoryRemaining: rounded(unifiedMemory + offHeapMemory - all.memory),
        diskUsed: disk,
        onHeapMemoryUsed: memory - offHeap,
        offHeapMemoryUsed: offHeap,
        onHeapMemoryRemaining: rounded(unifiedMemory - all.memory + all.offHeap),
        offHeapMemoryRemaining: rounded(offHeapMemory - all.offHeap),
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
