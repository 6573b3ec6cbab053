import { getHeapStatistics } from 'node:v8';
import { BrazierError } from '../../shared/errors.js';
import { collectGarbage } from '../../shared/memory/garbage.js';
import { formatBytes, MIB } from '../../shared/settings/units.js';

/** V8's limit includes the young generation, where nothing stays. */
const YOUNG_GENERATION = 48 * MIB;
/** Past about this share of its heap, V8 spends its time collecting, and soon ends the process. */
const USABLE_SHARE = 0.8;
/** A forecast counts only after this share of the free heap is filled, and only if it is this many times too large. */
const SHARE_BEFORE_FORECAST = 0.1;
const FORECAST_MARGIN = 2;

/**
 * A full heap ends the process with no error to catch, so this watches the heap while the driver builds a result. It
 * measures, as an estimate from the records' bytes would refuse results that fit.
 */
export class HeapGuard {
  private readonly limit: number;
  private readonly usedAtStart: number;
  /** Measuring takes a full collection, so it is not repeated until the heap has grown this far. */
  private nextMeasureAt = 0;

  constructor(private readonly action: string) {
    const { heap_size_limit, used_heap_size } = getHeapStatistics();
    this.limit = USABLE_SHARE * Math.max(heap_size_limit - YOUNG_GENERATION, heap_size_limit / 2);
    this.usedAtStart = used_heap_size;
  }

  /** `progress` is the share of the result that is built. `reserve` is the bytes of heap that a last step will need. */
  check(progress: number, reserve = 0): void {
    const used = getHeapStatistics().used_heap_size;
    if (used < this.nextMeasureAt || this.fits(used, progress, reserve)) return;
    collectGarbage();
    const live = getHeapStatistics().used_heap_size;
    if (!this.fits(live, progress, reserve)) throw this.tooLarge();
    this.nextMeasureAt = live + SHARE_BEFORE_FORECAST * this.limit;
  }

  private fits(used: number, progress: number, reserve: number): boolean {
    if (used + reserve > this.limit) return false;
    const free = this.limit - this.usedAtStart;
    const grown = used - this.usedAtStart;
    const canForecast = free > 0 && grown > SHARE_BEFORE_FORECAST * free;
    return !canForecast || grown / progress < FORECAST_MARGIN * this.limit;
  }

  private tooLarge(): BrazierError {
    const heap = formatBytes(getHeapStatistics().heap_size_limit);
    const problem = `The result of ${this.action} would fill the driver's heap (${heap}).`;
    const advice = 'Save it to files, read it with toLocalIterator, or give the driver more memory';
    return new BrazierError('RESULT_TOO_LARGE', `${problem} ${advice} (in Node, --max-old-space-size).`);
  }
}
