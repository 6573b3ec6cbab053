import { expect, test } from 'vitest';
import { folderOf } from '../../support/command.js';
import { findDifferences } from './compare.js';

const QUERIES = 60;

test.each([true, false])('random queries give the rows of one DuckDB, with broadcast %s', async (broadcast) => {
  const seeds = Array.from({ length: QUERIES }, (_, index) => 2 * index + Number(broadcast));
  const { compared, differences } = await findDifferences(seeds, { folder: folderOf(), broadcast });
  expect(differences).toEqual([]);
  // DuckDB itself refuses a few, such as a comparison of a date with a number.
  expect(compared).toBeGreaterThan(0.8 * QUERIES);
});
