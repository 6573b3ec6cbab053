import { parseBlockId } from '../../shared/plan/node.js';
import type { StorageLevel } from '../../shared/plan/storage-level.js';
import { poolOf, type BlockContent, type BlockManager, type PoolName } from './block-manager.js';

/** A slot calls these methods to use its executor's memory pools and BlockManager. */
export interface StorageServices {
  /** Asks for execution memory, and returns how many bytes were granted. */
  acquireExecution(pool: PoolName, bytes: number): number;
  releaseExecution(pool: PoolName, bytes: number): void;
  /** Makes room for one more piece of a block that is being computed. */
  acquireStorage(blockId: string, level: StorageLevel, bytes: number): boolean;
  /** Gives up the room of a block that will not be put in memory. */
  releaseStorage(blockId: string): void;
  putBlock(blockId: string, level: StorageLevel, content: BlockContent): void;
  getBlock(blockId: string, linkPath: string): { content?: BlockContent; droppedBytes: number };
}

/** Tracks the memory that one slot holds, so that it gets only its share and all is freed when its thread ends. */
export class SlotAccount {
  private readonly execution: Record<PoolName, number> = { onHeap: 0, offHeap: 0 };
  private readonly blocksInProgress = new Map<string, { pool: PoolName; bytes: number }>();

  constructor(
    private readonly blocks: BlockManager,
    private readonly slots: number,
    /** The slot's own heap has room for this many bytes of execution memory. */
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
      const isGranted = this.blocks.memory[pool].pool.acquireStorage(bytes, parseBlockId(blockId).nodeId);
      if (!isGranted) return false;
      this.blocksInProgress.set(blockId, { pool, bytes: bytes + (this.blocksInProgress.get(blockId)?.bytes ?? 0) });
      return true;
    },
    releaseStorage: (blockId) => {
      const held = this.blocksInProgress.get(blockId);
      if (held) this.blocks.memory[held.pool].pool.storage -= held.bytes;
      this.blocksInProgress.delete(blockId);
    },
    putBlock: (blockId, level, content) => {
      this.blocksInProgress.delete(blockId);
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
    for (const blockId of this.blocksInProgress.keys()) this.services.releaseStorage(blockId);
  }
}
