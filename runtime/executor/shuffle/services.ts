import type { SegmentsQuestion } from '../../shared/plan/segments.js';
import type { ExecutorAddress, FetchFailure } from '../../shared/plan/stage.js';
import type { KeyTypes } from '../../shared/values/key-types.js';

/** A task calls these methods to have its shuffle I/O done on the executor's I/O thread. */
export interface ShuffleServices {
  /** Resolves to this executor's address if the block overflowed to its disk. */
  putShuffleBlock(
    shuffleId: number,
    taskId: number,
    block: number,
    bytes: Uint8Array,
  ): Promise<ExecutorAddress | undefined>;
  /** Returns the types of key that any of the shuffle's map tasks saw. */
  keyTypesOfShuffle(taskSetId: number, shuffleId: number): KeyTypes;
  /** Gives verified, whole segments in the order of the map partitions. A failure is the last item. */
  fetchShuffle(question: SegmentsQuestion): AsyncGenerator<Uint8Array | FetchFailure>;
}
