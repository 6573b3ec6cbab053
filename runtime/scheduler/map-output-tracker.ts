import type { ShuffleDependency } from '../plan/node.js';
import type { MapStatus, ShuffleOutput } from '../plan/stage.js';

/** For each map partition, the one attempt whose output counts. */
export class MapOutputTracker {
  private readonly shuffles = new Map<number, (MapStatus | undefined)[]>();

  register(shuffle: ShuffleDependency, partition: number, status: MapStatus): void {
    this.statuses(shuffle)[partition] ??= status;
  }

  missingPartitions(shuffle: ShuffleDependency): number[] {
    return this.statuses(shuffle).flatMap((status, partition) => (status ? [] : [partition]));
  }

  isComplete(shuffle: ShuffleDependency): boolean {
    return !this.statuses(shuffle).includes(undefined);
  }

  snapshot(shuffle: ShuffleDependency): ShuffleOutput {
    return { reducers: shuffle.partitioner.numPartitions, statuses: [...this.statuses(shuffle)] };
  }

  removeAttempts(shuffleId: number, taskIds: number[]): void {
    const lost = new Set(taskIds);
    removeWhere(this.shuffles.get(shuffleId) ?? [], ({ taskId }) => lost.has(taskId));
  }

  /** Only output that overflowed to its disk is lost with an executor. */
  removeExecutor(executorId: string): void {
    for (const statuses of this.shuffles.values())
      removeWhere(statuses, ({ overflow }) => overflow?.executorId === executorId);
  }

  private statuses({ shuffleId, parent }: ShuffleDependency): (MapStatus | undefined)[] {
    if (!this.shuffles.has(shuffleId)) this.shuffles.set(shuffleId, new Array(parent.numPartitions).fill(undefined));
    return this.shuffles.get(shuffleId)!;
  }
}

function removeWhere(statuses: (MapStatus | undefined)[], isLost: (status: MapStatus) => boolean): void {
  statuses.forEach((status, partition) => {
    if (status && isLost(status)) statuses[partition] = undefined;
  });
}
