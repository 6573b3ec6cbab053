import { parseBlockId } from '../../../shared/plan/node.js';
import type { BlockUpdate } from '../../../shared/rpc/messages.js';
import type { RddInfo } from '../../events/events.js';
import { groupBy } from './group-by.js';

const MAX_DESCRIBED = 1000;

export interface Block extends BlockUpdate {
  partition: number;
}

export interface CachedRdd {
  info: RddInfo;
  /** The key is a block's id and its executor's id. */
  blocks: Map<string, Block>;
}

export interface Usage {
  blocks: number;
  partitions: number;
  /** This counts the unified pool and the off-heap pool together. */
  memory: number;
  offHeap: number;
  disk: number;
}

export function usageOf(blocks: Iterable<Block>): Usage {
  const usage = { blocks: 0, memory: 0, offHeap: 0, disk: 0 };
  const partitions = new Set<string>();
  for (const { blockId, level, memoryBytes, diskBytes } of blocks) {
    partitions.add(blockId);
    usage.blocks++;
    usage.memory += memoryBytes;
    usage.disk += diskBytes;
    if (level === 'OFF_HEAP') usage.offHeap += memoryBytes;
  }
  return { ...usage, partitions: partitions.size };
}

export function rddName({ name, operator }: RddInfo): string {
  return name?.trim() || operator;
}

/** Records which blocks are cached, and where. */
export class StorageStatus {
  /** Holds the RDDs that have at least one cached block. */
  readonly rdds = new Map<number, CachedRdd>();
  /** Holds the persisted RDDs of recent stages, whose blocks may be about to arrive. */
  private readonly described = new Map<number, RddInfo>();

  describe(info: RddInfo): void {
    const cached = this.rdds.get(info.id);
    if (cached) cached.info = info;
    this.described.delete(info.id);
    this.described.set(info.id, info);
    if (this.described.size > MAX_DESCRIBED) this.described.delete(this.described.keys().next().value!);
  }

  rename(id: number, name: string): void {
    const info = this.rdds.get(id)?.info ?? this.described.get(id);
    if (info) this.describe({ ...info, name });
  }

  update({ blockId, executorId, level, memoryBytes, diskBytes }: BlockUpdate): void {
    const { nodeId, partition } = parseBlockId(blockId);
    const info = this.rdds.get(nodeId)?.info ?? this.described.get(nodeId);
    if (!info) return;
    const rdd = this.rdds.get(nodeId) ?? { info, blocks: new Map<string, Block>() };
    const key = `${blockId} ${executorId}`;
    if (memoryBytes + diskBytes === 0) rdd.blocks.delete(key);
    else rdd.blocks.set(key, { blockId, executorId, level, memoryBytes, diskBytes, partition });
    if (rdd.blocks.size === 0) this.rdds.delete(nodeId);
    else this.rdds.set(nodeId, rdd);
  }

  removeRdd(id: number): void {
    this.rdds.delete(id);
    this.described.delete(id);
  }

  removeExecutor(executorId: string): void {
    for (const block of this.allBlocks()) {
      if (block.executorId === executorId) this.update({ ...block, memoryBytes: 0, diskBytes: 0 });
    }
  }

  usageByExecutor(): (executorId: string) => Usage {
    const groups = groupBy(this.allBlocks(), (block) => block.executorId);
    const usages = new Map([...groups].map(([executorId, blocks]) => [executorId, usageOf(blocks)]));
    return (executorId) => usages.get(executorId) ?? usageOf([]);
  }

  allBlocks(): Block[] {
    return [...this.rdds.values()].flatMap(({ blocks }) => [...blocks.values()]);
  }
}
