import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutorAddress } from '../../shared/plan/stage.js';
import type { ExecutorMetrics, LinkToDriver } from '../../shared/rpc/messages.js';
import { BlockManager } from './block-manager.js';
import type { MemoryLayout } from '../../shared/memory/memory-layout.js';
import { SlotAccount, type StorageServices } from './slot-account.js';
import type { Peers } from './peers.js';

export interface PeerBlockServices {
  /** Yields the pieces of a block that another executor has cached. A last item of null means that some are missing. */
  fetchBlock(holder: ExecutorAddress, blockId: string): AsyncGenerator<Uint8Array | null>;
}

/** A lease is one slot's share of the executor's memory and disk. `close` frees it, however the thread ended. */
export interface SlotLease {
  folder: string;
  services: StorageServices & PeerBlockServices;
  close(): void;
}

interface StorageOptions {
  address: ExecutorAddress;
  cores: number;
  driver: LinkToDriver;
  peers?: Peers;
}

/** Connects an executor's BlockManager to its slots, its peers and its driver. */
export class ExecutorStorage {
  readonly blocks: BlockManager;
  private leaseCount = 0;

  constructor(
    private readonly layout: MemoryLayout,
    private readonly folder: string,
    private readonly options: StorageOptions,
  ) {
    const { driver, address } = options;
    this.blocks = new BlockManager(layout, join(folder, 'blocks'), (update) =>
      driver.send({ type: 'blockUpdated', executorId: address.executorId, ...update }),
    );
  }

  lease(): SlotLease {
    const account = new SlotAccount(this.blocks, this.options.cores, this.layout.slotExecution);
    const folder = join(this.folder, `slot-${this.leaseCount}`);
    this.leaseCount++;
    mkdirSync(folder, { recursive: true });
    return {
      folder,
      services: { ...account.services, fetchBlock: (holder, blockId) => this.fetchBlock(holder, blockId) },
      close() {
        account.close();
        rmSync(folder, { recursive: true, force: true });
      },
    };
  }

  metrics(): Omit<ExecutorMetrics, 'residentMemory' | 'heapMemory'> {
    const { onHeap, offHeap } = this.blocks.memory;
    return {
      executionMemory: onHeap.pool.execution + offHeap.pool.execution,
      storageMemory: onHeap.pool.storage,
      offHeapStorageMemory: offHeap.pool.storage,
      diskUsed: this.blocks.disk.bytes,
    };
  }

  private async *fetchBlock(holder: ExecutorAddress, blockId: string): AsyncGenerator<Uint8Array | null> {
    const { address, peers } = this.options;
    if (!peers || holder.executorId === address.executorId) return yield null;
    let version: number | undefined;
    for (let index = 0; ; index++) {
      // The error does not matter, since the task can compute the block again from its lineage.
      const piece = await peers.readBlockPiece(holder, blockId, index).catch(() => undefined);
      version ??= piece?.version;
      if (!piece || piece.version !== version) return yield null;
      yield piece.bytes;
      if (piece.isLast) return;
    }
  }
}
