// Locks between real contexts and processes.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { contextForTest, filesIn, scratch } from '../files/support.js';
import { start } from '../support/command.js';

const { fresh, tree } = scratch();
const quiet = { 'spark.log.level': 'off' };
const locksIn = (folder) =>
  existsSync(`${folder}/_brazier`) ? readdirSync(`${folder}/_brazier`).filter((name) => /^lock-\d+$/.test(name)) : [];

/** Gives a function for `mapPartitions` that holds its task until a file exists, and the function that makes the file. */
function gate() {
  const path = join(tree({ README: '' }), 'open');
  const hold = async (records) => {
    while (!existsSync(path)) await new Promise((resolve) => setTimeout(resolve, 10));
    return records;
  };
  return { hold, open: () => writeFileSync(path, '') };
}

test('a lock is renewed while the program blocks its thread', async () => {
  const sc = await contextForTest({ ...quiet, 'spark.files.lockTimeout': '250ms' });
  const [out, { hold, open }] = [fresh(), gate()];
  const saving = sc.range(0, 2, 1, 1).mapPartitions(hold).saveAsTextFile(out);
  await expect.poll(() => locksIn(out)).toHaveLength(1);
  const renewalFile = `${out}/_brazier/${locksIn(out)[0]}.renewed`;
  const renewals = new Set();
  const deadline = Date.now() + 60_000;
  while (renewals.size < 3 && Date.now() < deadline) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    if (existsSync(renewalFile)) renewals.add(readFileSync(renewalFile, 'utf8'));
  }
  expect(renewals.size).toBe(3);
  open();
  await saving;
  expect(filesIn(out)).toEqual(['_SUCCESS', 'part-00000']);
});

test('a wait for a lock ends when its job is cancelled or its context stops', async () => {
  const [holder, waiter] = [await contextForTest(quiet), await contextForTest(quiet)];
  const [out, { hold, open }] = [fresh(), gate()];
  const saving = holder.range(0, 2, 1, 1).mapPartitions(hold).saveAsTextFile(out);
  await expect.poll(() => locksIn(out)).toHaveLength(1);
  const append = () => waiter.range(0, 1).saveAsTextFile(out, { mode: 'append' });
  const cancelled = append();
  waiter.cancelAllJobs();
  await expect(cancelled).rejects.toThrow(/cancelled/);
  await Promise.all([expect(append()).rejects.toThrow(/was stopped/), waiter.stop()]);
  open();
  await saving;
  expect(await holder.textFile(out).collect()).toEqual(['0', '1']);
});

test('a process that is stopped as it commits loses its lock, and is told so when it wakes', async () => {
  const sc = await contextForTest(quiet);
  const out = fresh();
  const env = {
    SIGNAL: 'SIGSTOP',
    STEP_PATTERN: '^rename.* \\S+/_SUCCESS',
    CONF: '{"spark.files.lockTimeout":"300ms"}',
  };
  const sleeper = start(process.execPath, [join(import.meta.dirname, 'program.mjs'), out, 'append', 'late', 'ab'], {
    env,
  });
  onTestFinished(() => void sleeper.child.kill('SIGKILL'));
  await expect.poll(() => sleeper.output.stdout).toContain('_SUCCESS');
  await sc.parallelize([{ tag: 'next', day: 'a' }]).saveAsJsonFile(out, { mode: 'append', partitionBy: 'day' });
  sleeper.child.kill('SIGCONT');
  expect(await sleeper.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('has lost its lock') });
  expect(await sc.jsonFile(out).collect()).toEqual([{ tag: 'next', day: 'a' }]);
  expect(readdirSync(out)).toEqual(['_SUCCESS', 'day=a']);
});

async function twoDriversOfOneCheckpoint() {
  const root = fresh();
  const conf = { ...quiet, 'spark.app.name': 'app', 'spark.checkpoint.dir': root };
  return { folder: `${root}/app/shared`, drivers: [await contextForTest(conf), await contextForTest(conf)] };
}

const multiples = (sc, factor) => sc.range(0, 4, 1, 2).map((n) => n * factor);
const idsIn = (folder) => new Set(readdirSync(folder).flatMap((name) => /^([\da-f]+)-/.exec(name)?.[1] ?? []));

test('of two drivers that need one checkpoint at once, one computes it and the other reuses it', async () => {
  const { folder, drivers } = await twoDriversOfOneCheckpoint();
  const randoms = (sc) =>
    sc
      .range(0, 4, 1, 2)
      .map(() => Math.random())
      .checkpoint({ name: 'shared' });
  const [first, second] = await Promise.all(drivers.map((sc) => randoms(sc).collect()));
  expect(second).toEqual(first);
  expect(idsIn(folder).size).toBe(1);
});

test('a driver reads on when another replaces its checkpoint, and removes the old files at its stop', async () => {
  const { folder, drivers } = await twoDriversOfOneCheckpoint();
  const [doubled, tripled] = drivers.map((sc, index) => multiples(sc, index + 2).checkpoint({ name: 'shared' }));
  await Promise.all([doubled.count(), tripled.count()]);
  expect(await doubled.collect()).toEqual([0, 2, 4, 6]);
  expect(await tripled.collect()).toEqual([0, 3, 6, 9]);
  await Promise.all(drivers.map((sc) => sc.stop()));
  expect([...idsIn(folder)]).toEqual([JSON.parse(readFileSync(`${folder}/manifest.json`, 'utf8')).id]);
  expect(filesIn(folder).filter((name) => name.startsWith('_'))).toEqual([]);
});

test("a checkpoint's writer that has lost its lock fails, and leaves its successor's records", async () => {
  const { folder, drivers } = await twoDriversOfOneCheckpoint();
  const { hold, open } = gate();
  const late = multiples(drivers[0], 2).mapPartitions(hold).checkpoint({ name: 'shared' }).collect();
  await expect.poll(() => existsSync(`${folder}/manifest.json`)).toBe(true);
  // The lock runs out between two renewals, as that of a stopped process does.
  const lock = `${folder}/_brazier/${locksIn(folder)[0]}`;
  writeFileSync(lock, readFileSync(lock, 'utf8').replace(/"timeoutMs":\d+/, '"timeoutMs":1'));
  const tripled = multiples(drivers[1], 3).checkpoint({ name: 'shared' });
  await tripled.count();
  const manifest = readFileSync(`${folder}/manifest.json`, 'utf8');
  open();
  await expect(late).rejects.toThrow(/has lost its lock/);
  expect(await tripled.collect()).toEqual([0, 3, 6, 9]);
  expect(readFileSync(`${folder}/manifest.json`, 'utf8')).toBe(manifest);
});
