import type { RangeSplit } from '../../shared/plan/operation.js';
import { BATCH_SIZE, lengthOf, type Batch } from '../../shared/values/column.js';
import { readPairsLazily, readFrames, type LazyPairs } from '../../shared/values/frames.js';
import { Flow } from '../pipeline/flow.js';
import { readSegments } from '../pipeline/read-segments.js';
import type { TaskRun } from '../pipeline/task-run.js';

export function* range({ start, step, count }: RangeSplit): Generator<Batch> {
  for (let done = 0; done < count; done += BATCH_SIZE) {
    const numbers = new Float64Array(Math.min(BATCH_SIZE, count - done));
    for (let i = 0; i < numbers.length; i++) numbers[i] = start + (done + i) * step;
    yield numbers;
  }
}

/** This is one partition of a shuffle, before any step. */
export class ShuffleFlow extends Flow {
  constructor(
    private readonly run: TaskRun,
    private readonly shuffleId: number,
    private readonly reducer: number,
  ) {
    super(readShuffle(run, shuffleId, reducer), run.io);
  }

  /** An operation that holds all the pairs reads them this way, in place of draining the flow. */
  *lazyPairs(): Generator<LazyPairs> {
    const { run } = this;
    for (const pairs of readPairsLazily(readSegments(run, this.shuffleId, this.reducer))) {
      run.io.throwIfKilled();
      run.count('shuffleReadRecords', pairs.keys.length);
      yield pairs;
    }
  }
}

function* readShuffle(run: TaskRun, shuffleId: number, reducer: number): Generator<Batch> {
  for (const batch of readFrames(readSegments(run, shuffleId, reducer))) {
    run.count('shuffleReadRecords', lengthOf(batch));
    yield batch;
  }
}
