import { formatDuration } from '../../../shared/format.js';
import { durationOf, type StageRecord, type TaskRecord } from '../records/stage.js';
import type { StageFinding } from './finding.js';
import { outlierOf, type Outlier } from './outliers.js';

const MIN_DELAY_MS = 1000;

/** Finds a task that holds up its stage, for whatever reason. */
export function findSlowTask(stage: StageRecord, now: number): Outlier | undefined {
  if (now - stage.submitted! < MIN_DELAY_MS || stage.completed < stage.numTasks / 2) return undefined;
  // The start of a slot, or of its DuckDB, would make a first task look slow.
  const timeOf = (task: TaskRecord) =>
    (task.metrics.runTime ?? durationOf(task, now)) - (task.metrics.databaseStartTime ?? 0);
  const tasks = [...stage.tasks.values()].filter(({ status }) => status === 'SUCCESS' || status === 'RUNNING');
  const slow = outlierOf(tasks, timeOf, MIN_DELAY_MS);
  const leastDelay = Math.max(MIN_DELAY_MS, (now - stage.submitted!) / 4);
  return slow && slow.value - slow.median >= leastDelay ? slow : undefined;
}

/** A straggler is a slow task that is not known to have more data than the others. */
export function stragglerFinding({ task, value, median }: Outlier): StageFinding {
  const { partition, executorId } = task.info;
  const isRunning = task.status === 'RUNNING';
  const took = `${isRunning ? 'has run for' : 'took'} ${formatDuration(value)}`;
  const caution = isRunning ? ' It may have more data than the others, which shows only when it ends.' : '';
  return {
    kind: 'straggler',
    title: isRunning ? 'Slow task' : 'Straggler',
    evidence: `Partition ${partition} ${took} on executor ${executorId}. A typical one took ${formatDuration(median)}.${caution}`,
    remedy:
      'If the same partition is slow in every run, look at its records and what your function does with them. If the executor is to blame, `spark.speculation` starts a second copy of a slow task.',
    cost: value - median,
  };
}
