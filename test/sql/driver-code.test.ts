import { expect, test } from 'vitest';
import * as sql from 'brazier/sql';
import { sharedSession } from './files/support.js';

const spark = sharedSession();
const numbers = () => spark().sparkContext.range(1);

test('a function of columns is refused in a task by its name', () => {
  const { col, udf, upper, Window } = sql;
  const ownUdf = udf((text) => text);
  const window = Window.orderBy('id');
  const grouped = spark().range(1).groupBy('id');
  expect(() => numbers().map(() => col('id'))).toThrow(/uses col, a part of Brazier's driver.*the row's own fields/);
  expect(() => udf((text) => upper(text))).toThrow("uses upper, a part of Brazier's driver");
  expect(() => udf((text) => ownUdf(text))).toThrow("uses ownUdf, a part of Brazier's driver");
  expect(() => numbers().map(() => window)).toThrow("uses window, a part of Brazier's driver");
  expect(() => numbers().map(() => grouped)).toThrow("uses grouped, a part of Brazier's driver");
  expect(() => numbers().map(upper)).toThrow("is a part of Brazier's driver");
});

test("a WeakMap of the user's own is still called one", () => {
  const seen = new WeakMap();
  expect(() => numbers().map(() => seen)).toThrow('uses seen, a WeakMap');
});
