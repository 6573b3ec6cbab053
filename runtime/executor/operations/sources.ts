import { BrazierError } from '../../errors.js';
import type { RangeSplit } from '../../plan/operation.js';
import { BATCH_SIZE, lengthOf, type Batch } from '../../values/column.js';
import { readFrames } from '../../values/frames.js';
import type { TaskRun } from '../task-run.js';

export function* range({ start, step, count }: RangeSplit): Generator<Batch> {
  for (let done = 0; done < count; done += BATCH_SIZE) {
    const numbers = new Float64Array(Math.min(BATCH_SIZE, count - done));
    for (let i = 0; i < numbers.length; i++) numbers[i] = start + (done + i) * step;
    yield numbers;
  }
}

export function* readShuffle(run: TaskRun, shuffleId: number, reducer: number): Generator<Batch> {
  const { io } = run;
  let waitedBefore = io.waited;
  for (const fetched of io.stream('fetchShuffle', run.task.taskSetId, shuffleId, reducer)) {
    run.count('fetchWaitTime', io.waited - waitedBefore);
    if (!(fetched instanceof Uint8Array)) {
      run.fetchFailure ??= fetched;
      throw new BrazierError('FETCH_FAILED', fetched.message);
    }
    run.count('shuffleReadBytes', fetched.length);
    run.count('shuffleReadBlocks', 1);
    for (const batch of readFrames([fetched])) {
      run.count('shuffleReadRecords', lengthOf(batch));
      yield batch;
    }
    waitedBefore = io.waited;
  }
}
