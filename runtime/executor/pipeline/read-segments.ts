import { BrazierError } from '../../shared/errors.js';
import { contentsOf } from '../shuffle/block-format.js';
import type { TaskRun } from './task-run.js';

/** Gives the content of each of a reducer's segments, from all map tasks or from those in `maps`. */
export function* readSegments(run: TaskRun, shuffleId: number, reducer: number, maps?: { start: number; end: number }) {
  const { io } = run;
  let waitedBefore = io.waited;
  for (const fetched of io.stream('fetchShuffle', { taskSetId: run.task.taskSetId, shuffleId, reducer, maps })) {
    run.count('fetchWaitTime', io.waited - waitedBefore);
    if (!(fetched instanceof Uint8Array)) {
      run.fetchFailure ??= fetched;
      throw new BrazierError('FETCH_FAILED', fetched.message);
    }
    run.count('shuffleReadBlocks', 1);
    for (const { content, storedBytes } of contentsOf(fetched)) {
      run.count('shuffleReadBytes', storedBytes);
      yield content;
    }
    waitedBefore = io.waited;
  }
}
