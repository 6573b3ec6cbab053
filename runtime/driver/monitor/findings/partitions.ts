import { formatCount, formatDuration, plural } from '../../../shared/format.js';
import type { StageRecord } from '../records/stage.js';
import type { StageFinding } from './finding.js';

const MIN_IDLE_MS = 1000;
const MANY_TASKS = 1000;
const MANY_TASKS_PER_CORE = 20;
const TINY_TASK_MS = 5;
const ADVISED_TASKS_PER_CORE = 3;

export function findTooFewPartitions(stage: StageRecord, now: number): StageFinding | undefined {
  const { numTasks, cores, attempt, rdds, totals, slowest, firstLaunched = now } = stage;
  // A retry, or an action such as `take`, runs only some of the partitions.
  if (attempt > 0 || numTasks !== rdds[0]?.numPartitions || numTasks * stage.threadsPerTask > cores / 2) {
    return undefined;
  }
  const elapsed = totals.running > 0 ? now - firstLaunched : (slowest?.metrics.runTime ?? 0);
  const cost = elapsed * (1 - numTasks / cores);
  if (cost < MIN_IDLE_MS) return undefined;
  return {
    kind: 'fewPartitions',
    title: 'Too few partitions',
    evidence: `With ${plural(numTasks, 'partition')}, the stage used ${numTasks} of ${cores} cores for ${formatDuration(elapsed)}.`,
    remedy: `Ask the source or the shuffle for about ${ADVISED_TASKS_PER_CORE * cores} partitions, or call \`repartition(${ADVISED_TASKS_PER_CORE * cores})\`.`,
    cost,
  };
}

export function findTooManyPartitions({ numTasks, cores, totals }: StageRecord): StageFinding | undefined {
  if (totals.succeeded < Math.max(MANY_TASKS, MANY_TASKS_PER_CORE * cores)) return undefined;
  const mean = totals.runTime / totals.succeeded;
  if (mean >= TINY_TASK_MS) return undefined;
  return {
    kind: 'manyPartitions',
    title: 'Too many partitions',
    evidence: `The stage has ${formatCount(numTasks)} tasks for ${plural(cores, 'core')}, and each ran for only ${formatDuration(mean)} on average.`,
    remedy: `Ask the source or the shuffle for fewer partitions, or call \`coalesce(${ADVISED_TASKS_PER_CORE * cores})\`.`,
    cost: (totals.taskTime - totals.runTime) / cores,
  };
}
