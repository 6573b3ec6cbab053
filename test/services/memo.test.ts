import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { localFileSystem } from '../../dist/runtime/shared/file-systems/local.js';
import { rangeOfPartition } from '../../dist/runtime/shared/memo/hash-ranges.js';
import { readMemoPart } from '../../dist/runtime/shared/memo/reader.js';
import { contextForTest, filesIn, scratch, startContext, watchLog } from '../files/support.js';
import { startRedis } from '../support/redis.js';
import { startS3 } from '../support/s3.js';
import { keys, resultOf } from './fixtures/memo-entries.mjs';
import { clientOf, doubled, range, retryIf, sorted, startService } from './support.js';

const { fresh } = scratch();
const root = fresh();
const sc = await startContext({ 'spark.app.name': 'app', 'spark.checkpoint.dir': root, 'spark.task.maxFailures': 2 });
afterAll(() => sc.stop());

const memoNamed = (name, version = undefined) => ({ name, key: (record) => record, version });
const folderOfMemo = (name) => join(root, 'app/_memo', name, '_');
const filesOfMemo = (name) => filesIn(folderOfMemo(name)).map((file) => join(folderOfMemo(name), file));
const neverCalled = () => {
  throw new Error('The memo should have had this key.');
};

/** Returns a function that doubles numbers through the service and a memo, and resolves to the numbers that it sent. */
function doubling(context, service, name) {
  return async (numbers, partitions, version = undefined) => {
    const options = { batchSize: 8, memo: memoNamed(name, version) };
    const results = await context
      .parallelize(numbers, partitions)
      .mapBatchesAsync(clientOf(service), options)
      .collect();
    expect(sorted(results)).toEqual(sorted(numbers.map((n) => n * 2)));
    return sorted(service.requests.splice(0).flat());
  };
}

async function expectCallsOnlyForNewKeys(context) {
  const sentFor = doubling(context, await startService(doubled), 'doubled');
  expect(await sentFor([...range(50), ...range(50)], 3)).toEqual(range(50));
  expect(await sentFor(range(50), 3)).toEqual([]);
  expect(await sentFor(range(60), 7)).toEqual(range(60).slice(50));
  expect(await sentFor(range(60), 1)).toEqual([]);
  expect(await sentFor([1, 2], 2, 'next')).toEqual([1, 2]);
}

test('a key is called for once, whatever the partitions and the input, until the version changes', async () => {
  await expectCallsOnlyForNewKeys(sc);
});

test('the same holds on local-cluster, with the memo on S3', async () => {
  const [redis, s3] = await Promise.all([startRedis(), startS3()]);
  onTestFinished(async () => void (await Promise.all([redis.stop(), s3.stop()])));
  const conf = { ...s3.conf, 'spark.redis.url': redis.url, 'spark.checkpoint.dir': `${s3.url}/checkpoints` };
  await expectCallsOnlyForNewKeys(await contextForTest(conf, 'local-cluster[2,1,512]'));
});

test('zip refuses the results of a memo, unless they are sorted or both sides read one cached copy', async () => {
  const letters = sc.parallelize(['a', 'b', 'a'], 1);
  const capitals = letters.mapAsync(async (letter) => letter.toUpperCase(), { memo: memoNamed('zipped') });
  const lowered = capitals.map((capital) => capital.toLowerCase());
  const refusal = /zip pairs records by position, but the memo of mapAsync at memo\.test\.ts:\d+ reorders them/;
  await expect(letters.zip(capitals).collect()).rejects.toThrow(refusal);
  await expect(lowered.zip(capitals).collect()).rejects.toThrow(refusal);

  const textsOf = (pairs) => pairs.map((pair) => pair.join('')).collect();
  const inOrder = (rdd) => rdd.sortBy((text) => text);
  expect(await textsOf(inOrder(letters).zip(inOrder(capitals)))).toEqual(['aA', 'aA', 'bB']);
  capitals.cache();
  expect((await textsOf(lowered.zip(capitals))).sort()).toEqual(['aA', 'aA', 'bB']);
  await expect(letters.zip(capitals).collect()).rejects.toThrow(refusal);
});

test('two functions that share a memo get a warning', () => {
  const logged = watchLog();
  const numbers = sc.range(0, 1, 1, 1);
  const double = async (n) => n * 2;
  const square = async (n) => n * n;
  numbers.mapAsync(double, { memo: memoNamed('shared') });
  numbers.mapAsync(double, { memo: memoNamed('shared') });
  numbers.mapAsync(square, { memo: memoNamed('shared', 2) });
  expect(logged()).not.toContain('share the memo');
  numbers.mapAsync(square, { memo: memoNamed('shared') });
  expect(logged()).toMatch(/functions at memo\.test\.ts:\d+ and memo\.test\.ts:\d+ share the memo .{1,2}shared/);
});

test('a task that is tried again repeats only the call that failed', async () => {
  let hasFailed = false;
  const service = await startService((n) => {
    const status = n === 20 && !hasFailed ? 503 : 200;
    hasFailed ||= n === 20;
    return { status, body: n };
  });
  const results = sc.range(0, 40, 1, 1).mapAsync(clientOf(service), { memo: memoNamed('retried') });
  expect(sorted(await results.collect())).toEqual(range(40));
  expect(sorted(service.requests)).toEqual(sorted([...range(40), 20]));
});

test('results are stored while their task still runs', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const service = await startService(async (n) => (n === 3 ? released : { body: n }));
  const job = sc
    .range(0, 4, 1, 1)
    .mapAsync(clientOf(service), { memo: memoNamed('early') })
    .count();
  await expect.poll(() => filesOfMemo('early').filter((file) => file.endsWith('.memo'))).toHaveLength(1);
  release({ body: 3 });
  expect(await job).toBe(4);
  expect(filesOfMemo('early'), 'later results join the same small file').toHaveLength(1);
});

test('what onError gives is not stored, and each record with the bad key gets its own', async () => {
  const service = await startService((batch) =>
    batch.some(([n]) => n === 2) ? { status: 400 } : { body: batch.map(([n]) => n) },
  );
  const options = { retryIf, onError: (_error, [, label]) => label, memo: { name: 'partly', key: ([n]) => n } };
  const records = [
    [1, 'a'],
    [2, 'b'],
    [2, 'c'],
    [3, 'd'],
  ];
  const results = sc.parallelize(records, 1).mapBatchesAsync(clientOf(service), options);
  expect((await results.collect()).sort()).toEqual([1, 3, 'b', 'c']);
  service.requests.length = 0;
  expect(await results.count()).toBe(4);
  expect(service.requests).toEqual([[[2, 'b']]]);
});

test('records with equal keys do not share a result object, and a later change of one is not stored', async () => {
  const results = sc.parallelize([1, 1, 1], 1).mapAsync(() => ({ count: 0 }), { memo: memoNamed('copies') });
  const counted = results.map((result) => (result.count += 1));
  expect([await counted.collect(), await counted.collect()]).toEqual([
    [1, 1, 1],
    [1, 1, 1],
  ]);
});

test('the result has no partitioner', async () => {
  const pairs = sc.parallelize([[1, 1]]).reduceByKey((a, b) => a + b, 2);
  expect(await pairs.mapAsync((pair) => pair, { memo: memoNamed('pairs') }).getPartitioner()).toBeUndefined();
});

test('under finer partitions, a task reads only its share of a file', async () => {
  const padded = (batch) => batch.map((n) => String(n).padEnd(100));
  await sc
    .range(0, 20_000, 1, 1)
    .mapBatchesAsync(padded, { memo: memoNamed('large') })
    .count();
  const bytesReadBy = async (partition, numPartitions) => {
    const part = { folder: folderOfMemo('large'), range: rangeOfPartition(partition, numPartitions) };
    let bytes = 0;
    for await (const piece of readMemoPart(localFileSystem, part)) bytes += piece.length;
    return bytes;
  };
  expect(filesOfMemo('large').length).toBeLessThanOrEqual(3);
  expect(await bytesReadBy(7, 20)).toBeLessThan((await bytesReadBy(0, 1)) / 8);
  const again = sc.range(0, 20_000, 1, 20).mapBatchesAsync(neverCalled, { memo: memoNamed('large') });
  expect(await again.map(Number).sum()).toBe((20_000 * 19_999) / 2);
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -1)],
  ['emptied', () => ''],
  ['changed in its index', (bytes) => bytes.fill(255, 12, 16)],
  ['changed in a result', (bytes) => bytes.fill(255, bytes.length - 2)],
])('a file that was %s gets a warning, and its keys are called for again', async (name, damage) => {
  const sentFor = doubling(sc, await startService(doubled), name.replaceAll(' ', '-'));
  await sentFor([1, 2], 1);
  const [file] = filesOfMemo(name.replaceAll(' ', '-'));
  writeFileSync(file, damage(readFileSync(file)));
  const logged = watchLog();
  expect(await sentFor([1, 2], 1)).toEqual([1, 2]);
  expect(logged()).toContain(`${file} is damaged`);
});

test('a memo of format 1 is read whole under any partitions, and one of a later format is refused', async () => {
  cpSync(new URL('fixtures/version-1', import.meta.url), join(root, 'app/_memo'), { recursive: true });
  const resultsIn = (partitions) =>
    sc
      .parallelize(keys, partitions)
      .mapAsync(neverCalled, { memo: memoNamed('fixture') })
      .collect();
  for (const partitions of [1, 3, 40])
    expect(new Set(await resultsIn(partitions))).toEqual(new Set(keys.map(resultOf)));

  const [file] = filesOfMemo('fixture');
  writeFileSync(file, readFileSync(file).fill(2, 4, 5));
  await expect(resultsIn(1)).rejects.toThrow(/has format 2, and this release reads up to 1/);
});

test('a key that is undefined is refused', async () => {
  const results = sc
    .parallelize([{ text: 'a' }])
    .mapAsync(String, { memo: { name: 'typo', key: (chunk) => chunk.txt } });
  await expect(results.count()).rejects.toThrow(/key function of a memo gave undefined/);
});

test('a memo needs spark.checkpoint.dir', async () => {
  const context = await contextForTest({}, 'local[1]');
  expect(() => context.range(1).mapAsync(String, { memo: memoNamed('lost') })).toThrow(/set spark\.checkpoint\.dir/);
});
