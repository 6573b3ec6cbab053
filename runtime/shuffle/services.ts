import type { ExecutorAddress, FetchFailure } from '../plan/stage.js';

/** The shuffle work that runs on an executor's I/O thread. */
export interface ShuffleServices {
  /** Resolves to this executor's address if the block overflowed to its disk. */
  putShuffleBlock(
    shuffleId: number,
    taskId: number,
    block: number,
    bytes: Uint8Array,
  ): Promise<ExecutorAddress | undefined>;
  /** The `keyKinds` of all its map tasks together. */
  keyKindsOfShuffle(taskSetId: number, shuffleId: number): number;
  /** Gives verified, whole frames in the order of the map partitions. A failure is the last item. */
  fetchShuffle(taskSetId: number, shuffleId: number, reducer: number): AsyncGenerator<Uint8Array | FetchFailure>;
}
