// These plans need many tasks over Parquet files, and the planner measures them as it goes.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { SparkSession } from 'brazier/sql';
import { duckdb } from '../../support/duckdb.js';

const folder = mkdtempSync(join(tmpdir(), 'brazier-scans-'));
const [sales, items] = [join(folder, 'sales.parquet'), join(folder, 'items.parquet')];
await duckdb(`COPY (SELECT nullif(hash(range) % 600000, 7)::BIGINT AS item, range % 5 AS n FROM range(160000))
  TO '${sales}' (ROW_GROUP_SIZE 10000)`);
await duckdb(`COPY (SELECT range AS item, range % 9 AS price FROM range(560000)) TO '${items}'`);
const conf = { 'spark.ui.port': 0, 'spark.ui.enabled': true, 'spark.sql.files.maxPartitionBytes': '70k' };
const spark = await SparkSession.create({ master: 'local[2]', conf });
afterAll(async () => {
  await spark.stop();
  rmSync(folder, { recursive: true });
});

async function latestPlan() {
  const { uiWebUrl, applicationId } = spark.sparkContext;
  const queries = await (await fetch(`${uiWebUrl}/api/v1/applications/${applicationId}/sql`)).json();
  return queries.toSorted((a, b) => a.id - b.id).at(-1).planDescription;
}

test.each([
  ['item', false],
  ['n', true],
  ['if(n = 0, NULL, item)', true],
])("grouping by %s gives DuckDB's rows, and has a partial step: %s", async (key, isPartial) => {
  const sql = `SELECT ${key}::INT AS key, count(*)::INT AS rows, sum(n)::INT AS total FROM '${sales}'
    GROUP BY key ORDER BY rows DESC, key LIMIT 50`;
  expect(await spark.sql(sql).collect()).toEqual(await duckdb(sql));
  expect((await latestPlan()).includes('Partial aggregate')).toBe(isPartial);
});

test('merged tasks of a broadcast join give every row once', async () => {
  const scan = spark.read.parquet(sales);
  const joined = scan.join(spark.read.parquet(items).hint('broadcast'), 'item', 'left');
  expect(await joined.rdd.getNumPartitions()).toBeLessThan((await scan.rdd.getNumPartitions()) / 2);
  joined.createOrReplaceTempView('joined');
  const totals = 'SELECT count(*)::INT AS rows, sum(n * price)::INT AS total FROM';
  const expected = await duckdb(`${totals} '${sales}' LEFT JOIN '${items}' USING (item)`);
  expect(await spark.sql(`${totals} joined`).collect()).toEqual(expected);
});
