import type { ExecutorAddress, MapStatus } from '../plan/stage.js';
import type { Application } from '../rpc/messages.js';
import { FolderStore } from '../storage/folder-store.js';
import type { SharedStore } from '../storage/shared-store.js';
import { shuffleBlockKey, shufflePrefix } from '../storage/store-keys.js';

/** Reads a range of an overflow block from the executor that holds it. */
export type ReadFromPeer = (holder: ExecutorAddress, key: string, start: number, end: number) => Promise<Uint8Array>;

/** Where an executor puts and finds shuffle blocks: the shared store, or a disk when that was full. */
export class ShuffleBlockStore {
  readonly overflow: FolderStore;

  constructor(
    private readonly application: Application,
    private readonly shared: SharedStore,
    overflowFolder: string,
    private readonly self: ExecutorAddress,
    private readonly readFromPeer: ReadFromPeer,
  ) {
    this.overflow = new FolderStore(overflowFolder);
  }

  async put(shuffleId: number, taskId: number, block: number, bytes: Uint8Array): Promise<ExecutorAddress | undefined> {
    const key = this.keyOf(shuffleId, taskId, block);
    if (await this.shared.put(key, bytes)) return undefined;
    await this.overflow.put(key, bytes);
    return this.self;
  }

  read(
    shuffleId: number,
    { taskId, overflow }: MapStatus,
    block: number,
    start: number,
    end: number,
  ): Promise<Uint8Array> {
    const key = this.keyOf(shuffleId, taskId, block);
    if (!overflow?.blocks.includes(block)) return this.shared.getRange(key, start, end);
    if (overflow.executorId === this.self.executorId) return this.overflow.getRange(key, start, end);
    return this.readFromPeer(overflow, key, start, end);
  }

  /** Whether a block that should be in the shared store is not. */
  async isMissing(shuffleId: number, { taskId, overflow }: MapStatus, block: number): Promise<boolean> {
    return !overflow?.blocks.includes(block) && !(await this.shared.has(this.keyOf(shuffleId, taskId, block)));
  }

  removeOverflow(shuffleId: number): Promise<void> {
    return this.overflow.removePrefix(shufflePrefix(this.application, shuffleId));
  }

  private keyOf(shuffleId: number, taskId: number, block: number): string {
    return shuffleBlockKey(shufflePrefix(this.application, shuffleId), taskId, block);
  }
}
