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
  const run = (args, DIE_IN = undefined) =>
    brazier(['run', ...options, join(FIXTURES, 'program.mjs'), input, ...args], { env: { DIE_IN } });
  return { folder, input, run };
}

const ran = (stdout, log) => ({ stdout: `${stdout}\n`, stderr: expect.stringMatching(log) });

test('a killed driver skips the checkpointed work, unless a value, a function or the input has changed', async () => {
  const { input, run } = resumable();
  expect(await run(['2'], 'the end')).toMatchObject({ code: null, stdout: '72 8\n' });
  expect(await run(['2'])).toMatchObject(ran('72 0', /numbers/));
  expect(await run(['3'])).toMatchObject(ran('108 8', /numbers.*changed/));
  expect(await run(['3', 'other function'])).toMatchObject(ran('108 8', /numbers.*changed/));
  writeFileSync(input, '10');
  expect(await run(['3', 'other function'])).toMatchObject(ran('30 1', /numbers.*input/));
});

test('only the partitions that were not committed are computed', async () => {
  const { run } = resumable();
  expect(await run(['1'], '3')).toMatchObject({ code: null, stdout: '' });
  expect((await run(['1'])).stdout).toMatch(/^36 [1-4]\n/);
});

test("a version is the user's word, and a damaged part is never read", async () => {
  const { folder, run } = resumable();
  await run(['2', 'versioned']);
  expect((await run(['5', 'versioned'])).stdout).toBe('72 0\n');
  const part = join(
    folder,
    'saved',
    filesIn(join(folder, 'saved')).find((file) => !file.endsWith('.json')),
  );
  writeFileSync(
    part,
    readFileSync(part).map((byte, i, all) => (i === all.length - 1 ? byte ^ 1 : byte)),
  );
  expect(await run(['2', 'versioned'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/is corrupt/) });
  expect((await run(['2', 'versioned'])).stdout).toMatch(/^72 [1-4]\n/);
});

test('a checkpoint of version 1 opens whole', async () => {
  const folder = folderOf();
  cpSync(join(FIXTURES, 'version-1'), folder, { recursive: true });
  const sc = await contextForTest({ 'spark.app.name': 'fixture', 'spark.checkpoint.dir': folder });
  const restored = sc.range(0, 9, 1, 9).checkpoint({ name: 'values', version: '1' });
  expect(await restored.collect()).toEqual(VALUES);
});

test('a checkpoint computes its RDD once and cuts the lineage, so its loss is an error', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const sc = await contextForTest({ 'spark.redis.url': redis.url, 'spark.log.level': 'off' });
  const calls = sc.longAccumulator();
  const saved = sc
    .range(0, 10)
    .map((n) => (calls.add(1), n))
    .checkpoint();
  expect([await saved.sum(), await saved.count(), calls.value, saved.isCheckpointed()]).toEqual([45, 10, 10, true]);
  expect(await saved.toDebugString()).not.toContain('range');
  await ask(redis, 'flushall');
  await expect(saved.count()).rejects.toThrow(/checkpoint.*(lost|missing|gone)/i);
});

test('a named checkpoint with nowhere to outlive the driver is refused, and a local one needs no place', async () => {
  const sc = await contextForTest();
  await expect(async () => sc.range(0, 3).checkpoint({ name: 'a' }).count()).rejects.toThrow(/spark\.checkpoint\.dir/);
  const local = sc.range(0, 3).map(Math.random).localCheckpoint();
  expect(await local.collect()).toEqual(await local.collect());
});
