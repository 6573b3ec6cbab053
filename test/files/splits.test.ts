// Each format gives the same records at every split size.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { scratch, startContext } from './support.js';

const sc = await startContext();
afterAll(() => sc.stop());
const { write, fresh } = scratch();

const holds = (...args) => fc.assert(fc.asyncProperty(...args), { seed: 20311, numRuns: 60 });
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(''));
const partitions = fc.integer({ min: 1, max: 80 });
const lineEnd = fc.constantFrom('\n', '\r\n', '\r');

test('text', () =>
  holds(fc.array(textOf('a', 'é', '😀', ' ')), lineEnd, partitions, async (lines, end, count) => {
    const path = write('a.txt', lines.map((line) => line + end).join(''));
    expect(await sc.textFile(path, count).collect()).toEqual(lines);
  }));

test('CSV', () => {
  const cell = textOf('a', '😀', '"', '"', ',', '\n', '\r\n');
  // An inch mark needs no quotes.
  const written = (text) => (/^"|[,\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return holds(fc.array(fc.tuple(cell, cell)), lineEnd, partitions, async (pairs, end, minPartitions) => {
    const rows = pairs.map(([a, b], i) => ({ a, i: String(i), b }));
    const lines = ['a,i,b', ...rows.map((row) => Object.values(row).map(written).join())];
    expect(await sc.csvFile(write('a.csv', lines.join(end)), { minPartitions }).collect()).toEqual(rows);
  });
});

test('CSV whose cells are longer than a look back', async () => {
  const rows = Array.from({ length: 4 }, (_, i) => ({ i: String(i), text: '1,2\n'.repeat(60_000) }));
  const out = fresh();
  await sc.parallelize(rows, 1).saveAsCsvFile(out);
  for (const minPartitions of [1, 3, 13]) expect(await sc.csvFile(out, { minPartitions }).collect()).toEqual(rows);
});

test('JSON', () =>
  holds(fc.array(fc.jsonValue({ maxDepth: 2 })), fc.boolean(), partitions, async (items, asArray, minPartitions) => {
    const values = JSON.parse(JSON.stringify(items), (_key, value) => (Math.abs(value) > 2 ** 53 ? 0 : value));
    const path = asArray
      ? write('a.json', JSON.stringify(values, null, 1))
      : write('a.jsonl', values.map((value) => JSON.stringify(value)).join('\n'));
    expect(await sc.jsonFile(path, { minPartitions }).collect()).toEqual(values);
  }));

test.each([
  ['saveAsObjectFile', 'objectFile'],
  ['saveAsParquetFile', 'parquetFile'],
])('%s', (save, read) =>
  holds(fc.integer({ min: 1, max: 4000 }), partitions, async (length, count) => {
    const rows = Array.from({ length }, (_, i) => ({ i, text: `é${i}` }));
    const out = fresh();
    await sc.parallelize(rows, 2)[save](out);
    expect(await sc[read](out, count).collect()).toEqual(rows);
  }),
);

test('text with a separator, even one that overlaps itself', () => {
  const content = fc
    .array(fc.constantFrom('a', 'é', '%', '%%', '\n'), { maxLength: 40 })
    .map((parts) => parts.join(''));
  return holds(content, fc.constantFrom('%', '%%', '%a%', 'é\n'), partitions, async (text, lineSep, minPartitions) => {
    const records = text.split(lineSep);
    if (records.at(-1) === '') records.pop();
    expect(await sc.textFile(write('a.txt', text), { lineSep, minPartitions }).collect()).toEqual(records);
  });
});

test('text with a separator, over many blocks', async () => {
  const records = Array.from({ length: 30_000 }, (_, i) => (i === 7 ? 'x'.repeat(200_000) : `%${i}`));
  const path = write('a.txt', records.join('%%'));
  for (const minPartitions of [1, 9]) {
    expect(await sc.textFile(path, { lineSep: '%%', minPartitions }).collect()).toEqual(records.join('%%').split('%%'));
  }
});

test('CSV with another quote and an escape', () => {
  const cell = textOf('a', "'", '"', '\\', '\\', ',', '\n', '\r\n');
  const written = (text) => (/^'|[,\r\n]/.test(text) ? `'${text.replace(/['\\]/g, '\\$&')}'` : text);
  return holds(fc.array(fc.tuple(cell, cell)), lineEnd, partitions, async (pairs, end, minPartitions) => {
    const rows = pairs.map(([a, b], i) => ({ a, i: String(i), b }));
    const lines = ['a,i,b', ...rows.map((row) => Object.values(row).map(written).join())];
    const options = { quote: "'", escape: '\\', minPartitions };
    expect(await sc.csvFile(write('a.csv', lines.join(end)), options).collect()).toEqual(rows);
  });
});
