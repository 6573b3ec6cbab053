import type { ExecutorAddress, MapOutput } from '../../shared/plan/stage.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';
import { FolderStore } from '../../shared/store/folder-store.js';
import type { SharedStore } from '../../shared/store/shared-store.js';
import { shuffleBlockKey, shufflePrefix } from '../../shared/store/store-keys.js';

/** Reads a range of an overflow block from the executor that holds it. */
type ReadFromPeer = (holder: ExecutorAddress, key: string, start: number, end: number) => Promise<Uint8Array>;

/**
 * Stores and reads shuffle blocks. A block goes to the shared store, and overflows to this executor's disk when that
 * store is full.
 */
export class ShuffleBlockStore {
  readonly overflow: FolderStore;

  constructor(
    private readonly application: ApplicationInfo,
    private readonly shared: SharedStore,
    overflowFolder: string,
    private readonly self: ExecutorAddress,
    private readonly readFromPeer: ReadFromPeer,
  ) {
    this.overflow = new FolderStore(overflowFolder);
  }

  /** Stores a block. Resolves to this executor's address if the block overflowed to its disk. */
  async put(shuffleId: number, taskId: number, block: number, bytes: Uint8Array): Promise<ExecutorAddress | undefined> {
    const key = this.keyOf(shuffleId, taskId, block);
    if (await this.shared.put(key, bytes)) return undefined;
    await this.overflow.put(key, bytes);
    return this.self;
  }

  read(
    shuffleId: number,
    { taskId, overflow }: MapOutput,
    block: number,
    start: number,
    end: number,
  ): Promise<Uint8Array> {
    const key = this.keyOf(shuffleId, taskId, block);
    if (!overflow?.blocks.includes(block)) return this.shared.getRange(key, start, end);
    if (overflow.executorId === this.self.executorId) return this.overflow.getRange(key, start, end);
    return this.readFromPeer(overflow, key, start, end);
  }

  /** Tells whether a block that was put in the shared store is no longer there. */
  async isMissing(shuffleId: number, { taskId, overflow }: MapOutput, block: number): Promise<boolean> {
    return !overflow?.blocks.includes(block) && !(await this.shared.has(this.keyOf(shuffleId, taskId, block)));
  }

  removeOverflow(shuffleId: number): Promise<void> {
    return this.overflow.removePrefix(shufflePrefix(this.application, shuffleId));
  }

  private keyOf(shuffleId: number, taskId: number, block: number): string {
    return shuffleBlockKey(shufflePrefix(this.application, shuffleId), taskId, block);
  }
}
