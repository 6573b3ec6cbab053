// Sizes are sampled, and a short string may keep a long one alive, so the heap itself has the last word.
import { getHeapStatistics } from 'node:v8';
import { resourceLimits } from 'node:worker_threads';
import { MIB } from '../settings/units.js';
import { collectGarbage } from '../storage/garbage.js';

const limit = (resourceLimits.maxOldGenerationSizeMb ?? Infinity) * MIB;
const USUAL_THRESHOLD = 0.8 * limit;

let threshold = USUAL_THRESHOLD;

export function isHeapNearlyFull(): boolean {
  const used = getHeapStatistics().used_heap_size;
  if (used < USUAL_THRESHOLD / 2) threshold = USUAL_THRESHOLD;
  return used > threshold;
}

/** Called after spilling for want of heap. What is still live is the user's, and spilling again would not free it. */
export function relieveHeap(): void {
  collectGarbage();
  const live = getHeapStatistics().used_heap_size;
  threshold = Math.max(USUAL_THRESHOLD, (live + limit) / 2);
}
