// A block that is not plain is still read rightly, only slowly. So these tests hold that ordinary data is plain.
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { plainFilterOf } from '../../../runtime/executor/sql/files/plain/filter.js';
import { uniformJsonOf } from '../../../runtime/executor/sql/files/plain/uniform-json.js';
import { parseType } from '../../../runtime/shared/sql/values/parse-type.js';
import { folderOf } from '../../support/command.js';
import { duckdb } from '../../support/duckdb.js';

function csvTest(types, changes = {}) {
  const cells = types.map((type) => parseType(type));
  const marks = { delimiter: ',', lineEnd: '\n', quoting: 'acrossLines', forbidden: '', decimalMark: '.' };
  const filter = plainFilterOf({ format: 'csv', cells, ...marks, hasIsoDates: true, nullValues: [], ...changes });
  return (text) => filter(Buffer.from(text)) !== undefined;
}

test.each([
  ['INTEGER', ['0', '-2147483647', '2147483647', '1999999999', '"5"', ''], ['2147483648', '1.0', '01', '+1', '1_0']],
  ['BIGINT', ['9223372036854775807', '9100000000000000000'], ['9223372036854775808', '10000000000000000000']],
  ['DECIMAL(5,2)', ['999.99', '-0.5', '12'], ['1000', '0.123', '1e2', '.5']],
  ['DOUBLE', ['0.30000000000000004', '1e-07', '-2.5E10'], ['9007199254740993', 'nan', '1e999']],
  ['DATE', ['2024-02-29', '2000-02-29', '2031-12-31'], ['2100-02-29', '2031-11-31', '2031-1-1', '2031-01-01 10:00:00']],
  [
    'TIMESTAMP WITH TIME ZONE',
    ['2031-01-01T10:00:00.123456Z', '2031-01-01 10:00:00+02'],
    ['2031-01-01T10:00:00.1234567'],
  ],
  ['VARCHAR', ['é', '"a,""b""\nc"', ''], ['a"b', '"a"b', 'a,b', 'a\rb']],
])('the plain cells of %s', (type, plain, others) => {
  const isPlain = csvTest(['VARCHAR', type]);
  expect([...plain, ...others].filter((cell) => isPlain(`a,${cell}\n`))).toEqual(plain);
});

test('one odd row is found wherever it lies in a block', () => {
  const isPlain = csvTest(['INTEGER', 'VARCHAR']);
  const rows = Array.from({ length: 40 }, (_, i) => `${i},${i % 7 === 0 ? '"a\nb"' : 'x'.repeat(i)}\n`);
  expect(isPlain(rows.join(''))).toBe(true);
  for (const odd of ['1.5,x\n', ',\n', '\n', '1\n', '1,x,y\n', '1,x\r\n']) {
    expect(rows.map((_, place) => isPlain(rows.with(place, odd).join('')))).not.toContain(true);
  }
});

test('JSON is plain in any order of keys, with spaces, nulls and values that are not read', () => {
  const record = parseType('STRUCT(id BIGINT, "é" VARCHAR, tags STRUCT(k DATE)[])');
  const testOf = (allowsUnknownKeys) =>
    plainFilterOf({ format: 'json', record, unreadKeys: ['ids'], allowsUnknownKeys });
  const known = ['{}', '{"é": "\\u00e9", "id": null}', '{"tags":[{"k":"2031-01-01"},null],"ids":[{"a":[1.5]}]}\r'];
  const unknown = ['{"i":"x","idx":{},"":1}', '{"tags":[{"z":1}]}'];
  const lines = [...known, ...unknown, '{"id":"1"}', '{"id":1,}', '{"\\u0069d":"x"}', '[]', '', '{"é":"\\ud83d"}'];
  const plainLines = (isPlain) => lines.filter((line) => isPlain(Buffer.from(`${line}\n`)));
  expect(plainLines(testOf(true))).toEqual([...known, ...unknown]);
  expect(plainLines(testOf(false))).toEqual(known);
});

test('values that are not read are dropped', () => {
  const record = parseType('STRUCT(id BIGINT, inner STRUCT(k INTEGER))');
  const filter = plainFilterOf({ format: 'json', record, unreadKeys: [], allowsUnknownKeys: true });
  const line = '{"i": [1], "id": 7, "idx": "x", "inner": {"a": {}, "k": 1}, "": 2}\n';
  expect(String(filter(Buffer.from(line.repeat(9))))).toBe('{"id":7,"inner":{"k":1},}\n'.repeat(9));
});

test('CSV keeps only the cells that are read, and its first and last', () => {
  const cells = [null, null, parseType('INTEGER'), null, null];
  const marks = { delimiter: ',', lineEnd: '\n', quoting: 'acrossLines', forbidden: '', decimalMark: '.' };
  const filter = plainFilterOf({ format: 'csv', cells, ...marks, hasIsoDates: true, nullValues: [] });
  expect(String(filter(Buffer.from('a,"b,",7,d,e\n,,,d,\n')))).toBe(',7,\n,,\n');
});

describe('uniform JSON', () => {
  const record = parseType('STRUCT(id BIGINT, "é" VARCHAR, tags DATE[])');
  const form = { format: 'json', record, unreadKeys: [], allowsUnknownKeys: true };
  const line = '{"é": "a,b", "a long key": -1.5e3, "id": 7 }\r\n';

  function copyOf(firstLine, columns = record) {
    const { fields, copyTo } = uniformJsonOf({ ...form, record: columns }, Buffer.from(firstLine));
    return { fields, copy: copyTo(join(folderOf(), 'copy.parquet')) };
  }

  test('becomes Parquet of the values that are read, without any row of a block that is refused', async () => {
    const { fields, copy } = copyOf(line);
    expect(fields.map(({ name }) => name)).toEqual(['é', 'id']);
    const other = '{"é": null, "a long key": "\\"", "id": -12 }\r\n';
    expect([line + other, `${other}{}\n`].map((block) => copy.add(Buffer.from(block)))).toEqual([true, false]);
    copy.close();
    expect(await duckdb(`SELECT c0, c1::INT AS c1 FROM ${copy.sql}`)).toEqual([
      { c0: 'a,b', c1: 7 },
      { c0: null, c1: -12 },
    ]);
  });

  test("keeps each number and date as DuckDB's cast from text gives it, through many row groups", async () => {
    const types = { whole: 'BIGINT', price: 'DECIMAL(18,4)', day: 'DATE' };
    const digits = (most) => fc.oneof(fc.bigInt(-most, most), fc.bigInt(-(2n ** 33n), 2n ** 33n), fc.constant(most));
    const row = fc.record({
      whole: fc.option(digits(2n ** 63n - 1n)),
      price: fc.option(fc.tuple(digits(10n ** 14n - 1n), fc.constantFrom('', '.5', '.007', '.9999'))),
      day: fc.option(fc.date({ min: new Date('0000-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })),
    });
    const lines = fc.sample(row, { seed: 1, numRuns: 1000 }).map(({ whole, price, day }) => {
      const texts = [price?.join(''), day?.toISOString().slice(0, 10), whole?.toString()];
      const [priceJson, dayJson, wholeJson] = texts.map((text) => JSON.stringify(text ?? null));
      const asText = `"wholeText":${wholeJson},"priceText":${priceJson},"dayText":${dayJson}`;
      return `{"whole":${whole},"price":${priceJson},"day":${dayJson},${asText}}\n`;
    });
    const columns = Object.entries(types).map(([name, type]) => `${name} ${type}, ${name}Text VARCHAR`);
    const { copy } = copyOf(lines[0], parseType(`STRUCT(${columns})`));
    for (let round = 0; round < 40; round++) {
      for (const half of [lines.slice(0, 499), lines.slice(499)])
        expect(copy.add(Buffer.from(half.join('')))).toBe(true);
    }
    copy.close();
    const agree = Object.values(types).map((type, i) => `c${i} IS NOT DISTINCT FROM c${i + 3}::${type}`);
    const sql = `SELECT count(*)::INT AS rows FROM ${copy.sql} WHERE ${agree.join(' AND ')}`;
    expect(await duckdb(sql)).toEqual([{ rows: 40_000 }]);
  });

  test('is refused when any byte is wrong, or the line is cut short', () => {
    const bytes = Buffer.from(line.repeat(2));
    const { copy } = copyOf(line);
    for (let at = 0; at < bytes.length; at++) {
      expect(copy.add(Buffer.from(bytes).fill(1, at, at + 1))).toBe(false);
      const cut = Buffer.concat([bytes.subarray(0, at), Buffer.from('\n')]);
      expect(copy.add(cut)).toBe(bytes[at] === cut[at]);
    }
    copy.close();
  });

  test('takes an unread value exactly if JSON.parse does', () => {
    const { copy } = copyOf('{"x":1}\n');
    onTestFinished(() => copy.close());
    const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
    const strings = textOf(...'abn !#[]é\x7f\x1f\0"\\').map((text) => `"${text}"`);
    const numbers = textOf(...'0019-+.eE/:').filter((text) => !/e[+-]?\d{3}/i.test(text));
    const isJson = (text) => {
      try {
        return JSON.parse(text) !== undefined;
      } catch {
        return false;
      }
    };
    const agrees = (value) => copy.add(Buffer.from(`{"x":${value}}\n`)) === isJson(value);
    fc.assert(fc.property(fc.oneof(strings, numbers), agrees), { seed: 1, numRuns: 10_000 });
  });

  test.each(['{"id":1,"id":2}', '{"x":{"id":1}}', '{"tags":null}', '{"\\u0069d":1}', '{}', '[1]'])(
    'cannot have %s as its model',
    (first) => expect(uniformJsonOf(form, Buffer.from(`${first}\n`))).toBeUndefined(),
  );
});
