import { formatBytes } from '../../settings/units.js';
import { formatDuration, formatShare } from '../../format.js';
import type { StageRecord } from '../status/stage.js';
import type { Observation } from './finding.js';

/** Only for ranking: a slow disk, there and back. */
const SPILL_BYTES_PER_MS = 50_000;
const MIN_GC_MS = 2000;
const MIN_GC_SHARE = 0.3;

export function spill({ totals, numTasks }: StageRecord): Observation | undefined {
  if (totals.diskBytesSpilled === 0) return undefined;
  return {
    kind: 'spill',
    title: 'Spill to disk',
    evidence: `Tasks ran out of execution memory, and wrote ${formatBytes(totals.diskBytesSpilled)} to disk.`,
    remedy: `Use more than ${numTasks} partitions, so that each task holds less, or raise \`spark.executor.memory\`.`,
    cost: totals.diskBytesSpilled / SPILL_BYTES_PER_MS,
  };
}

export function garbage({ totals: { gcTime, runTime }, cores }: StageRecord): Observation | undefined {
  if (gcTime < MIN_GC_MS || gcTime < MIN_GC_SHARE * runTime) return undefined;
  return {
    kind: 'garbage',
    title: 'Heavy garbage collection',
    evidence: `Tasks spent ${formatDuration(gcTime)}, ${formatShare(gcTime, runTime)} of their time, collecting garbage.`,
    remedy: 'Keep fewer objects alive in a task, use more partitions, or raise `spark.executor.memory`.',
    cost: gcTime / Math.max(1, cores),
  };
}
