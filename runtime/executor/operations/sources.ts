import type { RangeSplit } from '../../shared/plan/operation.js';
import { BATCH_SIZE, lengthOf, type Batch } from '../../shared/values/column.js';
import { readFrames } from '../../shared/values/frames.js';
import { readSegments } from '../pipeline/read-segments.js';
import type { TaskRun } from '../pipeline/task-run.js';

export function* range({ start, step, count }: RangeSplit): Generator<Batch> {
  for (let done = 0; done < count; done += BATCH_SIZE) {
    const numbers = new Float64Array(Math.min(BATCH_SIZE, count - done));
    for (let i = 0; i < numbers.length; i++) numbers[i] = start + (done + i) * step;
    yield numbers;
  }
}

export function* readShuffle(run: TaskRun, shuffleId: number, reducer: number): Generator<Batch> {
  for (const batch of readFrames(readSegments(run, shuffleId, reducer))) {
    run.count('shuffleReadRecords', lengthOf(batch));
    yield batch;
  }
}
