import { parseBlockId } from '../plan/node.js';
import type { StorageLevel } from '../plan/storage-level.js';
import { poolOf, type BlockContent, type BlockManager, type PoolName } from './block-manager.js';

/** What a slot asks of its executor's memory pools and BlockManager. */
export interface StorageServices {
  /** Returns how much was granted. */
  acquireExecution(pool: PoolName, bytes: number): number;
  releaseExecution(pool: PoolName, bytes: number): void;
  /** Makes room for one more piece of a block that is being computed. */
  acquireStorage(blockId: string, level: StorageLevel, bytes: number): boolean;
  /** Gives up the room of a block that will not be put in memory. */
  releaseStorage(blockId: string): void;
  putBlock(blockId: string, level: StorageLevel, content: BlockContent): void;
  getBlock(blockId: string, linkPath: string): { content?: BlockContent; droppedBytes: number };
}

/** What one slot holds of the pools, so that it gets no more than its share and all returns when its thread ends. */
export class SlotAccount {
  private readonly execution: Record<PoolName, number> = { onHeap: 0, offHeap: 0 };
  private readonly unrolling = new Map<string, { pool: PoolName; bytes: number }>();

  constructor(
    private readonly blocks: BlockManager,
    private readonly slots: number,
    /** What the slot's own heap has room for. */
    private readonly heapLimit: number,
  ) {}

  readonly services: StorageServices = {
    acquireExecution: (name, bytes) => {
      const { pool } = this.blocks.memory[name];
      const share = Math.min(
        Math.floor(pool.executionLimit / this.slots),
        name === 'onHeap' ? this.heapLimit : Infinity,
      );
      const granted = pool.acquireExecution(Math.min(bytes, share - this.execution[name]));
      this.execution[name] += granted;
      return granted;
    },
    releaseExecution: (name, wanted) => {
      const bytes = Math.min(wanted, this.execution[name]);
      this.execution[name] -= bytes;
      this.blocks.memory[name].pool.execution -= bytes;
    },
    acquireStorage: (blockId, level, bytes) => {
      const pool = poolOf(level);
      if (!this.blocks.memory[pool].pool.acquireStorage(bytes, parseBlockId(blockId).nodeId)) return false;
      this.unrolling.set(blockId, { pool, bytes: bytes + (this.unrolling.get(blockId)?.bytes ?? 0) });
      return true;
    },
    releaseStorage: (blockId) => {
      const held = this.unrolling.get(blockId);
      if (held) this.blocks.memory[held.pool].pool.storage -= held.bytes;
      this.unrolling.delete(blockId);
    },
    putBlock: (blockId, level, content) => {
      this.unrolling.delete(blockId);
      this.blocks.put(blockId, level, content);
    },
    getBlock: (blockId, linkPath) => ({
      content: this.blocks.get(blockId, linkPath),
      droppedBytes: this.blocks.droppedBytes,
    }),
  };

  close(): void {
    this.services.releaseExecution('onHeap', Infinity);
    this.services.releaseExecution('offHeap', Infinity);
    for (const blockId of this.unrolling.keys()) this.services.releaseStorage(blockId);
  }
}
