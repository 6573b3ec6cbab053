// These files are as other writers make them: DuckDB's own, and older layouts built from bare groups and integers.
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { afterAll, describe, expect, test } from 'vitest';
import { duckdb } from '../support/duckdb.js';
import { contextForTest, scratch, startContext, watchLog } from './support.js';

const sc = await startContext({ 'spark.log.level': 'off' });
afterAll(() => sc.stop());
const { write, fresh } = scratch();

const valuesOf = (paths, options = {}) =>
  sc
    .parquetFile(paths, options)
    .map(({ v }) => v)
    .collect();

async function fromDuckDb(select, options = 'FORMAT parquet') {
  const path = write('a.parquet', '');
  await duckdb(`COPY (${select}) TO '${path}' (${options})`);
  return path;
}

/** Writes one column as `stored` describes it, and then puts `declared` in the footer, which the writer cannot make. */
function rewritten(stored, declared, data, properties = {}) {
  const root = { name: 'root', num_children: 1 };
  const bytes = new ByteWriter();
  const kvMetadata = Object.entries(properties).map(([key, value]) => ({ key, value }));
  const writer = new ParquetWriter({ writer: bytes, schema: [root, ...stored], kvMetadata, statistics: false });
  writer.write({ columnData: [{ name: 'v', data }] });
  writer.schema = [root, ...declared];
  writer.finish();
  return write('a.parquet', new Uint8Array(bytes.getBuffer()));
}

function fromIntegers(element, integers, properties = {}) {
  return rewritten([{ ...element, converted_type: undefined }], [element], integers, properties);
}

const group = (name, repetition_type, num_children, converted_type = undefined) => ({
  name,
  repetition_type,
  num_children,
  converted_type,
});
const int = (name, repetition_type) => ({ name, repetition_type, type: 'INT32' });

test.each([
  ["TIME '13:05:00.25'", '13:05:00.25'],
  ["'00:00:01.000000001'::TIME_NS", '00:00:01.000000001'],
  ["INTERVAL '14 months 3 days 1.5 seconds'", { months: 14, days: 3, micros: 1_500_000n }],
  ['[4294967295::UINTEGER, NULL]', [4294967295, null]],
  ["MAP {'__proto__': 1, 'constructor': NULL}", JSON.parse('{"__proto__": 1, "constructor": null}')],
  [
    "MAP {TIMESTAMP '2031-01-01 00:00:00.001': 1, TIMESTAMP '2031-01-01 00:00:00.002': 2}",
    { '2031-01-01T00:00:00.001Z': 1, '2031-01-01T00:00:00.002Z': 2 },
  ],
  [
    "MAP {{'a': 1}: 'x', {'a': 2}: 'y'}",
    new Map([
      [{ a: 1 }, 'x'],
      [{ a: 2 }, 'y'],
    ]),
  ],
  ["{'a.b': 1, 'a': {'b': 2}}", { 'a.b': 1, a: { b: 2 } }],
  ["{'a': [1, 2]}::VARIANT", { a: [1, 2] }],
])('%s', async (expression, value) => {
  expect(await valuesOf(await fromDuckDb(`SELECT ${expression} v`))).toEqual([value]);
});

test.each([
  ["DATE '300000-01-01'", /Column v has a value outside the range of a Date/],
  ["['infinity'::TIMESTAMP]", /Column v\[\] has a value outside the range of a Date/],
  [
    "MAP {TIMESTAMP '2031-01-01 00:00:00.000001': 1, TIMESTAMP '2031-01-01 00:00:00.000002': 2}",
    /two entries.*timestamps: 'bigint'/,
  ],
])('%s is an error', async (expression, message) => {
  await expect(valuesOf(await fromDuckDb(`SELECT ${expression} v`))).rejects.toThrow(message);
});

test('unsigned integers keep their value in the encodings of version 2', async () => {
  const select =
    "SELECT {'a': (3232235520 + i * 7)::UINTEGER, 'b': 18446744073709551615::UBIGINT - (i * i)::UBIGINT} v FROM range(300) t(i)";
  const rows = Array.from({ length: 300 }, (_, i) => ({ a: 3232235520 + i * 7, b: 2n ** 64n - 1n - BigInt(i * i) }));
  expect(await valuesOf(await fromDuckDb(select, 'PARQUET_VERSION V2'))).toEqual(rows);
});

test('nested values read as DuckDB reads them, over many pages and batches', async () => {
  const item = "CASE WHEN j = 2 THEN NULL ELSE {'n': nullif(i + j, 5)::INT, 'tags': ['a', NULL, 'b' || i][1:j]} END";
  const path = await fromDuckDb(
    `SELECT CASE WHEN i % 7 > 0 THEN [${item} FOR j IN range(i % 5)] END v FROM range(6000) t(i)`,
    'ROW_GROUP_SIZE 4096',
  );
  expect(await sc.parquetFile(path).collect()).toEqual(await duckdb(`FROM '${path}'`));
});

test('rows with the same date do not share a Date', async () => {
  const rows = sc.parquetFile(await fromDuckDb("SELECT DATE '2031-01-01' v FROM range(100)"));
  const nextDays = rows.map(({ v }) => new Date(v.setUTCDate(v.getUTCDate() + 1)));
  expect(await nextDays.distinct().collect()).toEqual([new Date('2031-01-02')]);
});

describe('the lists and maps of older writers', () => {
  const list = group('v', 'OPTIONAL', 1, 'LIST');
  const listOf = (...item) => [list, group('list', 'REPEATED', 1), ...item];
  const numbers = listOf(int('element', 'REQUIRED'));
  const a = int('a', 'REQUIRED');
  const b = int('b', 'OPTIONAL');

  test.each([
    [
      'a repeated value',
      [{ ...list, repetition_type: 'REQUIRED' }, ...numbers.slice(1)],
      [int('v', 'REPEATED')],
      [[1, 2], []],
    ],
    ['two levels', numbers, [list, int('array', 'REPEATED')], [[1, 2], null, []]],
    [
      'two levels of structs',
      listOf(group('element', 'REQUIRED', 2), a, b),
      [list, group('e', 'REPEATED', 2), a, b],
      [
        [
          { a: 1, b: null },
          { a: 2, b: 3 },
        ],
        [],
      ],
    ],
    [
      "Avro's structs of one field",
      listOf(group('element', 'REQUIRED', 1), a),
      [list, group('array', 'REPEATED', 1), a],
      [[{ a: 1 }]],
    ],
    [
      "Thrift's structs of one field",
      listOf(group('element', 'REQUIRED', 1), a),
      [list, group('v_tuple', 'REPEATED', 1), a],
      [[{ a: 1 }]],
    ],
    [
      'two levels within two levels',
      listOf(group('element', 'REQUIRED', 1, 'LIST'), ...numbers.slice(1)),
      [list, group('e', 'REPEATED', 1, 'LIST'), int('array', 'REPEATED')],
      [[[1, 2], [], [3]]],
    ],
  ])('%s', async (_name, stored, declared, values) => {
    expect(await valuesOf(rewritten(stored, declared, values))).toEqual(values);
  });

  test('a map that is marked MAP_KEY_VALUE, and one that repeats a key', async () => {
    const entries = listOf(group('element', 'REQUIRED', 2), a, b);
    const map = [group('v', 'OPTIONAL', 1, 'MAP_KEY_VALUE'), group('map', 'REPEATED', 2), a, b];
    expect(await valuesOf(rewritten(entries, map, [[{ a: 1, b: 2 }]]))).toEqual([{ 1: 2 }]);
    await expect(
      valuesOf(
        rewritten(entries, map, [
          [
            { a: 1, b: 2 },
            { a: 1, b: 3 },
          ],
        ]),
      ),
    ).rejects.toThrow(/two entries with the key 1/);
  });
});

test('a string that is not UTF-8 is warned of', async () => {
  const bytes = { name: 'v', repetition_type: 'OPTIONAL', type: 'BYTE_ARRAY' };
  const path = rewritten([bytes], [{ ...bytes, converted_type: 'UTF8' }], [Buffer.from('café', 'latin1')]);
  const log = watchLog();
  const own = await contextForTest({}, 'local[1]');
  expect(await own.parquetFile(path).collect()).toEqual([{ v: 'caf\ufffd' }]);
  expect(log()).toMatch(/a\.parquet has strings that are not UTF-8/);
});

test('a time of day in milliseconds reads like one in microseconds', async () => {
  const path = fromIntegers({ ...int('v', 'OPTIONAL'), converted_type: 'TIME_MILLIS' }, [47_100_250]);
  expect(await valuesOf(path)).toEqual(['13:05:00.25']);
});

describe("Spark's legacy calendar", () => {
  const JULIAN_YEAR_ONE = -719_164;
  const date = { ...int('v', 'OPTIONAL'), converted_type: 'DATE' };
  const timestamp = { name: 'v', repetition_type: 'OPTIONAL', type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' };
  const spark2 = { 'org.apache.spark.version': '2.4.8' };
  const spark3 = { 'org.apache.spark.version': '3.5.1' };
  const legacyIn = (zone) => ({ ...spark3, 'org.apache.spark.legacyDateTime': '', 'org.apache.spark.timeZone': zone });

  test('dates keep their year, month and day', async () => {
    const days = [JULIAN_YEAR_ONE, -141_428, -141_427, 0];
    const dates = ['0001-01-01', '1582-10-04', '1582-10-15', '1970-01-01'].map((text) => new Date(text));
    expect(await valuesOf(fromIntegers(date, days, spark2))).toEqual(dates);
    expect(await valuesOf(fromIntegers(date, [JULIAN_YEAR_ONE], spark3))).toEqual([new Date('0000-12-30')]);
  });

  test('an early timestamp is read if it was written in UTC, and is refused otherwise', async () => {
    const noon = [BigInt((JULIAN_YEAR_ONE + 0.5) * 86_400_000)];
    expect(await valuesOf(fromIntegers(timestamp, noon, legacyIn('UTC')))).toEqual([new Date('0001-01-01T12:00Z')]);
    await expect(valuesOf(fromIntegers(timestamp, noon, legacyIn('Europe/Oslo')))).rejects.toThrow(/legacy calendar/);
    await expect(valuesOf(fromIntegers(timestamp, noon, spark2))).rejects.toThrow(/legacy calendar/);
  });
});

describe('a column has one type over all files', () => {
  const filesOf = (...expressions) => Promise.all(expressions.map((value) => fromDuckDb(`SELECT ${value} v`)));

  test.each([
    ['1::INT', '2::BIGINT', {}, [1n, 2n]],
    ['1::BIGINT', '2.5::DOUBLE', {}, [1, 2.5]],
    ['1::INT', '2.50::DECIMAL(4,2)', {}, ['1', '2.5']],
    ["[{'a': 1::INT}]", "[{'a': 2::BIGINT}]", {}, [[{ a: 1n }], [{ a: 2n }]]],
    ["DATE '1970-01-02'", "TIMESTAMP '1970-01-01'", { timestamps: 'bigint' }, [86_400_000_000_000n, 0n]],
    ['NULL::VARCHAR', '[1]', {}, [null, [1]]],
  ])('%s and %s', async (first, second, options, values) => {
    expect(await valuesOf(await filesOf(first, second), options)).toEqual(values);
  });

  test('types that have no common one are an error, unless the column is left out', async () => {
    const paths = await filesOf('1 id, 1', "2 id, 'x'");
    await expect(valuesOf(paths)).rejects.toThrow(/Column v has the type int in .* and string in /);
    expect(await sc.parquetFile(paths, { columns: ['id'] }).collect()).toEqual([{ id: 1 }, { id: 2 }]);
    await expect(valuesOf(await filesOf('9007199254740993', '0.5::DOUBLE'))).rejects.toThrow(/cannot hold/);
  });

  test('a column that a save saw only nulls in takes the type of the other files', async () => {
    const [nulls, numbers] = [fresh(), fresh()];
    await sc.parallelize([{ v: null }], 1).saveAsParquetFile(nulls);
    await sc.parallelize([{ v: 1 }], 1).saveAsParquetFile(numbers);
    expect(await valuesOf([nulls, numbers])).toEqual([null, 1]);
  });

  test('allowMissingColumns gives null where a file lacks a column', async () => {
    const paths = await filesOf('1', "'x' note, 2");
    expect(await sc.parquetFile(paths, { allowMissingColumns: true }).collect()).toEqual([
      { v: 1, note: null },
      { v: 2, note: 'x' },
    ]);
    await expect(valuesOf(paths, { columns: ['note'] })).rejects.toThrow(/has no column note.*allowMissingColumns/);
  });
});
