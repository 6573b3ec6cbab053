import { formatBytes } from '../../../shared/settings/units.js';
import { formatDuration, formatShare, plural } from '../../../shared/format.js';
import type { StageRecord } from '../records/stage.js';
import type { StageFinding } from './finding.js';

/** This rate, of a slow disk that writes and reads back, serves only to rank findings. */
const SPILL_BYTES_PER_MS = 50_000;
const MIN_GC_MS = 2000;
const MIN_GC_SHARE = 0.3;

export function findSpill({ totals, numTasks }: StageRecord, isSkewed: boolean): StageFinding | undefined {
  if (totals.diskBytesSpilled === 0) return undefined;
  const holdLess = isSkewed ? 'Mend the skew' : `Use more than ${plural(numTasks, 'partition')}`;
  return {
    kind: 'spill',
    title: 'Spill to disk',
    evidence: `Tasks ran out of execution memory, and wrote ${formatBytes(totals.diskBytesSpilled)} to disk.`,
    remedy: `${holdLess}, so that each task holds less, or raise \`spark.executor.memory\`.`,
    cost: totals.diskBytesSpilled / SPILL_BYTES_PER_MS,
  };
}

export function findOverflow({ totals }: StageRecord): StageFinding | undefined {
  const { shuffleOverflowBytes: overflow, shuffleWriteBytes: written } = totals;
  if (overflow === 0) return undefined;
  return {
    kind: 'overflow',
    title: 'Redis overflow',
    evidence: `Redis was full, or the application had used its share of it. So ${formatBytes(overflow)}, ${formatShare(overflow, written)} of the stage's shuffle output, went to executors' disks, and is lost if they are.`,
    remedy:
      "Give Redis more memory, with the chart's `redis.memory`, or shuffle less: filter, drop fields or combine before the shuffle.",
    cost: overflow / SPILL_BYTES_PER_MS,
  };
}

export function findHeavyGc({ totals: { gcTime, runTime }, cores }: StageRecord): StageFinding | undefined {
  if (gcTime < MIN_GC_MS || gcTime < MIN_GC_SHARE * runTime) return undefined;
  return {
    kind: 'garbage',
    title: 'Heavy garbage collection',
    evidence: `Tasks spent ${formatDuration(gcTime)}, ${formatShare(gcTime, runTime)} of their time, collecting garbage.`,
    remedy: 'Keep fewer objects alive in a task, use more partitions, or raise `spark.executor.memory`.',
    cost: gcTime / Math.max(1, cores),
  };
}
