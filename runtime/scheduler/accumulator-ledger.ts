import type { AccumulatorUpdate } from '../plan/stage.js';

export interface TaskShare {
  taskId: number;
  updates: AccumulatorUpdate[];
}

/** Lets each partition of one stage count once. Its methods return the shares to count now. */
export class AccumulatorLedger {
  private readonly counted = new Set<number>();
  private readonly held = new Map<number, TaskShare>();
  private closed = false;

  /**
   * A share is `provisional` when the stage's input may yet be dealt anew. Shares of two dealings would count some
   * records twice and others never, so they wait until the stage is whole.
   */
  add(partition: number, share: TaskShare, provisional: boolean): TaskShare[] {
    if (this.closed || this.counted.has(partition)) return [];
    if (provisional) {
      this.held.set(partition, share);
      return [];
    }
    this.held.delete(partition);
    this.counted.add(partition);
    return [share];
  }

  discardProvisional(): void {
    this.held.clear();
  }

  /** Every partition has succeeded, so any later success is a rerun. */
  close(): TaskShare[] {
    const shares = [...this.held.values()];
    this.closed = true;
    this.counted.clear();
    this.held.clear();
    return shares;
  }
}
