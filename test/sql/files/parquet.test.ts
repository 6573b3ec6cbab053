import { mkdirSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { planParquetSplits } from '../../../runtime/driver/sql/files/parquet/splits.js';
import { ROWS, SCHEMA } from '../../files/parquet-rows.js';
import { scratch } from '../../files/support.js';
import { duckdb } from '../../support/duckdb.js';
import { sharedSession } from './support.js';

const { fresh, tree } = scratch();
const spark = sharedSession();

/** Writes a file for each SELECT, and gives their folder. */
async function parquetFolder(selects, options = '') {
  const folder = fresh('in');
  const copies = Object.entries(selects).map(([name, select]) => {
    mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
    return `COPY (${select}) TO '${folder}/${name}' (FORMAT parquet${options})`;
  });
  await duckdb(copies.join(';'));
  return folder;
}

test('what the RDD writer saved reads the same as a table', async () => {
  const folder = fresh();
  await spark().sparkContext.parallelize(ROWS, 2).saveAsParquetFile(folder, { schema: SCHEMA });
  expect(await spark().read.parquet(folder).collect()).toEqual(ROWS);
  expect(await spark().read.parquet(folder, { schema: SCHEMA }).collect()).toEqual(ROWS);
});

test('added and widened columns are merged, within structs too', async () => {
  const folder = await parquetFolder({
    'a.parquet': 'SELECT 1::INT id, 1.5::DECIMAL(3,1) total, {x: 1::INT} s',
    'b.parquet': "SELECT 'new' note, 2.25::DECIMAL(4,2) total, 5000000000 ID, {y: 'y', x: 2::BIGINT} s",
  });
  expect(await spark().read.parquet(folder).collect()).toEqual([
    { id: 1n, total: '1.5', s: { x: 1n, y: null }, note: null },
    { id: 5000000000n, total: '2.25', s: { x: 2n, y: 'y' }, note: 'new' },
  ]);
  expect(
    await spark()
      .read.parquet(folder, { columns: ['note'] })
      .collect(),
  ).toEqual([{ note: null }, { note: 'new' }]);
  expect(await spark().read.parquet(folder, { mergeSchema: false }).columns()).toEqual(['id', 'total', 's']);
});

test('types that no one type holds, and a schema that would change values, are errors that name the files', async () => {
  const folder = await parquetFolder({ 'a.parquet': 'SELECT 1::BIGINT id', 'b.parquet': 'SELECT 1.5::DOUBLE id' });
  const read = (options) => spark().read.parquet(folder, options).collect();
  await expect(read({})).rejects.toThrow(/id is bigint in .*a\.parquet, and number in .*b\.parquet/);
  await expect(read({ schema: { id: 'bigint' } })).rejects.toThrow(
    /number in .*b\.parquet, and cannot be read as bigint/,
  );
  await expect(read({ schema: { idd: 'bigint' } })).rejects.toThrow(/has a column idd\. They have id/);
});

test('row groups are shared among tasks, even with awkward names for the file and its columns', async () => {
  const select = 'SELECT i::INT file_row_number, 5 file_index FROM range(10, 10250) t(i)';
  const folder = await parquetFolder({ 'k=1/a [*].parquet': select, 'k=2/b.parquet': select }, ', ROW_GROUP_SIZE 2048');
  const partitions = await spark().read.parquet(folder, { minPartitions: 5 }).rdd.glom().collect();
  expect(partitions.map((rows) => rows.length)).toEqual([4096, 4096, 4096, 4096, 4096]);
  const expected = [1, 2].flatMap((k) =>
    Array.from({ length: 10_240 }, (_, i) => ({ file_row_number: i + 10, file_index: 5, k })),
  );
  expect(partitions.flat()).toEqual(expected);
  expect(await spark().read.parquet(folder).collect()).toEqual(expected);
});

test('the count of splits is a multiple of the cores, and a small table has one', () => {
  const fileOf = (groups, megabytes) => ({
    whole: {},
    rowGroups: Array(groups).fill({ rows: 10, bytes: megabytes * 2 ** 20 }),
  });
  const rowsBySplit = (file) =>
    planParquetSplits([file], { cores: 2, maxBytes: 128 * 2 ** 20, minPartitions: 1 }).map(([{ rows }]) => rows);
  expect(rowsBySplit(fileOf(8, 40)).map(({ start, end }) => end - start)).toEqual([20, 20, 20, 20]);
  expect(rowsBySplit(fileOf(8, 0.01))).toEqual([undefined]);
});

test('a file that is not Parquet, or that changed after it was listed, is an error', async () => {
  await expect(
    spark()
      .read.parquet(tree({ 'a.parquet': 'a,b\n' }))
      .count(),
  ).rejects.toThrow(/a\.parquet is not Parquet/);
  const folder = await parquetFolder({ 'a.parquet': 'SELECT 1 id' });
  const frame = spark().read.parquet(folder);
  expect(await frame.collect()).toEqual([{ id: 1 }]);
  utimesSync(`${folder}/a.parquet`, 0, 0);
  await expect(frame.collect()).rejects.toThrow(/has changed since it was listed/);
});

test("days of Spark's legacy calendar are moved as the RDD reader moves them, and early timestamps are refused", async () => {
  const days = "SELECT DATE '0000-12-30' + (i * 9973)::INT AS day, TIMESTAMP '1500-01-01' AS at FROM range(80) t(i)";
  const folder = await parquetFolder({ 'a.parquet': days }, ", KV_METADATA {'org.apache.spark.version': '2.4.8'}");
  const records = await spark()
    .sparkContext.parquetFile(folder, { columns: ['day'] })
    .collect();
  expect(records[0].day).toEqual(new Date('0001-01-01'));
  expect(await spark().read.parquet(folder).select('day').collect()).toEqual(records);
  await expect(spark().read.parquet(folder).collect()).rejects.toThrow(/legacy calendar/);
});

test('INT96 timestamps that DuckDB would misread are refused, wherever they stand', async () => {
  const time = "TIMESTAMP '5000-01-01 (BC)'";
  const wrong = { top: time, list: `[NULL, ${time}]`, struct: `{n: 1, t: [{t: ${time}}]}`, map: `MAP {'k': ${time}}` };
  const columns = Object.entries(wrong).map(([name, value]) => `${value} AS "${name}"`);
  const right =
    "TIMESTAMP '0001-01-01' AS early, TIMESTAMP '10000-01-01 08:00:00' AS late, {t: [early, NULL]} AS nested";
  const folder = await parquetFolder({ 'a.parquet': `SELECT ${columns}, ${right}` }, ', WRITE_TIMESTAMP_AS_INT96 true');
  const frame = spark().read.parquet(folder);
  for (const name of Object.keys(wrong)) {
    await expect(frame.select(name).collect()).rejects.toThrow(`Column ${name} has an INT96 timestamp before 4713 BC`);
  }
  const [early, late] = [new Date('0001-01-01'), new Date('+010000-01-01T08:00Z')];
  expect(await frame.select('early', 'late', 'nested').first()).toEqual({ early, late, nested: { t: [early, null] } });
});
