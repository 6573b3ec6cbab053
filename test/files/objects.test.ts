import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { VALUES } from './fixtures/values.mjs';
import { scratch, startContext } from './support.js';

const sc = await startContext();
afterAll(() => sc.stop());
const { write, fresh } = scratch();
const FIXTURE = join(import.meta.dirname, 'fixtures/objects-v1');

test('a file of version 1 opens whole', async () => {
  const records = await sc.objectFile(FIXTURE).collect();
  expect(records).toEqual(VALUES);
  expect(records.at(-1).describe()).toBe('3 EUR');
});

test.each(['none', 'gzip'])('records come back as they were, with compression %s', async (compression) => {
  const out = fresh();
  await sc.parallelize(VALUES, 3).saveAsObjectFile(out, { compression });
  expect(await sc.objectFile(out).collect()).toEqual(VALUES);
});

test('no damage goes unseen, and a newer version says so', async () => {
  const bytes = readFileSync(join(FIXTURE, 'part-00000'));
  const count = (content) => sc.objectFile(write('part', content), 3).count();
  for (const at of [10, 25, 38, 60, bytes.length - 20]) {
    await expect(count(Buffer.from(bytes).fill(~bytes[at], at, at + 1))).rejects.toThrow(/cut short or damaged/);
  }
  await expect(count(bytes.subarray(0, -28))).rejects.toThrow(/cut short or damaged/);
  await expect(count(Buffer.from(bytes).fill(2, 4, 5))).rejects.toThrow(/version 2, which needs a newer Brazier/);
});
