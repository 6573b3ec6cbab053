import { appendFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { TaskContext } from 'brazier';
import { SparkSession } from 'brazier/sql';
import { MemoryS3 } from '../support/memory-s3.js';
import { scratch } from './support.js';

const { fresh, tree, write } = scratch();
const s3 = new MemoryS3();
const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off', 'spark.task.maxFailures': 2 };
const spark = await SparkSession.create({ master: 'local[2]', conf: { ...conf, ...(await s3.listen()) } });
const sc = spark.sparkContext;
afterAll(async () => {
  await spark.stop();
  s3.stop();
});

async function keptIn(folder) {
  const records = await sc.jsonFile(folder).collect();
  return records.sort((a, b) => a.file.localeCompare(b.file) || a.offset - b.offset);
}

const linesAndRecords = async (folder) => (await keptIn(folder)).map(({ line, record }) => [line, record]);

function checkedId(value) {
  if (typeof value.id !== 'number') throw new Error('the id is no number');
  return value;
}

const readers = {
  csvFile: (path, options) => sc.csvFile(path, { columns: { id: 'number' }, ...options }),
  jsonFile: (path, options) => sc.jsonFile(path, { parse: checkedId, ...options }),
  'read.csv': (path, options) => spark.read.csv(path, { schema: { id: 'int' }, ...options }).rdd,
  'read.json': (path, options) => spark.read.json(path, { schema: { id: 'int' }, ...options }).rdd,
};

describe.each(Object.keys(readers))('%s', (name) => {
  const read = readers[name];
  const isCsv = /csv/.test(name);
  const lineOf = (id) => (isCsv ? `${id},note` : `{"id":${JSON.stringify(id)}}`);
  const ids = Array.from({ length: 300 }, (_, i) => (i % 37 === 5 ? 'x' : i));
  const lines = [...(isCsv ? ['id,note'] : []), ...ids.map(lineOf)];
  const content = `\ufeff${lines.join('\r\n')}\r\n`;
  const expected = lines.flatMap((line, index) => (line === lineOf('x') ? [[index + 1, line]] : []));

  test.each(['disk', 'S3'])('keeps each record once on %s, through retries, reruns and other splits', async (place) => {
    s3.put(`${name}/in`, content);
    const path = place === 'S3' ? `${s3.url}/${name}/in` : write('in', content);
    const badRecordsPath = place === 'S3' ? `${s3.url}/${name}/bad` : fresh();
    const failingOnce = read(path, { badRecordsPath, minPartitions: 5 }).mapPartitions((records) => {
      const all = [...records];
      if (TaskContext.get().attemptNumber === 0) throw new Error('The first attempt fails.');
      return all;
    });
    expect(await failingOnce.count()).toBe(ids.length - expected.length);
    expect(await linesAndRecords(badRecordsPath)).toEqual(expected);
    await read(path, { badRecordsPath, minPartitions: 3 }).count();
    await read(path, { badRecordsPath, minPartitions: 3 }).first();
    expect(await linesAndRecords(badRecordsPath)).toEqual(expected);
    const [first] = await keptIn(badRecordsPath);
    expect(first).toMatchObject({ file: path, reason: expect.stringMatching(/In column id|the id is no number/) });
  });

  test('tells the files of one task apart, compressed or not', async () => {
    const folder = tree({ 'a.gz': gzipSync(content), b: content });
    const badRecordsPath = fresh();
    await read(folder, { badRecordsPath, minPartitions: 1 }).count();
    expect(await linesAndRecords(badRecordsPath)).toEqual([...expected, ...expected]);
  });
});

test.each(['csv', 'json'])('a query of %s that needs no column keeps the records too', async (format) => {
  const content = format === 'csv' ? 'id\n1\nx\n' : '\n{"id":1}\n{"id":"x"}\n';
  const badRecordsPath = fresh();
  expect(await spark.read[format](write('in', content), { schema: { id: 'int' }, badRecordsPath }).count()).toBe(1);
  expect(await keptIn(badRecordsPath)).toMatchObject([{ line: 3 }]);
});

test('keeps a CSV record of several lines whole, and the bytes of one in another encoding', async () => {
  const path = write('in.csv', Buffer.from('id,note\n1,"a\nb"\nx,"c\nd"\n2,caf\xe9\n3', 'latin1'));
  const badRecordsPath = fresh();
  expect(await readers.csvFile(path, { badRecordsPath }).collect()).toEqual([{ id: 1 }]);
  expect(await keptIn(badRecordsPath)).toMatchObject([
    { line: 4, record: 'x,"c\nd"' },
    { line: 6, record: '2,caf\ufffd', base64: Buffer.from('2,caf\xe9\n', 'latin1').toString('base64') },
    { line: 7, record: '3', reason: expect.stringContaining('1 cell, not 2') },
  ]);
});

test('keeps equal items of one array apart, also when the schema is inferred', async () => {
  const badRecordsPath = fresh();
  const frame = spark.read.json(write('in.json', '[{"id":1}, 7, 7,\n 8]'), { badRecordsPath });
  expect(await frame.collect()).toEqual([{ id: 1n }]);
  expect(await spark.read.json(badRecordsPath).select('line', 'record').collect()).toEqual([
    { line: 1n, record: '7' },
    { line: 1n, record: '7' },
    { line: 2n, record: '8' },
  ]);
});

test('adds to what it has kept when a file grows or is replaced', async () => {
  const [path, badRecordsPath] = [write('in.jsonl', 'one\n'), fresh()];
  await sc.jsonFile(path, { badRecordsPath }).count();
  appendFileSync(path, 'two\n');
  await sc.jsonFile(path, { badRecordsPath }).count();
  writeFileSync(path, 'new\n');
  await sc.jsonFile(path, { badRecordsPath }).count();
  expect((await linesAndRecords(badRecordsPath)).join(' ')).toBe('1,one 1,new 2,two');
});

test('cuts its output into several files for a long input', async () => {
  const [path, badRecordsPath] = [write('in.jsonl', `${'1\n'.repeat(29_999)}bad\n`.repeat(4)), fresh()];
  await sc.jsonFile(path, { badRecordsPath, minPartitions: 3 }).count();
  expect((await keptIn(badRecordsPath)).map(({ line }) => line)).toEqual([30_000, 60_000, 90_000, 120_000]);
  expect(readdirSync(badRecordsPath)).toHaveLength(3);
});

test('keeps the records that pass maxBadRecords, and makes no folder without any', async () => {
  const badRecordsPath = fresh();
  await sc.jsonFile(write('good.jsonl', '1\n'), { badRecordsPath }).count();
  expect(existsSync(badRecordsPath)).toBe(false);
  const limited = sc.jsonFile(write('in.jsonl', 'a\nb\nc\n'), { badRecordsPath, maxBadRecords: 1, minPartitions: 1 });
  await expect(limited.count()).rejects.toThrow(/more than maxBadRecords.*line 2/);
  expect((await linesAndRecords(badRecordsPath)).join(' ')).toBe('1,a 2,b');
});

test('refuses a folder where the records would be lost, or read as rows', async () => {
  const [input, output] = [tree({ 'in.jsonl': '{"id":1}\nbad\n' }), fresh()];
  const save = (badRecordsPath, mode) => spark.read.json(input, { badRecordsPath }).write.json(output, { mode });
  await expect(save(`${input}/bad`)).rejects.toThrow(/overlaps the files that are read/);
  await expect(save(`${output}/_bad`, 'overwrite')).rejects.toThrow(/within the output folder/);
  await expect(save(`${output}/bad`, 'append')).rejects.toThrow(/within the output folder/);
  await expect(save(write('a file', ''))).rejects.toThrow(/Bad records cannot be kept in/);
  expect(existsSync(output)).toBe(false);
  expect(() => sc.jsonFile(input, { badRecordsPath: 'bad', onBadRecord: 'fail' })).toThrow(/onBadRecord is 'fail'/);
  await save(`${input}/_bad`);
  expect(await linesAndRecords(`${input}/_bad`)).toEqual([[2, 'bad']]);
});
