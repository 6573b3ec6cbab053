import type { ShuffleDependency } from '../../shared/plan/node.js';
import type { MapStatus, ShuffleOutput } from '../../shared/plan/stage.js';

interface Outputs {
  statuses: (MapStatus | undefined)[];
  missing: number;
}

/** Tracks, for each map partition, the one task attempt whose output counts. */
export class MapOutputTracker {
  private readonly shuffles = new Map<number, Outputs>();

  register(shuffle: ShuffleDependency, partition: number, status: MapStatus): void {
    const outputs = this.outputsOf(shuffle);
    if (outputs.statuses[partition]) return;
    outputs.statuses[partition] = status;
    outputs.missing--;
  }

  missingPartitions(shuffle: ShuffleDependency): number[] {
    return this.outputsOf(shuffle).statuses.flatMap((status, partition) => (status ? [] : [partition]));
  }

  isComplete(shuffle: ShuffleDependency): boolean {
    return (this.shuffles.get(shuffle.shuffleId)?.missing ?? shuffle.parent.numPartitions) === 0;
  }

  snapshot({ shuffleId, parent, partitioner }: ShuffleDependency): ShuffleOutput {
    const statuses = this.shuffles.get(shuffleId)?.statuses ?? new Array<undefined>(parent.numPartitions);
    return { reducers: partitioner.numPartitions, statuses: [...statuses] };
  }

  hasOverflowOn(executorId: string): boolean {
    const isThere = (status?: MapStatus) => status?.overflow?.executorId === executorId;
    return [...this.shuffles.values()].some(({ statuses }) => statuses.some(isThere));
  }

  /**
   * Output is removed by attempt, not by partition, so that a late report cannot remove the output that replaced it.
   */
  removeAttempts(shuffleId: number, taskIds: number[]): void {
    const lost = new Set(taskIds);
    const outputs = this.shuffles.get(shuffleId);
    if (outputs) removeWhere(outputs, ({ taskId }) => lost.has(taskId));
  }

  /** Only output that overflowed to its disk is lost with an executor. */
  removeExecutor(executorId: string): void {
    for (const outputs of this.shuffles.values()) {
      removeWhere(outputs, ({ overflow }) => overflow?.executorId === executorId);
    }
  }

  removeShuffle(shuffleId: number): void {
    this.shuffles.delete(shuffleId);
  }

  private outputsOf({ shuffleId, parent: { numPartitions } }: ShuffleDependency): Outputs {
    let outputs = this.shuffles.get(shuffleId);
    if (!outputs) {
      outputs = { statuses: new Array<undefined>(numPartitions).fill(undefined), missing: numPartitions };
      this.shuffles.set(shuffleId, outputs);
    }
    return outputs;
  }
}

function removeWhere(outputs: Outputs, isLost: (status: MapStatus) => boolean): void {
  outputs.statuses.forEach((status, partition) => {
    if (!status || !isLost(status)) return;
    outputs.statuses[partition] = undefined;
    outputs.missing++;
  });
}
