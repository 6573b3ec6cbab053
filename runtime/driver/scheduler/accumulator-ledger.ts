import type { AccumulatorUpdate } from '../../shared/plan/stage.js';

export interface TaskUpdates {
  taskId: number;
  updates: AccumulatorUpdate[];
}

/** Makes each partition of a stage count once in the accumulators. Its methods return the updates to apply now. */
export class AccumulatorLedger {
  private readonly counted = new Set<number>();
  private readonly provisionalUpdates = new Map<number, TaskUpdates>();
  private closed = false;

  /**
   * An update is `provisional` if the stage reads an indeterminate shuffle, whose rerun may divide the records
   * differently. Updates from both runs would count some records twice and others never, so provisional ones wait until
   * the stage is complete.
   */
  add(partition: number, update: TaskUpdates, provisional: boolean): TaskUpdates[] {
    if (this.closed || this.counted.has(partition)) return [];
    if (provisional) {
      this.provisionalUpdates.set(partition, update);
      return [];
    }
    this.provisionalUpdates.delete(partition);
    this.counted.add(partition);
    return [update];
  }

  discardProvisional(): void {
    this.provisionalUpdates.clear();
  }

  /**
   * Returns the provisional updates once every partition has succeeded. Any later success is a rerun, and is ignored.
   */
  close(): TaskUpdates[] {
    const updates = [...this.provisionalUpdates.values()];
    this.closed = true;
    this.counted.clear();
    this.provisionalUpdates.clear();
    return updates;
  }
}
