import { parseBlockId, type PlanNode } from '../../shared/plan/node.js';
import type { ExecutorAddress } from '../../shared/plan/stage.js';
import type { BlockUpdate } from '../../shared/rpc/messages.js';

/** Tracks which executors hold each cached partition. */
export class CacheTracker {
  private readonly addresses = new Map<string, ExecutorAddress>();
  /** Maps a node's id, and then a partition, to the ids of the executors that hold it. */
  private readonly holders = new Map<number, Map<number, Set<string>>>();

  addExecutor({ executorId, url }: ExecutorAddress): void {
    this.addresses.set(executorId, { executorId, url });
  }

  removeExecutor(executorId: string): void {
    this.addresses.delete(executorId);
    for (const partitions of this.holders.values()) {
      for (const partition of partitions.keys()) drop(partitions, partition, executorId);
    }
  }

  update({ blockId, executorId, memoryBytes, diskBytes }: BlockUpdate): void {
    if (!this.addresses.has(executorId)) return;
    const { nodeId, partition } = parseBlockId(blockId);
    const partitions = this.holders.get(nodeId) ?? new Map<number, Set<string>>();
    if (memoryBytes + diskBytes === 0) return drop(partitions, partition, executorId);
    const executors = partitions.get(partition) ?? new Set<string>();
    executors.add(executorId);
    partitions.set(partition, executors);
    this.holders.set(nodeId, partitions);
  }

  remove(nodeId: number): void {
    this.holders.delete(nodeId);
  }

  holderOf(node: PlanNode, partition: number): ExecutorAddress | undefined {
    if (node.storageLevel === 'NONE') return undefined;
    const [executorId] = this.holders.get(node.id)?.get(partition) ?? [];
    return this.addresses.get(executorId);
  }

  hasBlocksOf(node: PlanNode): boolean {
    return node.storageLevel !== 'NONE' && Boolean(this.holders.get(node.id)?.size);
  }

  hasBlocksOn(executorId: string): boolean {
    for (const partitions of this.holders.values()) {
      for (const executors of partitions.values()) if (executors.has(executorId)) return true;
    }
    return false;
  }

  isFullyCached(node: PlanNode): boolean {
    return node.storageLevel !== 'NONE' && this.holders.get(node.id)?.size === node.numPartitions;
  }
}

function drop(partitions: Map<number, Set<string>>, partition: number, executorId: string): void {
  const executors = partitions.get(partition);
  executors?.delete(executorId);
  if (executors?.size === 0) partitions.delete(partition);
}
