import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { filesIn, scratch, startContext } from '../files/support.js';
import { brazier, folderOf } from '../support/command.js';
import { runQuickStart, runShuffle, TEXT } from './application.js';
import { serveHistory } from './history.js';

// The shapes were recorded from Apache Spark 4.1.2.
const { routes } = JSON.parse(readFileSync(new URL('../conformance/rest-shapes.json', import.meta.url), 'utf8'));
const { write, tree } = scratch();
const logs = tree({ '.keep': '' });
const sc = await startContext({
  'spark.ui.enabled': true,
  'spark.ui.port': 0,
  'spark.eventLog.enabled': true,
  'spark.eventLog.dir': `file://${logs}`,
  // A heartbeat between the last live answer and the stop would be in the log alone.
  'spark.executor.heartbeatInterval': '1h',
  'spark.network.timeout': '3h',
  'spark.s3.endpoint': 'http://user:hunter2@127.0.0.1:9',
});
afterAll(() => sc.stop());
const cached = await runQuickStart(sc, write('text.txt', TEXT));
await runShuffle(sc);

// Naming the RDD here keeps it, and so its blocks.
const ids = () => ({ app: sc.applicationId, job: 4, stage: 4, attempt: 0, rdd: cached.id });
const pathOf = (route) => route.replace(/\{(\w+)\}/g, (_match, name) => ids()[name]);
const ask = async (route, server = sc.uiWebUrl) => (await fetch(server + pathOf(route))).json();
const APP = '/api/v1/applications/{app}';

/** Lists the paths at which a value differs from a recorded shape. */
function mismatches(value, shape, path = '') {
  if (typeof shape === 'string') return typeof value === shape ? [] : [path];
  if (typeof value !== 'object' || value === null || Array.isArray(value) !== Array.isArray(shape)) return [path];
  const each = Array.isArray(shape) ? shape[0] : shape['*'];
  if (each) return Object.entries(value).flatMap(([key, item]) => mismatches(item, each, `${path}/${key}`));
  return Object.entries(shape).flatMap(([key, part]) => {
    const name = key.replace(/\?$/, '');
    return name !== key && !(name in value) ? [] : mismatches(value[name], part, `${path}/${name}`);
  });
}

test.each(Object.keys(routes))("%s has Spark's shape", async (route) => {
  const answer = await ask(route);
  expect(Object.keys(answer)).not.toEqual([]);
  expect(mismatches(answer, routes[route])).toEqual([]);
});

test("an attempt has Spark's shape, and one that is not there is not found", async () => {
  const attempt = await ask(`${APP}/1`);
  expect(mismatches(attempt, routes[APP].attempts[0])).toEqual([]);
  expect(attempt).toMatchObject({ startTime: (await ask(APP)).attempts[0].startTime, outcome: 'RUNNING' });
  expect((await fetch(sc.uiWebUrl + pathOf(`${APP}/2`))).status).toBe(404);
});

test('the values are true', async () => {
  expect(await ask(`${APP}/jobs`)).toMatchObject(
    [6, 2, 2, 1, 2].map((numCompletedTasks) => ({ status: 'SUCCEEDED', numCompletedTasks })),
  );
  expect(await ask(`${APP}/stages/0/0`)).toMatchObject({ inputBytes: TEXT.length, inputRecords: 4 });
  const stages = await ask(`${APP}/stages`);
  const [map, reduce] = ['shuffleWriteRecords', 'shuffleReadRecords'].map((field) =>
    stages.find((stage) => stage[field] > 0),
  );
  expect(reduce.stageId).toBe(5);
  expect(map).toMatchObject({
    stageId: 4,
    shuffleWriteRecords: 40,
    accumulatorUpdates: [{ name: 'seen', value: '100' }],
  });
  expect(reduce.shuffleReadRecords).toBe(40);
  expect(await ask(`${APP}/storage/rdd`)).toMatchObject([{ name: 'sparks', numCachedPartitions: 2 }]);
  expect(await ask(`${APP}/executors`)).toMatchObject([{ totalCores: 2, completedTasks: 13, rddBlocks: 2 }]);
});

test('the Prometheus metrics count the same work', async () => {
  const metrics = await (await fetch(`${sc.uiWebUrl}/metrics`)).text();
  expect(metrics).toContain('brazier_jobs_total{outcome="succeeded"} 5\n');
  expect(metrics).toContain('brazier_tasks_total{outcome="succeeded"} 13\n');
  expect(metrics).toMatch(/^brazier_cached_bytes\{medium="memory"\} [1-9]/m);
});

test('the server refuses a foreign Host and any write', async () => {
  const [response] = await once(get(sc.uiWebUrl, { headers: { host: 'example.com' } }), 'response');
  expect(response.resume().statusCode).toBe(403);
  expect((await fetch(sc.uiWebUrl + pathOf(`${APP}/jobs`), { method: 'POST' })).ok).toBe(false);
});

test('secrets are hidden from the Environment page, the REST route and the event log', async () => {
  const page = await (await fetch(`${sc.uiWebUrl}/environment`)).text();
  const saved = () => readFileSync(join(logs, filesIn(logs).at(-1)), 'utf8');
  await expect.poll(saved).toContain('spark.s3.endpoint');
  for (const text of [page, JSON.stringify(await ask(`${APP}/environment`)), saved()]) {
    expect(text).toContain('@127.0.0.1:9');
    expect(text).not.toContain('hunter2');
  }
});

test('a replayed log gives the same answers, and one that is cut mid-line still opens', async () => {
  // An application's own entry changes when it ends.
  const compared = Object.keys(routes).filter((route) => route.startsWith(`${APP}/`));
  const live = await Promise.all(compared.map((route) => ask(route)));
  await sc.stop();
  const history = await serveHistory(logs);
  expect(await Promise.all(compared.map((route) => ask(route, history)))).toEqual(live);

  const name = filesIn(logs).at(-1);
  const text = readFileSync(join(logs, name), 'utf8');
  const cut = await serveHistory(folderOf({ [name]: text.slice(0, text.lastIndexOf('jobEnded')) }));
  expect(await ask(APP, cut)).toMatchObject({ attempts: [{ completed: false }] });
  expect(await ask(`${APP}/jobs`, cut)).toHaveLength(5);
});

test('the history of a folder that is not there is an error', async () => {
  expect(await brazier(['history', 'absent'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/no folder/) });
});

test('a log of version 1 opens whole', async () => {
  const history = await serveHistory(join(import.meta.dirname, 'fixtures/version-1'));
  const [{ id, attempts }] = await ask('/api/v1/applications', history);
  const part = (route) => ask(`/api/v1/applications/${id}/${route}`, history);
  expect(attempts).toMatchObject([{ completed: true }]);
  expect((await part('jobs')).map(({ status }) => status)).toEqual(['FAILED', 'SUCCEEDED']);
  expect(await part('stages')).toContainEqual(expect.objectContaining({ shuffleWriteRecords: 6 }));
  expect(await part('storage/rdd')).toMatchObject([{ numCachedPartitions: 2 }]);
});

test('a log of version 1 with an outcome opens whole', async () => {
  const history = await serveHistory(join(import.meta.dirname, 'fixtures/version-1-outcome'));
  const [{ id }] = await ask('/api/v1/applications', history);
  expect(await ask(`/api/v1/applications/${id}/1`, history)).toMatchObject({ completed: true, outcome: 'FAILED' });
  expect(await ask(`/api/v1/applications/${id}/storage/rdd`, history)).toMatchObject([{ name: 'words' }]);
  const page = await (await fetch(`${history}/history/${id}/1/jobs`)).text();
  expect(page).toMatch(/The program failed[^]*etl\.ts:11[^]*absent\.txt[^]*Cancelled/);
});
