import { getHeapStatistics } from 'node:v8';
import { resourceLimits } from 'node:worker_threads';
import { BrazierError } from '../errors.js';
import { formatCount } from '../format.js';
import { collectGarbage } from '../memory/garbage.js';
import { MAX_ARRAY_LENGTH } from '../plan/task-result.js';
import { MIB } from '../settings/units.js';

/** A full array moves to a new one that is half as long again, with 8 bytes for each item. */
const GROWTH_BYTES_PER_ITEM = 12;

/**
 * Throws before the array outgrows the heap. One huge allocation would end the whole executor, and not only this slot.
 */
export function checkRoomToGrow(array: unknown[]): void {
  const limit = (resourceLimits.maxOldGenerationSizeMb ?? Infinity) * MIB;
  const hasRoom = () => getHeapStatistics().used_heap_size + array.length * GROWTH_BYTES_PER_ITEM < limit;
  if (!hasRoom()) collectGarbage();
  if (hasRoom() && array.length < MAX_ARRAY_LENGTH) return;
  const problem = `A partition of more than ${formatCount(array.length)} records is too large to gather into one array.`;
  throw new BrazierError('RESULT_TOO_LARGE', `${problem} Use more partitions, or batch(size).`);
}
