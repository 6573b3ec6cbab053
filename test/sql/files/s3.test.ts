import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { damagedParquet, scratch } from '../../files/support.js';
import { duckdb } from '../../support/duckdb.js';
import { startFaultyProxy } from '../../support/faulty-proxy.js';
import { startS3 } from '../../support/s3.js';
import { sessionForTest } from './support.js';

const { write } = scratch();
let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());

/** Gives a session whose downloads are recorded. */
async function watchedSession(conf = {}) {
  const downloads = [];
  const endpoint = await startFaultyProxy(s3.endpoint, ({ method, url, headers }) => {
    const [, first, last] = /(\d+)-(\d+)/.exec(headers.range ?? '') ?? [];
    const key = decodeURIComponent(url.split('?')[0]).slice('/test/'.length);
    if (method === 'GET' && key !== '') downloads.push({ key, bytes: first ? last - first + 1 : Infinity });
  });
  const spark = await sessionForTest({ 'spark.s3.endpoint': endpoint, ...conf });
  /** Gives the query's rows, with the keys and the number of bytes that it fetched. */
  async function watch(frame) {
    downloads.length = 0;
    const rows = await frame.collect();
    const keys = [...new Set(downloads.map(({ key }) => key))].sort();
    return { rows, keys, bytes: downloads.reduce((sum, { bytes }) => sum + bytes, 0) };
  }
  return { spark, watch };
}

async function uploadParquet(select, ...keys) {
  const path = write('a.parquet', '');
  await duckdb(`COPY (${select}) TO '${path}' (FORMAT parquet, ROW_GROUP_SIZE 10240)`);
  const Body = readFileSync(path);
  for (const Key of keys) await s3.client.putObject({ Bucket: s3.bucket, Key, Body });
  return Body.length;
}

test('a query of 2 columns in 16 fetches under a quarter of the file, and no file of a pruned folder', async () => {
  const columns = Array.from({ length: 16 }, (_, i) => `(hash(i + ${i}) % 1000000000)::BIGINT AS c${i}`);
  const select = `SELECT ${columns} FROM range(51200) t(i)`;
  const size = await uploadParquet(select, ...[1, 2, 3].map((day) => `wide/day=${day}/a.parquet`));
  const query = 'SELECT max(c3) AS a, min(c12) AS b FROM';
  const { spark, watch } = await watchedSession();
  const expected = await duckdb(`${query} (${select})`);
  const run = (table) => watch(spark.sql(`${query} $table WHERE day = 2`, { table }));
  const onlyDay2 = { rows: expected, keys: ['wide/day=2/a.parquet'], bytes: expect.toSatisfy((n) => n < size / 4) };

  const schema = Object.fromEntries(columns.map((_, i) => [`c${i}`, 'bigint']));
  expect(await run(spark.read.parquet('s3://test/wide', { schema }))).toEqual(onlyDay2);

  // Without a schema, the first query also reads every footer, to merge the columns.
  const merged = spark.read.parquet('s3://test/wide');
  expect(await run(merged)).toEqual({ ...onlyDay2, keys: expect.any(Array) });
  expect(await run(merged)).toEqual(onlyDay2);
});

test('row groups that cannot match are not fetched', async () => {
  const select = `SELECT {a: i, b: 1} AS s, i AS id, DATE '2031-01-01' + (i // 1024)::INT AS day, 'k' || (i // 10240) AS key,
    if(i = 5, 'NaN'::DOUBLE, i) AS x, md5(i::VARCHAR) AS payload FROM range(102400) t(i)`;
  await uploadParquet(select, 'sorted.parquet');
  const { spark, watch } = await watchedSession();
  spark.read.parquet('s3://test/sorted.parquet').createOrReplaceTempView('sorted');
  const queryOf = (condition) =>
    `SELECT count(*) AS n, max(payload) AS last, sum(s.a) AS total FROM sorted WHERE ${condition}`;
  const everything = await watch(spark.sql(queryOf('id % 2 = 0')));

  const selective = [
    'id = 50000',
    "day BETWEEN '2031-02-01' AND '2031-02-02'",
    "key IN ('k1', 'k8')",
    '100 > x',
    'id < 0',
  ];
  for (const condition of [...selective, 'x > 1e9', "id = 7 OR payload LIKE 'ab%'", 'id <> 7']) {
    const { rows, bytes } = await watch(spark.sql(queryOf(condition)));
    expect(rows, condition).toEqual(await duckdb(`WITH sorted AS (${select}) ${queryOf(condition)}`));
    if (selective.includes(condition)) expect(bytes, condition).toBeLessThan(everything.bytes / 3);
  }
});

test('every format goes to S3 in partitions, and comes back', async () => {
  const spark = await sessionForTest(s3.conf);
  const frame = spark.sql("SELECT 'line ' || n AS value, (n % 3)::INT AS k FROM range(50000) t(n)");
  const summaryOf = (table) => table.selectExpr('count(*) AS n', 'sum(hash(value, k)) AS checksum').collect();
  for (const format of ['parquet', 'csv', 'json', 'text']) {
    await frame.write[format](`s3://test/${format}`, { partitionBy: 'k' });
    expect(await summaryOf(spark.read[format](`s3://test/${format}`)), format).toEqual(await summaryOf(frame));
  }
});

test('a page that does not match its checksum is an error that names the object', async () => {
  await s3.client.putObject({ Bucket: s3.bucket, Key: 'damaged/a.parquet', Body: damagedParquet() });
  const { spark } = await watchedSession();
  const table = spark.read.parquet('s3://test/damaged');
  await expect(table.collect()).rejects.toThrow(/s3:\/\/test\/damaged\/a\.parquet is damaged.*checksum/);
  expect(await table.selectExpr('sum(v)::INT AS total').collect()).toEqual([{ total: 7 * 499_500 }]);
});

test('tables that are in the order of a key are joined with one download of most row groups', async () => {
  const size = await uploadParquet(
    'SELECT i AS id, hash(i) AS n FROM range(204800) t(i)',
    'left/a.parquet',
    'right/a.parquet',
  );
  const { spark, watch } = await watchedSession({ 'spark.sql.autoBroadcastJoinThreshold': -1 });
  const sql =
    "SELECT count(*)::INT AS rows FROM 's3://test/left/a.parquet' JOIN 's3://test/right/a.parquet' USING (id, n)";
  expect(await spark.sql(sql).explain()).toContain('Ordered join');
  const { rows, bytes } = await watch(spark.sql(sql));
  expect(rows).toEqual([{ rows: 204_800 }]);
  expect(bytes).toBeLessThan(2.4 * size);
});
