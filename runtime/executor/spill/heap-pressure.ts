// Sizes are only sampled, and a short string may keep a long one alive, so the heap's real use is checked as well.
import { getHeapStatistics } from 'node:v8';
import { resourceLimits } from 'node:worker_threads';
import { MIB } from '../../shared/settings/units.js';
import { collectGarbage } from '../../shared/memory/garbage.js';

const limit = (resourceLimits.maxOldGenerationSizeMb ?? Infinity) * MIB;
const USUAL_THRESHOLD = 0.8 * limit;
const MIN_BYTES_TO_FREE = 32 * MIB;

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

/**
 * Frees the records that an ended task held. V8 would let the next task's pile up beside them, up to several times
 * their size. A collection takes as long as what is still alive, so it is skipped if that may be most of the heap.
 */
export function freeHeldRecords(heldBytes: number): void {
  if (heldBytes < MIN_BYTES_TO_FREE) return;
  const used = getHeapStatistics().used_heap_size;
  if (used > 2 * MIN_BYTES_TO_FREE && heldBytes > used / 4) collectGarbage();
}
