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
  const sample = { ...input, tasks: measured };
  return (await measure(sample, keys, ` LIMIT ${FIRST_ROWS}`, stages)) && measure(sample, keys, '', stages);
}

async function measure(sample: Relation, keys: string[], limit: string, stages: Stages): Promise<boolean> {
  const keyCount = `count(DISTINCT hash) FILTER (hash % ${KEY_SAMPLING} = 0) * ${KEY_SAMPLING}`;
  const counting = inEachTask(sample, {
    text: 'Count the keys',
    columns: ['rows', 'keys'],
    sql: (from) =>
      `SELECT count(*) AS rows, ${keyCount} AS keys FROM (SELECT hash(${nameList(keys)}) AS hash FROM ${from}${limit})`,
  });
  const counts = await stages.collect(counting);
  return counts.length > 0 && counts.every((task) => Number(task.keys) > Number(task.rows) * MIN_KEYS_PER_ROW);
}
