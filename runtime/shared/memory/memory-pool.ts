/**
 * Evicts cached blocks to free `bytes`, but none of the RDD whose id is `spared`. With `allOrNothing`, it evicts
 * nothing unless it can free that much.
 */
export type Evict = (bytes: number, options: { spared?: number; allOrNothing: boolean }) => void;

/**
 * Applies Spark's unified memory rule to one pool: execution and storage each borrow what the other leaves free, and
 * only storage is evicted.
 */
export class MemoryPool {
  execution = 0;
  storage = 0;

  constructor(
    readonly size: number,
    private readonly protectedStorage: number,
    private readonly evict: Evict,
  ) {}

  get free(): number {
    return this.size - this.execution - this.storage;
  }

  /** Gives the most that execution could hold, after evicting all that it may. */
  get executionLimit(): number {
    return this.size - Math.min(this.storage, this.protectedStorage);
  }

  /** Returns how many of the bytes were granted. */
  acquireExecution(bytes: number): number {
    const reclaimable = Math.min(bytes - this.free, this.storage - this.protectedStorage);
    if (reclaimable > 0) this.evict(reclaimable, { allOrNothing: false });
    const granted = Math.max(0, Math.min(bytes, this.free));
    this.execution += granted;
    return granted;
  }

  /** A block never evicts its own RDD's blocks, or a scan of an RDD too large to cache would find none of them. */
  acquireStorage(bytes: number, nodeId: number): boolean {
    if (bytes > this.free) this.evict(bytes - this.free, { spared: nodeId, allOrNothing: true });
    if (bytes > this.free) return false;
    this.storage += bytes;
    return true;
  }
}
