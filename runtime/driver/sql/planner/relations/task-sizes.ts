import type { Span } from '../../../../shared/sql/fragments/fragment.js';
import type { PlanSettings } from './context.js';
import { sum } from './relation.js';

/** A task with less input than this costs more to start than it saves. */
const MIN_TASK_BYTES = 1024 * 1024;

/** Gives the number of tasks for so many bytes. It fills whole rounds of the cores, so that none idles at the end. */
export function taskCountFor(bytes: number, { cores, partitionBytes }: PlanSettings): number {
  const bySize = Math.ceil(bytes / partitionBytes);
  if (bytes < cores * MIN_TASK_BYTES) return Math.max(1, bySize, Math.floor(bytes / MIN_TASK_BYTES));
  return Math.ceil(bySize / cores) * cores;
}

/** The estimate may be far too low, as after a join that multiplies rows, so there is a bucket for each core at least. */
export function bucketCountFor(estimatedBytes: number, settings: PlanSettings): number {
  return Math.min(settings.maxBuckets, Math.max(settings.cores, taskCountFor(estimatedBytes, settings)));
}

/** Cuts the sizes into at most `count` runs of about the same total. Together they cover all. */
export function evenSpans(sizes: number[], count: number): Span[] {
  const total = sum(sizes);
  const starts = [0];
  let before = 0;
  let lastShare = -1;
  for (const [index, size] of sizes.entries()) {
    if (size === 0) continue;
    const share = Math.floor(((before + size / 2) / total) * count);
    if (lastShare >= 0 && share !== lastShare) starts.push(index);
    lastShare = share;
    before += size;
  }
  return starts.map((start, index) => ({ start, end: starts[index + 1] ?? sizes.length }));
}

export function spansBySize(sizes: number[], settings: PlanSettings): Span[] {
  return evenSpans(sizes, taskCountFor(sum(sizes), settings));
}
