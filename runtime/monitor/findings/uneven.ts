// One task that holds up its stage: because it has more data, or for no reason that its data shows.
import { formatBytes, MIB } from '../../settings/units.js';
import { formatCount, formatDuration, formatShare } from '../../format.js';
import { medianOf } from '../status/quantiles.js';
import { durationOf, type StageRecord, type TaskRecord } from '../status/stage.js';
import type { Observation } from './finding.js';

/** How many times the median of the other tasks is out of the ordinary. */
const FACTOR = 3;
const MIN_RECORDS = 10_000;
const MIN_BYTES = 16 * MIB;
const MIN_DELAY_MS = 1000;
/** A key is named if it makes up this much of the largest partition. */
const MIN_KEY_SHARE = 0.1;

interface Outlier {
  task: TaskRecord;
  value: number;
  median: number;
}

function outlierOf(tasks: TaskRecord[], measure: (task: TaskRecord) => number, least: number): Outlier | undefined {
  if (tasks.length < 2) return undefined;
  const task = tasks.reduce((largest, each) => (measure(each) > measure(largest) ? each : largest));
  const value = measure(task);
  if (value < least) return undefined;
  const median = medianOf(tasks.filter((each) => each !== task).map(measure));
  return value >= FACTOR * median ? { task, value, median } : undefined;
}

export function skew(stage: StageRecord, allStages: () => StageRecord[]): Observation | undefined {
  const { shuffleReadRecords, shuffleReadBytes, inputBytes } = stage.totals;
  if (shuffleReadRecords < MIN_RECORDS && Math.max(shuffleReadBytes, inputBytes) < MIN_BYTES) return undefined;
  const tasks = stage.succeededTasks;
  const found = (outlier: Outlier, evidence: string, remedy: string): Observation => {
    const cost = outlier.task.duration! * (1 - outlier.median / outlier.value);
    return { kind: 'skew', title: 'Skewed data', evidence, remedy, cost };
  };
  const records = outlierOf(tasks, ({ metrics }) => metrics.shuffleReadRecords ?? 0, MIN_RECORDS);
  const bytes = outlierOf(tasks, ({ metrics }) => metrics.shuffleReadBytes ?? 0, MIN_BYTES);
  const shuffled = records ?? bytes;
  if (shuffled) {
    const evidence = records
      ? compare(records, shuffleReadRecords, (count) => `${formatCount(count)} records`)
      : compare(shuffled, shuffleReadBytes, formatBytes);
    const keys = heaviestKeys(stage, allStages(), shuffled.task);
    if (keys.length === 0) {
      return found(
        shuffled,
        evidence,
        'No one key stands out. Use more partitions, or a partitioner that spreads the keys evenly.',
      );
    }
    return found(
      shuffled,
      `${evidence} The heaviest ${keys.length === 1 ? 'key is' : 'keys are'} ${keys.join(', ')}.`,
      'More partitions cannot split a key. Combine before the shuffle with `reduceByKey` or `aggregateByKey`, broadcast the small side of a join, or filter out or salt the heavy keys.',
    );
  }
  const input = outlierOf(tasks, ({ metrics }) => metrics.inputBytes ?? 0, MIN_BYTES);
  const remedy = 'Split the large file (a gzip file is read by one task), or `repartition` right after reading.';
  return input && found(input, compare(input, inputBytes, formatBytes), remedy);
}

function compare({ task, value, median }: Outlier, total: number, format: (amount: number) => string): string {
  const share = formatShare(value, total);
  return `Partition ${task.info.partition} read ${format(value)}, ${share} of the stage's input. A typical one read ${format(median)}.`;
}

/** Looks for the map stages by their RDDs, since a skipped parent ran in an earlier job under another id. */
function heaviestKeys(stage: StageRecord, allStages: StageRecord[], largest: TaskRecord): string[] {
  const parents = allStages.filter(({ id }) => stage.parentIds.includes(id));
  const counts = new Map<string, number>();
  for (const rddId of new Set(parents.map(({ rdds }) => rdds[0]?.id))) {
    const writer = allStages.findLast((it) => it.rdds[0]?.id === rddId && it.heavyKeys.size > 0);
    for (const [key, records] of writer?.heavyKeys ?? []) counts.set(key, (counts.get(key) ?? 0) + records);
  }
  return [...counts]
    .filter(([, records]) => records >= MIN_KEY_SHARE * (largest.metrics.shuffleReadRecords ?? 0))
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3)
    .map(([key, records]) => `${key} (about ${formatCount(Number(records.toPrecision(2)))} records)`);
}

export function straggler(stage: StageRecord, now: number): Observation | undefined {
  if (now - stage.submitted! < MIN_DELAY_MS || stage.completed < stage.numTasks / 2) return undefined;
  // A task's run time leaves out the start of its slot, which would make every first task look slow.
  const timeOf = (task: TaskRecord) => task.metrics.runTime ?? durationOf(task, now);
  const tasks = [...stage.tasks.values()].filter(({ status }) => status === 'SUCCESS' || status === 'RUNNING');
  const slow = outlierOf(tasks, timeOf, MIN_DELAY_MS);
  if (!slow) return undefined;
  const { task, value, median } = slow;
  const cost = value - median;
  if (cost < Math.max(MIN_DELAY_MS, (now - stage.submitted!) / 4)) return undefined;
  const { partition, executorId } = task.info;
  const took = task.status === 'RUNNING' ? 'has run for' : 'took';
  return {
    kind: 'straggler',
    title: 'Straggler',
    evidence: `Partition ${partition} ${took} ${formatDuration(value)} on executor ${executorId}. A typical one took ${formatDuration(median)}.`,
    remedy:
      'If the same partition is slow in every run, look at its records and what your function does with them. If the executor is to blame, `spark.speculation` starts a second copy of a slow task.',
    cost,
  };
}
