// What is particular to S3.
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { connectToS3 } from '../../dist/runtime/shared/file-systems/s3-client.js';
import { serveHistory } from '../monitor/history.js';
import { brazier, folderOf } from '../support/command.js';
import { startFaultyProxy } from '../support/faulty-proxy.js';
import { startS3 } from '../support/s3.js';
import { contextForTest, watchLog } from './support.js';

const s3 = await startS3();
afterAll(() => s3.stop());

const NUMBERS = Array.from({ length: 100_000 }, (_, i) => i);
const put = (Key, Body) => s3.client.putObject({ Bucket: s3.bucket, Key, Body });
const isDownload = ({ method, headers }) => method === 'GET' && headers.range !== undefined;

async function contextBehind(faultOf, conf = {}) {
  const endpoint = await startFaultyProxy(s3.endpoint, faultOf);
  return contextForTest({
    'spark.s3.endpoint': endpoint,
    'spark.s3.pathStyleAccess': true,
    'spark.task.maxFailures': 1,
    ...conf,
  });
}

test('a folder of more keys than a page holds is read whole by s3a://, and replaced whole', async () => {
  const numbers = NUMBERS.slice(0, 1010);
  for (const n of numbers) await put(`many/${String(n).padStart(4, '0')}.jsonl`, `{"n":${n}}\n`);
  const sc = await contextForTest(s3.conf);
  const records = sc.jsonFile(`s3a://${s3.bucket}/many`);
  expect(await records.map(({ n }) => n).collect()).toEqual(numbers);
  expect(await records.getNumPartitions()).toBeLessThan(50);

  await sc.parallelize(['new'], 1).saveAsTextFile(`s3a://${s3.bucket}/many`, { mode: 'overwrite' });
  expect(await sc.textFile(`${s3.url}/many`).collect()).toEqual(['new']);
});

test('a download that breaks goes on from where it broke', async () => {
  await put('broken.txt', NUMBERS.join('\n'));
  const starts = [];
  const sc = await contextBehind((request) => {
    if (isDownload(request)) starts.push(parseInt(request.headers.range.slice('bytes='.length)));
    return 100_000;
  });
  expect(await sc.textFile(`${s3.url}/broken.txt`, 1).map(Number).collect()).toEqual(NUMBERS);
  expect(starts.length).toBeGreaterThan(5);
  expect(starts.filter((start) => start === 0).length).toBeLessThan(3);
});

test('an object that is replaced during its download is an error, never a mixture', async () => {
  await put('replaced.txt', NUMBERS.join('\n'));
  const sc = await contextBehind(async (request) => {
    if (!isDownload(request)) return undefined;
    if (!request.headers.range.startsWith('bytes=0-')) await put('replaced.txt', NUMBERS.toReversed().join('\n'));
    return 100_000;
  });
  await expect(sc.textFile(`${s3.url}/replaced.txt`, 1).count()).rejects.toThrow(/changed or removed while the job/);
});

test('each request that is told to slow down is made again', async () => {
  const refused = new Set();
  const sc = await contextBehind(({ method, headers }) => {
    if (!headers['amz-sdk-request'].startsWith('attempt=1')) return undefined;
    refused.add(method);
    return 'busy';
  });
  await sc.parallelize(['a', 'b'], 1).saveAsTextFile(`${s3.url}/busy`);
  expect(await sc.textFile(`${s3.url}/busy`, 1).collect()).toEqual(['a', 'b']);
  expect([...refused]).toEqual(expect.arrayContaining(['GET', 'HEAD', 'POST', 'PUT']));
});

test('a server that stays busy is an error that names it', async () => {
  const sc = await contextBehind(() => 'busy', { 'spark.s3.maxAttempts': 2 });
  await expect(sc.textFile(`${s3.url}/any`).count()).rejects.toThrow(/s3:\/\/test\/any.*503/);
});

test('a driver that crashes leaves its checkpoint and its event log', async () => {
  const program = `
    import { SparkContext } from 'brazier';
    const sc = await SparkContext.create();
    const calls = sc.longAccumulator();
    const doubled = sc.range(0, 10).map((n) => (calls.add(1), 2 * n)).checkpoint({ name: 'doubled' });
    console.log(await doubled.sum(), calls.value);
    if (calls.value > 0) throw new Error('a crash');
    await sc.stop();`;
  const conf = {
    ...s3.conf,
    'spark.checkpoint.dir': `${s3.url}/checkpoints`,
    'spark.eventLog.enabled': true,
    'spark.eventLog.dir': `${s3.url}/logs`,
  };
  const options = Object.entries(conf).flatMap(([name, value]) => ['--conf', `${name}=${value}`]);
  const cwd = folderOf({ 'job.mjs': program });
  const run = () => brazier(['run', ...options, 'job.mjs'], { cwd });
  expect(await run()).toMatchObject({ code: 1, stdout: '90 10\n' });
  expect(await run()).toMatchObject({ code: 0, stdout: '90 0\n' });

  const history = await serveHistory(`${s3.url}/logs`, '--conf', `spark.s3.endpoint=${s3.endpoint}`);
  const ask = async (path) => (await fetch(`${history}/api/v1/applications${path}`)).json();
  const [finished, crashed] = await ask('');
  expect([finished, crashed].map(({ attempts }) => attempts[0].outcome)).toEqual(['SUCCEEDED', 'FAILED']);
  expect((await ask(`/${crashed.id}/jobs`))[0]).toMatchObject({ status: 'SUCCEEDED' });
});

test('a running application uploads its event log, which outlasts a failed upload', async () => {
  let isDown = false;
  const conf = { 'spark.eventLog.enabled': true, 'spark.eventLog.dir': `${s3.url}/live`, 'spark.s3.maxAttempts': 1 };
  const sc = await contextBehind(() => (isDown ? 'busy' : undefined), conf);
  const log = watchLog();
  isDown = true;
  await sc.range(0, 1).count();
  await expect.poll(log).toMatch(/event log .* could not be saved/);
  isDown = false;
  await sc.range(0, 1).count();
  const saved = () => s3.client.getObject({ Bucket: s3.bucket, Key: `live/${sc.applicationId}_1/events-000001.jsonl` });
  const jobsEnded = async () => (await (await saved()).Body.transformToString()).match(/jobEnded/g)?.length;
  await expect.poll(jobsEnded, { timeout: 30_000, interval: 250 }).toBe(2);
});

test.each(['/a//b', '//a/b', '/a/./b'])('a save to %s, which this server renames, sees the old files', async (key) => {
  await put('a/b/part-00007', 'old\n');
  const strayKeys = [`${key.slice(1)}/part-00008`, 'a/b/part-00009'];
  for (const Key of strayKeys) await s3.client.createMultipartUpload({ Bucket: s3.bucket, Key });
  const sc = await contextForTest(s3.conf);
  const save = (line, mode) => sc.parallelize([line], 1).saveAsTextFile(s3.url + key, { mode });
  await expect(save('refused', 'error')).rejects.toMatchObject({ code: 'OUTPUT_EXISTS' });
  await save('new', 'overwrite');
  await save('more', 'append');
  expect((await sc.textFile(`${s3.url}/a/b`).collect()).sort()).toEqual(['more', 'new']);
  const { Contents } = await s3.client.listObjectsV2({ Bucket: s3.bucket, Prefix: 'a/b/' });
  expect(Contents.map(({ Key }) => Key).filter((name) => /lock-|intent-|_temporary/.test(name))).toEqual([]);
  const { Uploads = [] } = await s3.client.listMultipartUploads({ Bucket: s3.bucket, Prefix: 'a/' });
  expect(Uploads.map(({ Key }) => Key)).toEqual([]);
});

test('a read of a path that this server renames gives the files, and a missing one gets a hint', async () => {
  await put('renamed/b/part-0', 'one\n');
  const sc = await contextForTest(s3.conf);
  await expect(sc.textFile(`${s3.url}/renamed//c`).count()).rejects.toThrow(/does not exist.*doubled slash/);
  for (const key of ['/renamed//b', '/renamed/b//*', '//renamed/b', '/renamed//*', '/renamed//b/*']) {
    expect(await sc.textFile(s3.url + key).collect(), key).toEqual(['one']);
  }
});

test.each(['s3:/test/out', 's3a:/test/out', 's3:\\test\\out', ' s3://test/out'])(
  '%j is no local folder',
  async (path) => {
    const sc = await contextForTest(s3.conf);
    const message = path.startsWith(' ') ? /not a valid S3 path.*BUCKET\.$/ : /not a valid S3 path.*path\.join/;
    await expect(async () => sc.range(1).saveAsTextFile(path)).rejects.toThrow(message);
  },
);

test('an endpoint that includes the bucket says so', async () => {
  const sc = await contextForTest({ ...s3.conf, 'spark.s3.endpoint': `${s3.endpoint}/${s3.bucket}` });
  await expect(sc.textFile(`${s3.url}/a`).count()).rejects.toThrow(/spark\.s3\.endpoint has no bucket/);
});

test('an endpoint with the wrong scheme, or with none, says what to change', async () => {
  const sc = await contextForTest({
    'spark.s3.endpoint': s3.endpoint.replace('http', 'https'),
    'spark.s3.maxAttempts': 1,
  });
  await expect(sc.textFile(`${s3.url}/a`).count()).rejects.toThrow(/begin spark\.s3\.endpoint with http:/);

  vi.stubEnv('AWS_ENDPOINT_URL_S3', '127.0.0.1:9');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => connectToS3({})).toThrow('AWS_ENDPOINT_URL_S3 is "127.0.0.1:9"');
});
