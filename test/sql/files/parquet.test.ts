import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { planParquetSplits } from '../../../runtime/driver/sql/files/parquet/splits.js';
import { verifyPart } from '../../../runtime/executor/sql/files/parquet/checksums.js';
import { ROWS, SCHEMA } from '../../files/parquet-rows.js';
import { damagedParquet, scratch } from '../../files/support.js';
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
  const fileOf = (groups, megabytes, fractionRead = 1) => ({
    whole: { columnBytes: groups * megabytes * 2 ** 20 * fractionRead },
    rowGroups: Array(groups).fill({ rows: 10, bytes: megabytes * 2 ** 20 }),
  });
  const rowsBySplit = (file) =>
    planParquetSplits([file], { cores: 2, maxBytes: 128 * 2 ** 20, minPartitions: 1 }).map(([{ rows }]) => rows);
  expect(rowsBySplit(fileOf(8, 40)).map(({ start, end }) => end - start)).toEqual([20, 20, 20, 20]);
  expect(rowsBySplit(fileOf(8, 40, 0.5)), 'only the columns in use count').toHaveLength(2);
  expect(rowsBySplit(fileOf(80, 50, 0)), 'but no less than an eighth of the file').toHaveLength(4);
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

const AS_INT96 = ', WRITE_TIMESTAMP_AS_INT96 true';
const holdersOf = (time) => ({
  top: time,
  list: `[NULL, ${time}]`,
  struct: `{n: 1, "a b": [{t: ${time}}, NULL]}`,
  map: `MAP {${time}: [${time}]}`,
});
const selectOf = (columns) => `SELECT ${Object.entries(columns).map(([name, value]) => `${value} AS "${name}"`)}`;

test.each(['4713-01-01 (BC)', '0001-01-01', '1969-12-31 23:59:59.999999', '2031-04-03 01:02:03.456789', '63141-01-26'])(
  'the INT96 timestamp %s is read, wherever it stands',
  async (text) => {
    const columns = holdersOf(`TIMESTAMP '${text}'`);
    const select = `${selectOf(columns)} UNION ALL SELECT NULL, NULL, NULL, NULL`;
    const [old, plain] = await Promise.all([AS_INT96, ''].map((form) => parquetFolder({ 'a.parquet': select }, form)));
    const textsOf = (folder) =>
      spark()
        .read.parquet(folder)
        .selectExpr('epoch_us(top) AS top', ...['list', 'struct', 'map'].map((name) => `"${name}"::VARCHAR`))
        .collect();
    expect(await textsOf(old)).toEqual(await textsOf(plain));
  },
);

test('an INT96 timestamp so early that DuckDB takes it for one of 2031 is refused, wherever it stands', async () => {
  const columns = holdersOf("TIMESTAMP '66110-01-01 (BC)'");
  const folder = await parquetFolder({ 'a.parquet': selectOf({ ...columns, id: 1 }) }, AS_INT96);
  const frame = spark().read.parquet(folder);
  for (const name of Object.keys(columns)) {
    await expect(frame.select(name).collect()).rejects.toThrow('an INT96 timestamp before 4713 BC');
  }
  expect(await frame.select('id').collect()).toEqual([{ id: 1 }]);
});

test('an INT96 timestamp so late that its microseconds wrap round to 1970 is refused', async () => {
  const select = "SELECT TIMESTAMP '1970-01-01' AS late";
  const path = `${await parquetFolder({ 'a.parquet': select }, `${AS_INT96}, COMPRESSION uncompressed`)}/a.parquet`;
  const bytes = readFileSync(path);
  const julianDayOf1970 = 2_440_588;
  const place = bytes.indexOf(Buffer.from(Int32Array.of(julianDayOf1970).buffer));
  bytes.writeInt32LE(julianDayOf1970 + Math.ceil(2 ** 64 / 86_400e6), place);
  writeFileSync(path, bytes);
  await expect(spark().read.parquet(path).collect()).rejects.toThrow('Column late has an INT96 timestamp after');
});

test('a page that does not match its checksum fails a read of its column, and of no other', async () => {
  const folder = tree({ 'a.parquet': damagedParquet() });
  const table = spark().read.parquet(folder);
  const damage = /a\.parquet is damaged.*column id does not match its checksum/;
  await expect(table.selectExpr('sum(id)').collect()).rejects.toThrow(damage);
  await expect(spark().sparkContext.parquetFile(folder).collect()).rejects.toThrow(damage);
  expect(await table.selectExpr('sum(v)::INT AS total').collect()).toEqual([{ total: 7 * 499_500 }]);
});

test('a page whose header has another count of values is refused, though its checksum does not cover that', async () => {
  const bytes = readFileSync(new URL('../../files/fixtures/spark-checksums.parquet', import.meta.url));
  // In Thrift, these bytes begin the header of a data page of 1,000 values.
  const count = bytes.indexOf(Buffer.from([0x1c, 0x15, 0xd0, 0x0f])) + 2;
  bytes[count] ^= 0x10;
  const table = spark().read.parquet(tree({ 'a.parquet': bytes }));
  await expect(table.selectExpr('sum(id)').collect()).rejects.toThrow(/column id hold 992 values, not 1000/);
});

test.each([1, 2, 3, 4])('a data page whose header gives it the type %i is refused', async (type) => {
  const bytes = readFileSync(new URL('../../files/fixtures/spark-checksums.parquet', import.meta.url));
  // This byte is the type of the first page, which Thrift stores doubled.
  bytes[5] = 2 * type;
  const folder = tree({ 'a.parquet': bytes });
  const damage = /a\.parquet is damaged.*column id contradicts its own type/;
  await expect(spark().read.parquet(folder).selectExpr('sum(id)').collect()).rejects.toThrow(damage);
  await expect(spark().sparkContext.parquetFile(folder).collect()).rejects.toThrow(damage);
});

test.each([
  ['RLE', 3],
  ['BYTE_STREAM_SPLIT', 9],
])('a page whose header gives it the encoding %s, which its column lacks, is refused', async (name, number) => {
  const bytes = readFileSync(new URL('../../files/fixtures/spark-checksums.parquet', import.meta.url));
  // In Thrift, these bytes come before the encoding of a data page of 1,000 values.
  const before = Buffer.from([0x1c, 0x15, 0xd0, 0x0f, 0x15]);
  bytes[bytes.indexOf(before) + before.length] = 2 * number;
  const folder = tree({ 'a.parquet': bytes });
  const damage = new RegExp(`is damaged.*column id has the encoding ${name}`);
  await expect(spark().read.parquet(folder).selectExpr('sum(id)').collect()).rejects.toThrow(damage);
  await expect(spark().sparkContext.parquetFile(folder).collect()).rejects.toThrow(damage);
});

test('DuckDB gets no row group whose checksums were not verified', () => {
  const path = join(tree({ 'a.parquet': damagedParquet() }), 'a.parquet');
  const bytes = readFileSync(path);
  const column = { name: 'id', type: 'BIGINT', chunkCount: 1 };
  const source = { columns: [column], schemas: [[column]], rowGroupFilter: { sql: 'false', columns: ['id'] } };
  const footerBytes = bytes.readUInt32LE(bytes.length - 8) + 8;
  const part = { path, size: bytes.length, footerBytes, schemaIndex: 0, columnBytes: Infinity };
  expect(verifyPart(source, part, path, { run: () => [{ rowGroup: 0 }] })).toEqual([]);
  expect(() => verifyPart(source, part, path, { run: () => [] })).toThrow(/checksum/);
});
