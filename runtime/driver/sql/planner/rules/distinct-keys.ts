// Where few of a task's rows share a key, grouping them before an exchange takes as long as the rest of the query, and
// saves nothing.
import type { Stages } from '../relations/context.js';
import { typesOf } from '../relations/hashing.js';
import { inEachTask, type Relation } from '../relations/relation.js';
import { nameList } from '../relations/sql-text.js';

/** With fewer tasks for each core, measuring one would add too much to the stage. */
const MIN_ROUNDS = 4;
/** These first rows are enough to see that there are few keys, at almost no cost. */
const FIRST_ROWS = 100_000;
/** One in this many keys is counted. */
const KEY_SAMPLING = 16;
const HISTOGRAM_BINS = 1024;
const MIN_KEYS_PER_ROW = 0.75;
/** A value of these types may be much larger than what an aggregate function keeps of it. */
const ANY_SIZE = /VARCHAR|BLOB|BIT|BIGNUM|JSON|VARIANT|GEOMETRY|MAP|\[/;

/** Measures some of the tasks, if they only read Parquet files and so can run twice. */
export async function hasMostlyDistinctKeys(input: Relation, keys: string[], stages: Stages): Promise<boolean> {
  const { tasks, columns } = input;
  const { cores } = stages.settings;
  const isPlainScan = tasks.every(({ reads }) => reads.length === 1 && reads[0].input.parquet);
  if (keys.length === 0 || tasks.length < cores * MIN_ROUNDS || !isPlainScan || !input.isRepeatable) return false;
  const types = await typesOf(input, stages);
  if (columns.some((column) => !keys.includes(column) && ANY_SIZE.test(types.get(column)!))) return false;
  const measured = Array.from({ length: cores }, (_, core) => tasks[Math.floor((core * tasks.length) / cores)]);
  for (const limit of [` LIMIT ${FIRST_ROWS}`, '']) {
    const counts = await countKeys({ ...input, tasks: measured }, keys, limit, stages);
    if (counts.length === 0 || !counts.every((count) => isSpreadOut(count, tasks.length))) return false;
  }
  return true;
}

interface KeyCount {
  rows: number;
  keys: number;
  /** The most frequent key has about this many rows. */
  heaviest: number;
}

/** One task would get all the rows of a frequent key, and they must not be more than its share. */
function isSpreadOut({ rows, keys, heaviest }: KeyCount, taskCount: number): boolean {
  return keys > rows * MIN_KEYS_PER_ROW && heaviest * taskCount <= rows;
}

/** Estimates the counts of each task from a histogram of the keys' hashes. */
async function countKeys(sample: Relation, keys: string[], limit: string, stages: Stages): Promise<KeyCount[]> {
  const counting = inEachTask(sample, {
    text: 'Count the keys',
    columns: ['rows', 'keys', 'heaviest'],
    sql: (from) => `SELECT sum(bin_rows)::DOUBLE AS rows, (sum(bin_keys) * ${KEY_SAMPLING})::DOUBLE AS keys,
        (max(bin_rows) - avg(bin_rows))::DOUBLE AS heaviest
      FROM (SELECT count(*) AS bin_rows, count(DISTINCT hash) FILTER (hash % ${KEY_SAMPLING} = 0) AS bin_keys
        FROM (SELECT hash(${nameList(keys)}) AS hash FROM ${from}${limit}) GROUP BY hash % ${HISTOGRAM_BINS})`,
  });
  const rows = await stages.collect(counting);
  return rows.map((row) => ({ rows: Number(row.rows), keys: Number(row.keys), heaviest: Number(row.heaviest) }));
}
