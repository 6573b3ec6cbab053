import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyColumnsOf } from '../../runtime/executor/spill/key-columns.js';
import { rowsByKey } from '../../runtime/executor/spill/sorted-rows.js';
import { HeldBatches } from '../../runtime/shared/values/held-batches.js';
import { compareKeys } from '../../runtime/shared/values/order.js';

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 11 });
const keys = {
  numbers: fc.oneof(
    fc.double(),
    fc.integer({ min: -3, max: 3 }),
    fc.constantFrom(NaN, -0, 1 + 2 ** -50, -1 - 2 ** -50),
  ),
  'narrow strings': textOf('\0', 'a', 'ÿ'),
  'wide strings': textOf('\0', 'a', '\uffff', '\ud83d'),
  Dates: fc.oneof(fc.date(), fc.constantFrom(new Date(0), new Date(NaN))),
  tuples: fc.tuple(textOf('a', '\0'), fc.constantFrom(0, -0, NaN, 1, 1 + 2 ** -50), fc.tuple(fc.boolean(), fc.date())),
  'tuples that tie': fc.tuple(fc.boolean(), fc.constantFrom('', 'abcde', 'abcdf'), fc.integer({ min: -1, max: 1 })),
  'arrays of any length': fc.array(fc.integer({ min: 0, max: 1 }), { maxLength: 2 }),
  'tuples with nulls': fc.tuple(fc.boolean(), fc.option(fc.integer({ min: 0, max: 2 }))),
  'mixed keys': fc.oneof(fc.integer({ min: 0, max: 3 }), textOf('a'), fc.constant(null), fc.tuple(fc.boolean())),
};

function columnOf(values) {
  const column = new HeldBatches();
  for (const value of values) column.push(value);
  column.seal();
  return column;
}

function expectStableSort(values, ascending) {
  const column = columnOf(values);
  const expected = [...values.keys()].sort((a, b) => (ascending ? 1 : -1) * compareKeys(values[a], values[b]));
  expect([...rowsByKey(column, ascending)]).toEqual(expected);
}

test.each(Object.keys(keys))('%s sort as a stable comparison sort puts them', (kind) => {
  const values = fc.array(keys[kind], { maxLength: 300, size: 'max' });
  fc.assert(fc.property(values, fc.boolean(), expectStableSort), { seed: 1, numRuns: 60 });
  expectStableSort(fc.sample(keys[kind], { seed: 2, numRuns: 10_000 }), true);
});

test('long strings in keys that are arrays are not copied, since a full sort has no room for that', () => {
  const short = ['a', 1];
  expect(keyColumnsOf(columnOf([short, short]).asOneColumn)).toHaveLength(2);
  expect(keyColumnsOf(columnOf([short, ['a'.repeat(1000), 2]]).asOneColumn)).toBeUndefined();
});
