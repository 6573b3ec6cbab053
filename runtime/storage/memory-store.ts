import { parseBlockId } from '../plan/node.js';
import type { StorageLevel } from '../plan/storage-level.js';
import { MemoryPool, type Evict } from './memory-pool.js';

export interface MemoryBlock {
  level: StorageLevel;
  /** Frames, in shared memory. */
  pieces: Uint8Array[];
  bytes: number;
}

/** The cached blocks of one pool, from the least to the most recently used. */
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
    if (block && this.blocks.delete(blockId)) this.blocks.set(blockId, block);
    return block;
  }

  /** Its bytes must have been acquired from the pool. */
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
    for (const blockId of victims) this.onEvicted(blockId, this.remove(blockId)!);
  };
}
