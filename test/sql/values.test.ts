import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { sqlOfType } from '../../runtime/shared/sql/values/data-type.js';
import { inferStruct } from '../../runtime/shared/sql/values/infer-type.js';
import { literalOf } from '../../runtime/shared/sql/values/literal.js';
import { parseType } from '../../runtime/shared/sql/values/parse-type.js';
import { columnsOfChunk } from '../../runtime/shared/sql/values/read-chunk.js';
import { columnTypeOf, dataTypeOf } from '../../runtime/shared/sql/values/type-names.js';
import { chunkOfColumns, duckDbTypeOf } from '../../runtime/shared/sql/values/write-chunk.js';

const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();

async function firstColumn(sql) {
  const result = await connection.run(sql);
  return columnsOfChunk(await result.fetchChunk())[0];
}

function roundTrip(type, values) {
  return columnsOfChunk(chunkOfColumns([duckDbTypeOf(dataTypeOf(type))], [values], ['x']))[0];
}

test('every type of DuckDB gives values that can be cloned, or says that a Date cannot hold it', async () => {
  const described = await connection.run('from test_all_types() limit 0');
  const refused = [];
  for (const [index, name] of described.columnNames().entries()) {
    expect(() => parseType(described.columnType(index).toString())).not.toThrow();
    const values = await firstColumn(`select "${name}" from test_all_types()`).catch((error) => error);
    if (values.code === 'UNREADABLE_VALUE') refused.push(name);
    else expect(structuredClone(values), name).toStrictEqual([values[0], values[1], null]);
  }
  expect(refused.filter((name) => !/date|timestamp/.test(name))).toEqual([]);
});

test.each([
  ['12.50::decimal(8,2)', '12.5'],
  ['170141183460469231731687303715884105727::hugeint', 2n ** 127n - 1n],
  ["timestamp '1969-12-31 23:59:59.9995'", new Date(-1)],
  ["time '01:02:03.5'", '01:02:03.5'],
  ["interval '1 month 2 days 3 seconds'", { months: 1, days: 2, micros: 3_000_000n }],
  ["map {1: 'a'}", { 1: 'a' }],
  ['[[1, 2], null]::int[2][]', [[1, 2], null]],
  ["{'a': [1.5]}::variant", { a: ['1.5'] }],
])('%s is read', async (sql, value) => {
  expect(await firstColumn(`select ${sql}`)).toStrictEqual([value]);
});

test.each([
  ['string', ['', '\uFEFFmarked', 'more than twelve bytes, é 😀', 'a\0b']],
  ['number', [NaN, -0, Infinity, 0.1]],
  ['bigint', [-(2n ** 63n), 2n ** 63n - 1n]],
  ['decimal(38,2)', ['-0.05', '123456789012345678901234567890.1']],
  ['date', [new Date('0001-01-01')]],
  ['timestamp', [new Date(-1)]],
  ['binary', [new Uint8Array([0, 255])]],
  ['uuid', ['f81d4fae-7dec-11d0-a765-00a0c91e6bf6']],
  ['map<int,array<string>>', [{ 1: ['a', null] }, {}]],
  [[{ a: ['int'] }], [[{ a: [1] }, null, { a: null }], [], [{ a: Array.from({ length: 5000 }, (_, index) => index) }]]],
])('values of %j go in and come out the same', (type, values) => {
  expect(roundTrip(type, [...values, null])).toStrictEqual([...values, null]);
});

test.each([
  ['int', 1.5],
  ['int', 2 ** 31],
  ['string', 1],
  ['decimal(4,2)', '0.125'],
  ['date', new Date(1)],
  [{ a: 'int' }, { b: 1 }],
])('%j refuses %j, and names the column', (type, value) => {
  expect(() => roundTrip(type, [value])).toThrow(/Column x has the type|the field x\.b/);
});

test.each([["it's\0"], [-(2 ** 31)], [0.1], [-0], [NaN], [2n ** 70n], [new Date(-1e14)], [{ 'a "b"': [1, null] }]])(
  'the literal of %s gives it back',
  async (value) => {
    expect(await firstColumn(`select ${literalOf(value)}`)).toStrictEqual([value]);
  },
);

test('a schema is inferred from all records, and a conflict is an error', () => {
  const struct = inferStruct([
    { a: null, b: [] },
    { a: 1n, b: [{ c: 1 }], d: null },
  ]);
  expect(columnTypeOf(struct)).toEqual({ a: 'bigint', b: [{ c: 'number' }], d: 'string' });
  expect(parseType(sqlOfType(struct))).toEqual(struct);
  expect(() => inferStruct([{ a: 1 }, { a: 'x' }])).toThrow('Column a has the type number in one record and string');
});
