import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { duckdb } from '../support/duckdb.js';
import { ROWS, SCHEMA } from './parquet-rows.js';
import { scratch, startContext } from './support.js';

const sc = await startContext();
afterAll(() => sc.stop());
const { write, fresh } = scratch();

const SELECT = `
  SELECT 9007199254740993::BIGINT id, 7::INT small, 'é李' "name", true flag, 1.5::DOUBLE ratio, -12.50::DECIMAL(9,2) price,
    12345678901234567890.123456789::DECIMAL(38,9) wide, DATE '1969-12-31' "day", TIMESTAMPTZ '2031-04-03 10:00:00.123+00' "at",
    '\\x00\\xFF'::BLOB bytes, [['a', NULL], [], NULL] tags, {'city': 'Oslo', 'sums': [0.10::DECIMAL(4,2)]} address
  UNION ALL SELECT 1, ${Array(10).fill('NULL')}, {'city': NULL, 'sums': NULL}
  UNION ALL SELECT 2, ${Array(11).fill('NULL')}`;

test.each(['snappy', 'gzip', 'zstd', 'uncompressed'])("DuckDB's file with %s reads back equal", async (codec) => {
  const path = write('a.parquet', '');
  await duckdb(`COPY (${SELECT}) TO '${path}' (COMPRESSION ${codec})`);
  expect(await sc.parquetFile(path).collect()).toEqual(ROWS);
});

test.each(['snappy', 'gzip', 'none'])('DuckDB reads ours with %s, and so do we', async (compression) => {
  const out = fresh();
  await sc.parallelize(ROWS, 2).saveAsParquetFile(out, { schema: SCHEMA, compression });
  expect(await sc.parquetFile(out).collect()).toEqual(ROWS);
  const ours = `FROM '${out}/*.parquet'`;
  expect(await duckdb(`(${ours} EXCEPT ALL (${SELECT})) UNION ALL ((${SELECT}) EXCEPT ALL ${ours})`)).toEqual([]);
});

test('each row group is read once, at any split size', async () => {
  const path = write('a.parquet', '');
  await duckdb(`COPY (SELECT i::INT i, 'x' || i % 7 s FROM range(30000) t(i)) TO '${path}' (ROW_GROUP_SIZE 2048)`);
  for (const minPartitions of [1, 2, 7, 100]) {
    const numbers = await sc.parquetFile(path, { minPartitions, columns: ['i'] }).collect();
    expect(numbers).toEqual(Array.from({ length: 30000 }, (_, i) => ({ i })));
  }
});

test('an inferred schema covers all partitions, and folders come back as columns', async () => {
  const out = fresh();
  await sc
    .parallelize(
      [
        { k: 'a', n: null },
        { k: 'b', n: 1, more: [true] },
      ],
      2,
    )
    .saveAsParquetFile(out, { partitionBy: 'k' });
  expect(await sc.parquetFile(out).collect()).toEqual([
    { k: 'a', n: null, more: null },
    { k: 'b', n: 1, more: [true] },
  ]);
});

test.each([
  [[{ a: 1 }, { a: 'x' }], undefined, /Column a is a number in one record and a string in another/],
  [[{ a: '1.234' }], { a: 'decimal(5,2)' }, /decimal\(5,2\), which cannot hold a string 1\.234/],
  [[{ a: 2 ** 31 }], { a: 'int' }, /cannot hold a number 2147483648/],
  [[{ a: 1, b: 2 }], { a: 'int' }, /has the field b, and the schema has not/],
])('saving %j as %j is an error', async (rows, schema, message) => {
  await expect(sc.parallelize(rows, 2).saveAsParquetFile(fresh(), { schema })).rejects.toThrow(message);
});

test('a file that is cut short or lacks a column is an error', async () => {
  const path = write('a.parquet', '');
  await duckdb(`COPY (SELECT 1 a) TO '${path}'`);
  await expect(sc.parquetFile(path, { columns: ['b'] }).count()).rejects.toThrow(/has no column b\. It has a/);
  const cut = write('b.parquet', readFileSync(path).subarray(0, -3));
  await expect(sc.parquetFile(cut).count()).rejects.toThrow(/is not Parquet, or is cut short/);
});
