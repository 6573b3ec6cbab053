// Finds one partition that has far more data than the others, and the keys that make it so.
import { formatCount, formatShare } from '../../../shared/format.js';
import { formatBytes, MIB } from '../../../shared/settings/units.js';
import { medianOf } from '../records/quantiles.js';
import type { KeyCount } from '../records/shuffle-skew.js';
import { durationOf, type StageRecord } from '../records/stage.js';
import type { Metric } from '../records/totals.js';
import type { StageFinding } from './finding.js';
import { asOutlier, OUTLIER_FACTOR, outlierOf, type Measure, type Outlier } from './outliers.js';
import { shuffleInputOf, type KnownStages, type ShuffleInput } from './shuffle-input.js';

/** A smaller partition is reported only if its task holds up the stage. */
const MIN_RECORDS = 10_000;
const MIN_BYTES = 16 * MIB;
/** A key is named if it makes up this much of its partition, and alone is this many times an even share. */
const MIN_KEY_SHARE = 0.1;
const MIN_KEY_FACTOR = 1.25;
const KEYS_NAMED = 3;

const SPLIT_THE_KEY =
  'More partitions cannot split a key. Combine before the shuffle with `reduceByKey` or `aggregateByKey`, broadcast the small side of a join, or filter out or salt the heavy keys.';
const COUNT_THE_KEYS =
  'The sample of keys names no heavy one, but it can miss one, so check with `countByKey`. If many keys share the partition, spread them with another partitioner or number of partitions.';
const COUNT_THE_VALUES =
  'Count the rows for each value of the columns that are joined or grouped by. If one value fills the partition, more partitions cannot help: filter it out or handle it apart.';
const SPLIT_THE_FILE = 'Split the large file (a gzip file is read by one task), or `repartition` right after reading.';

const formatRecords = (count: number) => `${formatCount(count)} records`;

const MEASURES: { metric: Metric; minimum: number; format: (amount: number) => string }[] = [
  { metric: 'shuffleReadRecords', minimum: MIN_RECORDS, format: formatRecords },
  { metric: 'shuffleReadBytes', minimum: MIN_BYTES, format: formatBytes },
  { metric: 'inputBytes', minimum: MIN_BYTES, format: formatBytes },
];

/** `slow` is the task that holds up the stage, if one does. */
export function findSkew(
  stage: StageRecord,
  known: KnownStages,
  now: number,
  slow?: Outlier,
): StageFinding | undefined {
  return findUnfinishedSkew(stage, known, now, slow) ?? findFinishedSkew(stage, known, slow);
}

function findFinishedSkew(stage: StageRecord, known: KnownStages, slow?: Outlier): StageFinding | undefined {
  for (const { metric, minimum, format } of MEASURES) {
    const total = stage.totals[metric];
    if (total < minimum && !slow) continue;
    const tasks = stage.succeededTasks;
    const measure: Measure = ({ metrics }) => metrics[metric] ?? 0;
    const outlier = (slow && asOutlier(slow.task, tasks, measure)) ?? outlierOf(tasks, measure, minimum);
    if (!outlier) continue;
    const { task, value, median } = outlier;
    const { partition } = task.info;
    const whole = stage.completed < stage.numTasks ? 'what the finished tasks read' : "the stage's input";
    const evidence = `Partition ${partition} read ${format(value)}, ${formatShare(value, total)} of ${whole}. A typical one read ${format(median)}.`;
    const cost = task.duration! * (1 - median / value);
    if (metric === 'inputBytes') return skewFinding(evidence, SPLIT_THE_FILE, cost);
    // The tasks of a query read an exchange as bytes, and nothing samples its keys.
    if (stage.totals.shuffleReadRecords === 0) return skewFinding(evidence, COUNT_THE_VALUES, cost);
    const keys = heavyKeysOf(stage, shuffleInputOf(stage, known), partition, task.metrics.shuffleReadRecords ?? 0);
    return withKeys(evidence, keys, cost);
  }
  return undefined;
}

/** A task reports what it read only when it ends. Until it succeeds, its size is known from the map side alone. */
function findUnfinishedSkew(stage: StageRecord, known: KnownStages, now: number, slow?: Outlier) {
  if (stage.parentIds.length === 0 || stage.completed === stage.numTasks) return undefined;
  const input = shuffleInputOf(stage, known);
  const partitions = stage.rdds[0]?.numPartitions ?? 0;
  if (!input.isAligned || partitions < 2) return undefined;
  const finished = stage.succeededTasks;
  const done = new Set(finished.map(({ info }) => info.partition));
  const sizeOf = (partition: number) => input.skew.partitions.get(partition)?.records ?? 0;
  const unfinished = [...stage.tasks.values()].filter(({ info }) => !done.has(info.partition));
  const largest = unfinished.sort((a, b) => sizeOf(a.info.partition) - sizeOf(b.info.partition)).at(-1);
  if (!largest) return undefined;
  const { partition } = largest.info;
  const records = sizeOf(partition);
  const isSlow = slow?.task.info.partition === partition;
  if (records < (isSlow ? 1 : MIN_RECORDS)) return undefined;
  const typical =
    finished.length >= partitions / 2
      ? medianOf(finished.map(({ metrics }) => metrics.shuffleReadRecords ?? 0))
      : (input.records - records) / (partitions - 1);
  if (records < OUTLIER_FACTOR * typical) return undefined;
  const state = largest.status === 'RUNNING' ? 'is still running' : 'did not finish';
  const evidence = `Partition ${partition} ${state}. It has at least ${formatRecords(records)}, of ${formatCount(input.records)} in ${formatCount(partitions)} partitions.`;
  const cost = durationOf(largest, now) * (1 - typical / records);
  return withKeys(evidence, heavyKeysOf(stage, input, partition, records), cost);
}

/** Gives the keys that would make a partition too large even if they had it to themselves. */
function heavyKeysOf(stage: StageRecord, input: ShuffleInput, partition: number, records: number): KeyCount[] {
  const evenShare = input.records / (stage.rdds[0]?.numPartitions ?? stage.numTasks);
  const least = Math.max(MIN_KEY_SHARE * records, MIN_KEY_FACTOR * evenShare);
  return [...input.skew.keys.values()]
    .filter((key) => !input.isAligned || (key.partition ?? partition) === partition)
    .filter((key) => key.records >= least)
    .sort((a, b) => b.records - a.records)
    .slice(0, KEYS_NAMED);
}

function withKeys(evidence: string, keys: KeyCount[], cost: number): StageFinding {
  if (keys.length === 0) return skewFinding(evidence, COUNT_THE_KEYS, cost);
  const counts = keys.map(
    ({ text, records }) => `about ${formatRecords(Number(records.toPrecision(2)))} with the key ${text}`,
  );
  return skewFinding(`${evidence} A sample of the shuffle counts ${counts.join(', and ')}.`, SPLIT_THE_KEY, cost);
}

function skewFinding(evidence: string, remedy: string, cost: number): StageFinding {
  return { kind: 'skew', title: 'Skewed data', evidence, remedy, cost };
}
