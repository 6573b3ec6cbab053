// Sizes are only sampled, and a short string may keep a long one alive, so the heap's real use is checked as well.
import { getHeapStatistics } from 'node:v8';
import { resourceLimits } from 'node:worker_threads';
import { MIB } from '../../shared/settings/units.js';
import { collectGarbage } from '../../shared/memory/garbage.js';

const limit = (resourceLimits.maxOldGenerationSizeMb ?? Infinity) * MIB;
const USUAL_THRESHOLD = 0.8 * limit;

let threshold = USUAL_THRESHOLD;

export function isHeapNearlyFull(): boolean {
  const used = getHeapStatistics().used_heap_size;
  if (used < USUAL_THRESHOLD / 2) threshold = USUAL_THRESHOLD;
  return used > threshold;
}

/**
 * Collects garbage after a spill, and raises the threshold above what is still live. That memory is the user's, and
 * spilling again would not free it.
 */
export function relieveHeap(): void {
  collectGarbage();
  const live = getHeapStatistics().used_heap_size;
  threshold = Math.max(USUAL_THRESHOLD, (live + limit) / 2);
}
