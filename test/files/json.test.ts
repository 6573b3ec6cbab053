import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod3';
import { scratch, startContext } from './support.js';

const sc = await startContext();
afterAll(() => sc.stop());
const { write, fresh } = scratch();
const read = (content, options = {}) => sc.jsonFile(write('a.json', content), options).collect();

test.each([
  '{"a":"é"}\n{"a":"],"}\n',
  '\ufeff{"a":"é"}\r\n\r\n{"a":"],"}',
  '[{"a":"é"},{"a":"],"}]',
  '\ufeff[\r\n  {\r\n    "a": "é"\r\n  },\r\n  {"a": "],"}\r\n]\r\n',
])('%j holds two records', async (content) => {
  expect(await read(content, { minPartitions: 7 })).toEqual([{ a: 'é' }, { a: '],' }]);
});

test('lines that are arrays are records, even in a saved file of one line', async () => {
  expect(await read('[1,2]\n[3,4]\n')).toEqual([
    [1, 2],
    [3, 4],
  ]);
  const out = fresh();
  await sc.parallelize([['a', 1]]).saveAsJsonFile(out);
  expect(await sc.jsonFile(out).collect()).toEqual([['a', 1]]);
});

test('an integer past 2^53 keeps its digits', async () => {
  const line = '{"id":-9007199254740993,"safe":9007199254740991,"text":"9007199254740993","x":0.12345678901234567}';
  expect(await read(line)).toEqual([
    { id: -9007199254740993n, safe: 9007199254740991, text: '9007199254740993', x: 0.12345678901234566 },
  ]);
});

test.each([
  ['{"a":1}\n{"a":\n', /a\.json, line 2: "\{\\"a\\":" is not JSON/],
  ['[\n1,\nno\n]', /line 3: "no" is not JSON/],
  ['[1, 2', /ends before its array does/],
  ['[1,\n2] 3', /More follows the array/],
  ['{\n  "a": 1\n}\n', /object that spans lines/],
  [Buffer.from('1\n"é"', 'latin1'), /line 2: .*not utf-8/],
])('%j is an error', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('parse checks and converts each record', async () => {
  const parse = ({ n }) => {
    if (typeof n !== 'number') throw new Error('n is no number');
    return n;
  };
  const content = '{"n":1}\n{"n":"2"}\n{"n":3}';
  await expect(read(content, { parse })).rejects.toThrow(/line 2: parse refused .*n is no number/);
  expect(await read(content, { parse, onBadRecord: 'skip' })).toEqual([1, 3]);
});

test.each([
  ['4', z],
  ['3', z3],
])('the issues of zod %s are given on one line', async (_version, zod) => {
  const { parse } = zod.object({
    id: zod.string({ message: 'No id' }),
    sizes: zod.array(zod.number().min(1, 'Small')),
  });
  await expect(read('{"sizes": [1, 0]}\n', { parse })).rejects.toThrow(': id: No id; sizes.1: Small.');
});

test('a value that JSON would empty is refused', async () => {
  await expect(sc.parallelize([{ pattern: /a/ }]).saveAsJsonFile(fresh())).rejects.toThrow(/pattern is a RegExp/);
});

test('a .jsonl file whose lines are arrays has a record for each line', async () => {
  expect(await sc.jsonFile(write('rows.jsonl', '[1,2]\n')).collect()).toEqual([[1, 2]]);
});

test("Python's NaN and Infinity are numbers, and the same words in strings stay text", async () => {
  const line = '{"a": NaN, "b": [Infinity, -Infinity], "NaN": "NaN", "id": 9007199254740993}';
  const record = { a: NaN, b: [Infinity, -Infinity], NaN: 'NaN', id: 9007199254740993n };
  expect(await read(line)).toEqual([record]);
  expect(await read(`[${line}]`)).toEqual([record]);
  await expect(read('{NaN: 1}')).rejects.toThrow(/is not JSON/);
});

test('in an array, a byte of a Shift JIS character is no backslash', async () => {
  const content = Buffer.concat([Buffer.from('["'), Buffer.from([0x95, 0x5c]), Buffer.from('", "b"]')]);
  expect(await read(content, { encoding: 'shift_jis' })).toEqual(['表', 'b']);
});
