import { parseBlockId } from '../../shared/plan/node.js';
import type { StorageLevel } from '../../shared/plan/storage-level.js';
import { MemoryPool, type Evict } from '../../shared/memory/memory-pool.js';

export interface MemoryBlock {
  level: StorageLevel;
  /** Each piece holds encoded frames, in memory that the slots share. */
  pieces: Uint8Array[];
  bytes: number;
}

/** Holds the cached blocks of one memory pool, and evicts the least recently used first. */
export class MemoryStore {
  readonly pool: MemoryPool;
  private readonly blocks = new Map<string, MemoryBlock>();

  constructor(
    size: number,
    protectedStorage: number,
    private readonly onEvicted: (blockId: string, block: MemoryBlock) => void,
  ) {
    this.pool = new MemoryPool(size, protectedStorage, this.evict);
  }

  get(blockId: string): MemoryBlock | undefined {
    const block = this.blocks.get(blockId);
    if (!block) return undefined;
    // A Map keeps the order of insertion, so this marks the block as the most recently used.
    this.blocks.delete(blockId);
    this.blocks.set(blockId, block);
    return block;
  }

  /** Stores a block, whose bytes must have been acquired from the pool. */
  put(blockId: string, block: MemoryBlock): void {
    this.blocks.set(blockId, block);
  }

  remove(blockId: string): MemoryBlock | undefined {
    const block = this.blocks.get(blockId);
    this.blocks.delete(blockId);
    this.pool.storage -= block?.bytes ?? 0;
    return block;
  }

  private readonly evict: Evict = (bytes, { spared, allOrNothing }) => {
    const victims: string[] = [];
    let freed = 0;
    for (const [blockId, block] of this.blocks) {
      if (freed >= bytes) break;
      if (parseBlockId(blockId).nodeId === spared) continue;
      victims.push(blockId);
      freed += block.bytes;
    }
    if (allOrNothing && freed < bytes) return;
    for (const blockId of victims) {
      const block = this.remove(blockId)!;
      this.onEvicted(blockId, block);
    }
  };
}
