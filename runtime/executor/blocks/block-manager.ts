import { linkSync } from 'node:fs';
import { BrazierError } from '../../shared/errors.js';
import { parseBlockId } from '../../shared/plan/node.js';
import { usesDisk, type StorageLevel } from '../../shared/plan/storage-level.js';
import type { BlockUpdate } from '../../shared/rpc/messages.js';
import { DiskStore } from './disk-store.js';
import { DroppedBlocks } from '../../shared/memory/garbage.js';
import type { MemoryLayout } from '../../shared/memory/memory-layout.js';
import { MemoryStore, type MemoryBlock } from './memory-store.js';
import { readPiece, sizeOfFile, type PieceFile } from './piece-file.js';

export type PoolName = 'onHeap' | 'offHeap';

export type BlockContent = { pieces: Uint8Array[] } | { file: PieceFile };

export interface BlockPiece {
  /** The version differs each time the block is computed, so that a reader never mixes two computations. */
  version: number;
  isLast: boolean;
  bytes: Uint8Array;
}

export function poolOf(level: StorageLevel): PoolName {
  return level === 'OFF_HEAP' ? 'offHeap' : 'onHeap';
}

/**
 * Holds an executor's cached partitions, called blocks. It lives on the I/O thread, so it serves other executors
 * without a slot's help.
 */
export class BlockManager {
  readonly memory: Record<PoolName, MemoryStore>;
  readonly disk: DiskStore;
  /** Counts the bytes of all blocks that have left memory. */
  droppedBytes = 0;
  private readonly blocks = new Map<string, { level: StorageLevel; version: number }>();
  private readonly dropped = new DroppedBlocks();
  private nextVersion = 0;

  constructor(
    layout: Pick<MemoryLayout, 'unified' | 'protectedStorage' | 'offHeap' | 'protectedOffHeap'>,
    folder: string,
    private readonly report: (update: Omit<BlockUpdate, 'executorId'>) => void,
  ) {
    const onEvicted = (blockId: string, block: MemoryBlock) => this.onEvicted(blockId, block);
    this.memory = {
      onHeap: new MemoryStore(layout.unified, layout.protectedStorage, onEvicted),
      offHeap: new MemoryStore(layout.offHeap, layout.protectedOffHeap, onEvicted),
    };
    this.disk = new DiskStore(folder);
  }

  /**
   * Returns a block's content. A file is hard-linked at `linkPath`, so the reader keeps it even if it is unpersisted.
   */
  get(blockId: string, linkPath: string): BlockContent | undefined {
    const content = this.contentOf(blockId);
    if (!content || 'pieces' in content) return content;
    linkSync(content.file.path, linkPath);
    return { file: { path: linkPath, offsets: content.file.offsets } };
  }

  readPiece(blockId: string, index: number): BlockPiece {
    const content = this.contentOf(blockId);
    if (!content) throw new BrazierError('BLOCK_NOT_FOUND', `The executor no longer holds ${blockId}.`);
    const count = 'pieces' in content ? content.pieces.length : content.file.offsets.length - 1;
    const bytes = 'pieces' in content ? content.pieces[index] : readPiece(content.file, index);
    return { version: this.blocks.get(blockId)!.version, isLast: index + 1 === count, bytes };
  }

  /** Stores a block of one or more pieces. The bytes of a block in memory must have been acquired from its pool. */
  put(blockId: string, level: StorageLevel, content: BlockContent): void {
    this.remove(blockId);
    if ('file' in content) {
      this.disk.adopt(blockId, content.file);
      this.report({ blockId, level, memoryBytes: 0, diskBytes: sizeOfFile(content.file) });
    } else {
      const bytes = content.pieces.reduce((sum, piece) => sum + piece.length, 0);
      this.memory[poolOf(level)].put(blockId, { level, pieces: content.pieces, bytes });
      this.report({ blockId, level, memoryBytes: bytes, diskBytes: 0 });
    }
    this.blocks.set(blockId, { level, version: this.nextVersion });
    this.nextVersion++;
  }

  unpersist(nodeId: number): void {
    for (const [blockId, { level }] of this.blocks) {
      if (parseBlockId(blockId).nodeId !== nodeId) continue;
      this.remove(blockId);
      this.report({ blockId, level, memoryBytes: 0, diskBytes: 0 });
    }
  }

  private contentOf(blockId: string): BlockContent | undefined {
    const level = this.blocks.get(blockId)?.level;
    const pieces = level && this.memory[poolOf(level)].get(blockId)?.pieces;
    const file = this.disk.get(blockId);
    if (pieces) return { pieces };
    return file ? { file } : undefined;
  }

  private remove(blockId: string): void {
    const level = this.blocks.get(blockId)?.level;
    if (!level) return;
    this.blocks.delete(blockId);
    this.disk.remove(blockId);
    const removed = this.memory[poolOf(level)].remove(blockId);
    this.noteDropped(removed?.bytes ?? 0);
  }

  private onEvicted(blockId: string, { level, pieces, bytes }: MemoryBlock): void {
    const onDisk = usesDisk(level) ? this.disk.tryWrite(blockId, pieces) : false;
    if (!onDisk) this.blocks.delete(blockId);
    this.report({ blockId, level, memoryBytes: 0, diskBytes: onDisk ? bytes : 0 });
    this.noteDropped(bytes);
  }

  private noteDropped(bytes: number): void {
    this.droppedBytes += bytes;
    // A garbage collection is put off to the next turn of the event loop, when no caller refers to the block.
    setImmediate(() => this.dropped.reached(this.droppedBytes));
  }
}
