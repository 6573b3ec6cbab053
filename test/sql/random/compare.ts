import { isDeepStrictEqual } from 'node:util';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { SparkSession } from 'brazier/sql';
import { randomQuery } from './queries.js';
import { createTables, TABLES } from './tables.js';

/** Each file gets a task, and so does each bucket of an exchange. */
const SMALL_TASKS = {
  'spark.sql.files.maxPartitionBytes': '200k',
  'spark.sql.adaptive.advisoryPartitionSizeInBytes': 1,
  'spark.sql.shuffle.partitions': 3,
  'spark.task.maxFailures': 1,
  'spark.ui.enabled': false,
  'spark.log.level': 'off',
};

/** Runs the queries of the seeds on one DuckDB, and cut into small tasks. It gives those whose rows differ. */
export async function findDifferences(seeds, { folder, broadcast }) {
  const duckdb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  await createTables(duckdb, folder);
  const conf = { ...SMALL_TASKS, 'spark.sql.autoBroadcastJoinThreshold': broadcast ? '10m' : -1 };
  await using spark = await SparkSession.create({ master: 'local[2]', conf });
  for (const name of Object.keys(TABLES)) spark.read.parquet(join(folder, name)).createOrReplaceTempView(name);

  const differences = [];
  let compared = 0;
  for (const seed of seeds) {
    const { sql, isOrdered } = randomQuery(seed);
    // Zero and minus zero are one key, and either may stand for it. So are NaNs of either sign.
    const asText = `SELECT replace(replace(COLUMNS(*)::TEXT, '-0.0', '0.0'), '-nan', 'nan') FROM (${sql})`;
    const arrange = (rows) => {
      const lines = rows.map((row) => JSON.stringify(Object.values(row)));
      return isOrdered ? lines : lines.sort();
    };
    const answer = await duckdb.runAndReadAll(asText).catch(() => undefined);
    if (!answer) continue;
    compared += 1;
    const expected = arrange(answer.getRowsJS());
    const got = await spark
      .sql(asText)
      .collect()
      .then(arrange, (error) => error.message);
    if (!isDeepStrictEqual(got, expected)) differences.push({ seed, sql, expected, got });
  }
  duckdb.closeSync();
  return { compared, differences };
}
