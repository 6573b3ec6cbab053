// Values and names cross to Postgres and back. The process, the session and the server each have another time zone.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { col } from 'brazier/sql';
import { failureOf, startServerAndSession } from './postgres-session.js';

process.env.TZ = 'Pacific/Chatham';
const conf = { 'spark.sql.session.timeZone': 'America/St_Johns' };
const { spark, url, sql, column, read } = await startServerAndSession('local[2]', conf);

const VALUES = {
  boolean: ['t', 'f'],
  smallint: ['-32768', '32767'],
  integer: ['-2147483648', '2147483647'],
  bigint: ['-9223372036854775808', '9223372036854775807', '9007199254740993'],
  real: ['0.1', '3.4028235e38', '1e-45', 'NaN', '-Infinity', '-0'],
  'double precision': ['0.30000000000000004', '1.7976931348623157e308', '5e-324', 'NaN', 'Infinity', '-0'],
  'numeric(38,10)': ['9999999999999999999999999999.9999999999', '-0.0000000001'],
  'numeric(3,-2)': ['12300'],
  'numeric(2,4)': ['0.0099'],
  'numeric(60,30)': ['123456789012345678901234567890.123456789012345678901234567891', 'NaN'],
  date: ['2031-03-09', '1582-10-10', '0001-01-01', '0044-03-15 BC', '0001-12-31 BC', '12345-01-01', '-infinity'],
  timestamp: ['2031-03-09 02:30:00.000001', '1969-12-31 23:59:59.999999', '0044-03-15 12:00 BC', 'infinity'],
  timestamptz: ['2031-11-02 04:00:00.000001+00', '1800-01-01 00:00+00', '0044-03-15 12:00+00 BC', '-infinity'],
  text: ['\ufeffmark', '', ' a ', 'NULL', '\\N', '\\.', 'a\n\\.\nb', 'a\r', '\r\n', '"', '{a,"b"}', "'; --", '日本 🔥'],
  'char(4)': ['ab'],
  uuid: ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
  json: ['{"b": 12345678901234567890.123456789,  "a": "\\n"}', 'null', '"text"', '[1]'],
  jsonb: ['{"n": 12345678901234567890.123456789, "a": [null]}', 'null'],
  bytea: ['\\x', '\\x00ff5c0a22'],
  interval: ['-1 mons +2 days -00:00:03.000001'],
  time: ['24:00:00', '01:02:03.000004'],
  mood: ['so, so'],
  percent: ['12.50'],
};

test('every type is the same after a read, a shuffle and a write, alone and in arrays', async () => {
  await sql("CREATE TYPE mood AS ENUM ('so, so'); CREATE DOMAIN percent AS numeric(5,2)");
  const types = Object.keys(VALUES);
  const definitions = types.flatMap((type) => [`"${type}" ${type}`, `"${type}[]" ${type}[]`]);
  await sql(`CREATE TABLE every (id int, ${definitions}); CREATE TABLE every_copy (LIKE every)`);
  for (let id = 0; id <= VALUES.text.length; id++) {
    const arrayOf = (values) => [[...values, null], [], null][id % 3];
    const row = [id, ...Object.values(VALUES).flatMap((values) => [values[id] ?? null, arrayOf(values)])];
    await sql(`INSERT INTO every VALUES (${row.map((_, index) => `$${index + 1}`)})`, row);
  }
  await read('every').repartition(2).write.postgres({ url, table: 'every_copy', mode: 'append' });

  expect(await sql('SELECT * FROM every_copy ORDER BY id')).toEqual(await sql('SELECT * FROM every ORDER BY id'));
});

const ROW = {
  id: 9007199254740993n,
  price: '12345678901234567890.12',
  day: new Date('2031-03-09T00:00:00Z'),
  at: new Date('2031-11-02T04:00:00.123Z'),
  local: new Date('2031-03-09T02:30:00Z'),
  tags: ['a"b', null, 'NULL'],
  grid: [
    [1, 2],
    [3, 4],
  ],
  bytes: new Uint8Array([0, 255]),
};
const SCHEMA = {
  id: 'bigint',
  price: 'decimal(22,2)',
  day: 'date',
  at: 'timestamp',
  local: 'timestamp_ntz',
  tags: ['string'],
  grid: [['int']],
  bytes: 'binary',
};

test('a new table gets the types and the values of the DataFrame, and gives them back', async () => {
  await spark.createDataFrame([ROW], SCHEMA).write.postgres({ url, table: 'made' });

  expect(await sql("SELECT id, price, day, at, local, tags, grid, encode(bytes, 'hex') AS bytes FROM made")).toEqual([
    {
      id: '9007199254740993',
      price: '12345678901234567890.12',
      day: '2031-03-09',
      at: '2031-11-02 04:00:00.123+00',
      local: '2031-03-09 02:30:00',
      tags: '{"a\\"b",NULL,"NULL"}',
      grid: '{{1,2},{3,4}}',
      bytes: '00ff',
    },
  ]);
  expect(await read('made').schema()).toEqual(SCHEMA);
  expect(await read('made').collect()).toEqual([ROW]);
});

test('a null or empty array of arrays is written as it is', async () => {
  const rows = [{ grid: [] }, { grid: null }, { grid: [[null]] }];
  await spark.createDataFrame(rows, { grid: [['int']] }).write.postgres({ url, table: 'grids' });
  expect(await column('SELECT grid FROM grids ORDER BY grid')).toEqual(['{}', '{{NULL}}', null]);
});

test('values are converted to the types of an existing table', async () => {
  await sql('CREATE TABLE converted (whole int, local timestamp, at timestamptz, doc jsonb, list json, span interval)');
  const row = spark.sql`SELECT 3.0::DOUBLE AS "WHOLE", TIMESTAMPTZ '2031-01-01 12:00:00+00' AS local,
    DATE '2031-01-01' AS at, {id: 9223372036854775807, price: 12345678901234567890.12} AS doc, ['a'] AS list,
    INTERVAL '-1 month 2 days' AS span`;
  await row.write.postgres({ url, table: 'converted', mode: 'append' });
  expect(await sql("SELECT whole, local, at, doc, list, span = '-1 mon +2 days' AS span FROM converted")).toEqual([
    {
      whole: '3',
      local: '2031-01-01 08:30:00',
      at: '2031-01-01 03:30:00+00',
      doc: '{"id": 9223372036854775807, "price": 12345678901234567890.12}',
      list: '["a"]',
      span: 't',
    },
  ]);
});

test.each([
  ['1.5::DOUBLE AS whole', /invalid input syntax for type integer: "1.5".*column whole/s],
  ["'a' || chr(0) AS words", /0x00/],
  ["'\\x00' AS bytes", /Column bytes is string/],
  ["'a'::BLOB AS words", /Column words is binary/],
  ['[[]]::INT[][] AS grid', /null or empty array within an array/],
  ['[NULL]::INT[][] AS grid', /null or empty array within an array/],
  ['[[1, 2], [3]] AS grid', /malformed array literal/],
  ['[1] AS whole', /Column whole is array<int>/],
  ["TIMESTAMP_NS '2031-01-01 00:00:00.000000001' AS local", /has nanoseconds/],
])('writing %s is an error', async (value, message) => {
  await sql('CREATE TABLE IF NOT EXISTS strict (whole int, words text, bytes bytea, local timestamp, grid int[][])');
  const writing = spark.sql(`SELECT ${value}`).write.postgres({ url, table: 'strict', mode: 'append' });
  await expect(writing).rejects.toThrow(message);
});

test.each([
  ['0.1234567890123456789::numeric', 'string', '0.1234567890123456789'],
  ['1e20::numeric', 'number', 1e20],
  ["'NaN'::numeric(5,2)", 'number', NaN],
  ['ARRAY[1/3.0]', ['decimal(3,2)'], ['0.33']],
  ['ARRAY[[1], [2]]', [['int']], [[1], [2]]],
  ["ARRAY[['a']]", 'string', '{{a}}'],
])('%s is an error until customSchema gives it a type', async (value, type, expected) => {
  const query = `SELECT ${value} AS value`;
  const error = await failureOf(spark.read.postgres({ url, query }).collect());
  expect(error.message).toMatch(/in the column value from Postgres.*customSchema/);
  expect(await spark.read.postgres({ url, query, customSchema: { value: type } }).first()).toEqual({ value: expected });
});

test('a numeric without a precision is a decimal, if no digit is lost', async () => {
  const query = 'SELECT unnest(ARRAY[0.12345678901234567800, 1.5, NULL]) AS value; ';
  const rows = await spark.read.postgres({ url, query }).collect();
  expect(rows.map(({ value }) => value)).toEqual(['0.123456789012345678', '1.5', null]);
});

test('random text, nulls and a long value survive in a table of one column', async () => {
  const unit = fc.constantFrom('"', ',', '\n', '\r', '\\', '.', ' ', '\t', '\ufeff', '#', "'", 'N', 'é');
  const texts = fc.sample(fc.option(fc.string({ unit, maxLength: 5 })), { seed: 7, numRuns: 3000 });
  const values = ['\ufeff', null, ...texts, '"\n'.repeat(1_500_000), null];
  const rows = values.map((value) => ({ value }));
  await spark.createDataFrame(rows, { value: 'string' }).coalesce(1).write.postgres({ url, table: 'texts' });

  const sorted = (list) => list.map((value) => JSON.stringify(value)).sort();
  expect(sorted(await column('SELECT value FROM texts'))).toEqual(sorted(values));
  expect(sorted((await read('texts').collect()).map(({ value }) => value))).toEqual(sorted(values));
});

test('names and values that look like SQL stay text', async () => {
  const nasty = `x"; DROP TABLE bystander; --'\\ $1`;
  await sql('CREATE TABLE bystander (); CREATE SCHEMA "My.Shop"');
  const table = `"My.Shop".${nasty}`;
  const rows = spark.createDataFrame([{ [nasty]: 1, note: nasty }]);
  for (let round = 0; round < 2; round++) await rows.write.postgres({ url, table, mode: 'upsert', key: nasty });

  const found = read(table, { partitionColumn: nasty, numPartitions: 2 }).where(col('note').eq(nasty));
  expect(await found.collect()).toEqual([{ [nasty]: 1, note: nasty }]);
  expect(await column("SELECT tablename FROM pg_tables WHERE schemaname = 'My.Shop'")).toEqual([nasty]);
  const escape = 'SELECT 1) AS a; COMMIT; DROP TABLE bystander; SELECT * FROM (SELECT 1';
  await expect(spark.read.postgres({ url, query: escape }).count()).rejects.toThrow('multiple commands');
  expect(await sql('SELECT FROM bystander')).toEqual([]);
});
