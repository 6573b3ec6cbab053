import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rowsByKey } from '../../runtime/shuffle/sorted-rows.js';
import { HeldColumn } from '../../runtime/values/held-column.js';
import { compareKeys } from '../../runtime/values/order.js';

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 11 });
const keys = {
  numbers: fc.oneof(
    fc.double(),
    fc.integer({ min: -3, max: 3 }),
    fc.constantFrom(NaN, -0, 1 + 2 ** -50, -1 - 2 ** -50),
  ),
  'narrow strings': textOf('\0', 'a', 'ÿ'),
  'wide strings': textOf('\0', 'a', '\uffff', '\ud83d'),
  'mixed keys': fc.oneof(fc.integer({ min: 0, max: 3 }), textOf('a'), fc.constant(null), fc.tuple(fc.boolean())),
};

function expectStableSort(values, ascending) {
  const column = new HeldColumn();
  for (const value of values) column.push(value);
  column.seal();
  const expected = [...values.keys()].sort((a, b) => (ascending ? 1 : -1) * compareKeys(values[a], values[b]));
  expect([...rowsByKey(column, ascending)]).toEqual(expected);
}

test.each(Object.keys(keys))('%s sort as a stable comparison sort puts them', (kind) => {
  const values = fc.array(keys[kind], { maxLength: 300, size: 'max' });
  fc.assert(fc.property(values, fc.boolean(), expectStableSort), { seed: 1, numRuns: 60 });
  expectStableSort(fc.sample(keys[kind], { seed: 2, numRuns: 10_000 }), true);
});
