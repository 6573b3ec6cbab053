import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { VALUES } from '../files/fixtures/values.mjs';
import { contextForTest, filesIn } from '../files/support.js';
import { brazier, folderOf } from '../support/command.js';
import { ask } from '../support/redis-cluster.js';
import { startRedis } from '../support/redis.js';

const FIXTURES = join(import.meta.dirname, 'fixtures');

function resumable() {
  const folder = folderOf({ 'input.txt': '1\n2\n3\n4\n5\n6\n7\n8' });
  const input = join(folder, 'input.txt');
  const options = ['--master', 'local[1]', '--conf', `spark.checkpoint.dir=${folder}/saved`];
  const run = async (args, { dieIn = '' } = {}) => {
    writeFileSync(`${input}.die-in`, dieIn);
    const { code, stdout, stderr } = await brazier(['run', ...options, join(FIXTURES, 'program.mjs'), input, ...args]);
    const [sum, recordsComputed] = stdout.match(/\d+/g)?.map(Number) ?? [];
    return { wasKilled: code === null, code, sum, recordsComputed, log: stderr };
  };
  return { folder, input, run };
}

const AT_MOST_HALF = expect.toBeOneOf([1, 2, 3, 4]);

test('a killed driver skips the checkpointed work, unless a value, a function or the input has changed', async () => {
  const { input, run } = resumable();
  const logs = (pattern) => expect.stringMatching(pattern);
  expect(await run(['2'], { dieIn: 'the end' })).toMatchObject({ wasKilled: true, sum: 72, recordsComputed: 8 });
  expect(await run(['2'])).toMatchObject({ sum: 72, recordsComputed: 0, log: logs(/Reusing.*numbers/) });
  const afterChange = { sum: 108, recordsComputed: 8, log: logs(/numbers.*changed/) };
  expect(await run(['3'])).toMatchObject(afterChange);
  expect(await run(['3', 'other function'])).toMatchObject(afterChange);
  writeFileSync(input, '10');
  expect(await run(['3', 'other function'])).toMatchObject({
    sum: 30,
    recordsComputed: 1,
    log: logs(/numbers.*input/),
  });
});

test('only the partitions that were not committed are computed', async () => {
  const { run } = resumable();
  expect(await run(['1'], { dieIn: '3' })).toMatchObject({ wasKilled: true, sum: undefined });
  expect(await run(['1'])).toMatchObject({ sum: 36, recordsComputed: AT_MOST_HALF });
});

test('a checkpoint with a version is reused whatever has changed, but a damaged part is never read', async () => {
  const { folder, run } = resumable();
  await run(['2', 'versioned']);
  expect(await run(['5', 'versioned'])).toMatchObject({ sum: 72, recordsComputed: 0 });
  const part = join(
    folder,
    'saved',
    filesIn(join(folder, 'saved')).find((file) => !file.endsWith('.json')),
  );
  writeFileSync(
    part,
    readFileSync(part).map((byte, i, all) => (i === all.length - 1 ? byte ^ 1 : byte)),
  );
  expect(await run(['2', 'versioned'])).toMatchObject({ code: 1, log: expect.stringMatching(/is corrupt/) });
  expect(await run(['2', 'versioned'])).toMatchObject({ sum: 72, recordsComputed: AT_MOST_HALF });
});

test('a checkpoint of version 1 opens whole', async () => {
  const folder = folderOf();
  cpSync(join(FIXTURES, 'version-1'), folder, { recursive: true });
  const sc = await contextForTest({ 'spark.app.name': 'fixture', 'spark.checkpoint.dir': folder });
  const restored = sc.range(0, 9, 1, 9).checkpoint({ name: 'values', version: '1' });
  expect(await restored.collect()).toEqual(VALUES);
});

test('a checkpoint computes its RDD once and cuts the lineage, and once more if Redis loses it', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const sc = await contextForTest({ 'spark.redis.url': redis.url, 'spark.log.level': 'off' });
  const calls = sc.longAccumulator();
  const saved = sc
    .range(0, 10)
    .map((n) => {
      calls.add(1);
      return n;
    })
    .checkpoint();
  expect(await saved.sum()).toBe(45);
  expect(await saved.count()).toBe(10);
  expect({ calls: calls.value, isCheckpointed: saved.isCheckpointed() }).toEqual({ calls: 10, isCheckpointed: true });
  expect(await saved.toDebugString()).not.toContain('range');
  await ask(redis, 'flushall');
  expect(await saved.count()).toBe(10);
  expect(calls.value).toBe(20);
});

test('a named checkpoint with nowhere to outlive the driver is refused, and a local one needs no place', async () => {
  const sc = await contextForTest();
  await expect(async () => sc.range(0, 3).checkpoint({ name: 'a' }).count()).rejects.toThrow(/spark\.checkpoint\.dir/);
  const local = sc.range(0, 3).map(Math.random).localCheckpoint();
  expect(await local.collect()).toEqual(await local.collect());
});
