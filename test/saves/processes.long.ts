// Real drivers get real signals, on a disk and on a real S3 server. `npm run test:saves` runs this.
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { contextForTest, filesIn, scratch, startContext } from '../files/support.js';
import { folderOf, start } from '../support/command.js';
import { startS3 } from '../support/s3.js';
import { forEachStep } from './scenarios.js';

const PROGRAM = join(import.meta.dirname, 'program.mjs');
const s3 = await startS3();
const conf = { ...s3.conf, 'spark.log.level': 'off', 'spark.files.lockTimeout': '1s' };
const sc = await startContext(conf);
afterAll(async () => {
  await sc.stop();
  await s3.stop();
});

let count = 0;
const places = {
  disk: { fresh: scratch().fresh, names: async (folder) => filesIn(folder) },
  S3: {
    fresh() {
      count++;
      return `${s3.url}/${count}/out`;
    },
    async names(folder) {
      const request = { Bucket: s3.bucket, Prefix: `${folder.slice(s3.url.length + 1)}/` };
      const { Contents = [] } = await s3.client.listObjectsV2(request);
      const { Uploads = [] } = await s3.client.listMultipartUploads(request);
      const keys = [...Contents.map(({ Key }) => Key), ...Uploads.map(({ Key }) => `${Key}/ (an upload)`)];
      return keys.map((key) => key.slice(request.Prefix.length));
    },
  },
};

const MODES = [
  { mode: 'error', before: [], after: ['new a', 'new c'] },
  { mode: 'append', before: ['old a', 'old b'], after: ['new a', 'new c', 'old a', 'old b'] },
  { mode: 'overwrite', before: ['old a', 'old b'], after: ['new a', 'new c'] },
  { mode: 'overwritePartitions', before: ['old a', 'old b'], after: ['new a', 'new c', 'old b'] },
];

function save(context, folder, mode, tag, days) {
  const rows = [...days].map((day) => ({ tag, day }));
  return context.parallelize(rows, 1).saveAsJsonFile(folder, { mode, partitionBy: 'day' });
}

async function rowsIn(folder) {
  try {
    const rows = await sc.jsonFile(folder).collect();
    return rows.map(({ tag, day }) => `${tag} ${day}`).sort();
  } catch (error) {
    if (error.code === 'INPUT_NOT_FOUND') return [];
    if (error.code === 'UNFINISHED_SAVE') return 'unfinished';
    throw error;
  }
}

describe.each(Object.entries(places))('on %s', (_name, place) => {
  async function leftoversIn(folder) {
    return (await place.names(folder)).filter((name) => !/^day=\w\/part-[^/]*$|^_SUCCESS$/.test(name));
  }

  async function startSave(mode, env) {
    const folder = place.fresh();
    if (mode !== 'error') await save(sc, folder, 'error', 'old', 'ab');
    const saver = start(process.execPath, [PROGRAM, folder, mode, 'new', 'ac'], {
      env: { ...env, CONF: JSON.stringify(conf) },
    });
    onTestFinished(() => void saver.child.kill('SIGKILL'));
    return { folder, ...saver };
  }

  test.each(MODES)('SIGKILL before each step in mode $mode', async ({ mode, before, after }) => {
    const steps = await forEachStep(async (step) => {
      const { folder, ended } = await startSave(mode, { SIGNAL: 'SIGKILL', STEP: String(step) });
      const { code, stdout, stderr } = await ended;
      if (code === 0) return false;
      expect(code, stderr).toBeNull();
      const rows = await rowsIn(folder);
      expect([before, after, 'unfinished'], stdout).toContainEqual(rows);
      if (String(rows) === String(after)) await save(sc, folder, 'append', 'none', '');
      else await save(sc, folder, mode, 'new', 'ac');
      expect(await rowsIn(folder), stdout).toEqual(after);
      expect(await leftoversIn(folder), stdout).toEqual([]);
      return true;
    });
    expect(steps).toBeGreaterThan(10);
  });

  test('SIGSTOP before each step of an append, and SIGCONT after another has taken over', async () => {
    const steps = await forEachStep(async (step) => {
      const { folder, child, output, ended } = await startSave('append', { SIGNAL: 'SIGSTOP', STEP: String(step) });
      await expect.poll(() => output.stdout !== '' || child.exitCode !== null).toBe(true);
      if (output.stdout === '') return false;
      await save(sc, folder, 'append', 'next', 'a');
      child.kill('SIGCONT');
      const { code, stdout, stderr } = await ended;
      if (code !== 0) expect(stderr).toContain('has lost its lock');
      const { before, after } = MODES[1];
      expect(await rowsIn(folder), stdout).toEqual([...(code === 0 ? after : before), 'next a'].sort());
      expect(await leftoversIn(folder), stdout).toEqual([]);
      return true;
    });
    expect(steps).toBeGreaterThan(10);
  });

  test('two contexts race 100 times', async () => {
    const patient = { ...conf, 'spark.files.lockTimeout': '20s' };
    const [first, second] = [await contextForTest(patient), await contextForTest(patient)];
    for (let round = 0; round < 100; round++) {
      const { mode } = MODES[round % MODES.length];
      const folder = place.fresh();
      const results = await Promise.allSettled([
        save(first, folder, mode, 'A', 'ab'),
        save(second, folder, mode, 'B', 'ab'),
      ]);
      expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(mode === 'error' ? ['OUTPUT_EXISTS'] : []);
      const saved = [...'AB'].filter((_, index) => !results[index].reason).map((tag) => [`${tag} a`, `${tag} b`]);
      expect(mode === 'append' ? [saved.flat()] : saved).toContainEqual(await rowsIn(folder));
      expect(await leftoversIn(folder)).toEqual([]);
    }
  });
});

test('a disk that really fills is an error that says so, and the earlier rows and the driver live on', async () => {
  const disk = folderOf();
  const program = `
    import { readdirSync } from 'node:fs';
    import { SparkContext } from 'brazier';
    const sc = await SparkContext.create({ master: 'local[2]', conf: { 'spark.ui.enabled': false } });
    await sc.parallelize(['old'], 1).saveAsTextFile('${disk}/out');
    await sc.range(0, 2e6).saveAsTextFile('${disk}/out', { mode: 'overwrite' }).catch((error) => console.log(error.message));
    console.log(String(await sc.textFile('${disk}/out').collect()), String(readdirSync('${disk}/out')));
    await sc.stop();`;
  const script = 'mount -t tmpfs -o size=1m tmpfs "$1" && exec "$2" --input-type=module --eval "$3"';
  const inOwnNamespace = ['--map-root-user', '--mount', 'sh', '-c', script, 'sh', disk, process.execPath, program];
  const { stdout, stderr } = await start('unshare', inOwnNamespace).ended;
  expect(stdout, stderr).toContain(`The disk is full: there is no space left to save to ${disk}/out.`);
  expect(stdout).toContain('old _SUCCESS,part-00000\n');
});
