// Texts that RE2 or DuckDB's JSON parser reads in another way than Spark. The expected values are PySpark 4.1.2's.
import {
  col,
  fromJson,
  getJsonObject,
  jsonArrayLength,
  jsonTuple,
  lit,
  regexpCount,
  regexpExtract,
  regexpLike,
  regexpReplace,
  SparkSession,
  split,
} from 'brazier/sql';
import { afterAll, describe, expect, test } from 'vitest';

const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off' };
const spark = await SparkSession.create({ master: 'local[2]', conf });
afterAll(() => spark.stop());

async function valueFor(text, column) {
  const row = await spark
    .createDataFrame([{ text, pattern: 'b$' }])
    .select(column)
    .first();
  return Object.values(row)[0];
}

describe('a regular expression', () => {
  test.each([
    ['a12\n', regexpLike('text', lit('(\\d+)$')), true],
    ['a12\r\n', col('text').rlike('(?:b|2)$'), true],
    ['a12\r\n', col('text').rlike('2\\s$'), false],
    ['a \n', regexpReplace('text', '^\\s+|\\s+$', ''), 'a'],
    ['a\rb', regexpCount('text', lit('.+')), 2],
    ['a\rb', regexpCount('text', lit('(?s)a.b')), 1],
    ['a\r\nb\r\n', regexpCount('text', lit('(?m)^b')), 1],
    ['abc', regexpReplace('text', 'b*', ''), 'ac'],
    ['abc', split('text', 'x*'), ['a', 'b', 'c', '']],
    ['aÉ.', regexpReplace('text', '(?i)A\\Qé.\\E', ''), 'aÉ.'],
    ['a😀', regexpReplace('text', '(?<face>😀)+', '$1$1'), 'a😀😀'],
    ['É é', regexpReplace('text', '(?i)é', ''), 'É '],
    ['É é', regexpReplace('text', '(?iu)é', ''), ' '],
    ['e\u0301 x', regexpCount('text', lit('\\bx\\b')), 1],
  ])("gives Java's result for %j (%#)", async (text, column, expected) => {
    expect(await valueFor(text, column)).toEqual(expected);
  });

  test.each([
    ['a12\n', regexpExtract('text', '(\\d+)$'), /ends with a line break/],
    ['ab\n', regexpLike('text', 'pattern'), /comes from a column/],
    ['abc', regexpReplace('text', 'b*', '-'), /empty match/],
    ['a,b', split('text', ',?'), /empty match/],
    ['b\r\n', col('text').rlike('(?m)b$'), /line break other than/],
    ['a\n', regexpReplace('text', '(?m)^', '>'), /empty last line/],
    ['É', col('text').rlike('(?i)[^é]'), /letter beyond ASCII/],
    ['e\u0301 x', col('text').rlike('\\be\\b'), /combining mark/],
  ])('fails for %j, where RE2 has another result (%#)', async (text, column, problem) => {
    await expect(valueFor(text, column)).rejects.toThrow(problem);
  });
});

test.each([
  ['{"a":1,"a":2}', fromJson('text', 'a int'), { a: 2 }],
  ['{"s":{"a":1},"s":{"a":3,"a":4}}', fromJson('text', 's struct<a:int>'), { s: { a: 4 } }],
  ['{"a":1,"a":2}', getJsonObject('text', '$.a'), '1'],
  ['{"a":null,"a":2}', getJsonObject('text', '$.a'), '2'],
  ['{"a":1,"a":2}', jsonTuple('text', 'a'), '2'],
  [`{'a':1,'b':'x"y\\'z'}`, fromJson('text', 'a int, b string'), { a: 1, b: `x"y'z` }],
  [`{"a":1,'b':"it's"}`, getJsonObject('text', '$.b'), "it's"],
  ["['a','b']", jsonArrayLength('text'), 2],
  ["{'a':1", getJsonObject('text', '$.a'), null],
  ['{"a":1}{"a":2}', getJsonObject('text', '$.a'), '1'],
  ['{"a":1,}', getJsonObject('text', '$.a'), null],
  ['{"b":"x,}"}', getJsonObject('text', '$.b'), 'x,}'],
  ['{"b":"x\ny"}', getJsonObject('text', '$.b'), 'x\ny'],
  ['{"b":"x\ny"}', fromJson('text', 'b string'), { b: null }],
  ['{"b":12345678901234567890123.5}', getJsonObject('text', '$.b'), '1.2345678901234568E22'],
])('the JSON %j is read as Spark reads it (%#)', async (text, column, expected) => {
  expect(await valueFor(text, column)).toEqual(expected);
});
