import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { contextForTest, scratch, startContext, watchLog } from './support.js';

const sc = await startContext();
afterAll(() => sc.stop());
const { write, tree, fresh } = scratch();

test('invalid bytes are replaced with one warning for the file, and encoding reads them', async () => {
  const path = write('latin.txt', Buffer.from('café\n'.repeat(100), 'latin1'));
  const log = watchLog();
  expect(await sc.textFile(path, 4).distinct().collect()).toEqual(['caf\ufffd']);
  expect(log().match(/latin\.txt.*encoding/g)).toHaveLength(1);
  expect(await sc.textFile(path, { encoding: 'windows-1252' }).distinct().collect()).toEqual(['café']);
});

test('binaryFiles gives the bytes of each file as they are', async () => {
  const files = await sc.binaryFiles(tree({ 'a.gz': Buffer.from([0, 255]), 'b.bin': Buffer.from([7]) })).collect();
  expect(files.map(([url, bytes]) => [url.split('/').at(-1), [...bytes]])).toEqual([
    ['a.gz', [0, 255]],
    ['b.bin', [7]],
  ]);
});

test('a file URL is read and written', async () => {
  const { href } = pathToFileURL(fresh('my é'));
  await sc.parallelize(['a', 'b'], 2).saveAsTextFile(href);
  expect(await sc.textFile(`${href}/part-00001,${href}/part-00000`).collect()).toEqual(['b', 'a']);
});

test.each(['textFile', 'jsonFile', 'wholeTextFiles', 'binaryFiles'])(
  '%s refuses a record over the limit',
  async (reader) => {
    const limited = await contextForTest({ 'spark.files.maxRecordBytes': '1k' }, 'local[1]');
    const records = limited[reader](write('long.jsonl', `"${'x'.repeat(2_000_000)}"\n`));
    await expect(records.count()).rejects.toThrow(/long\.jsonl.*spark\.files\.maxRecordBytes/);
  },
);

test.each([
  ['utf-16le', Buffer.from('\ufeffé\n§b', 'utf16le')],
  ['windows-1252', Buffer.from('é\n§b', 'latin1')],
])('a separator is found in %s', async (encoding, content) => {
  const records = sc.textFile(write('a.txt', content), { encoding, lineSep: '§', minPartitions: 4 });
  expect(await records.collect()).toEqual(['é\n', 'b']);
});
