// These tests cover how a driver sets up its Web UI, its event log and its log.
import { expect, test } from 'vitest';
import { contextForTest, scratch, startContext, watchLog } from '../files/support.js';
import { brazier, folderOf } from '../support/command.js';
import { startRedis } from '../support/redis.js';

const WITH_UI = { 'spark.ui.enabled': true, 'spark.ui.port': 0, 'spark.log.level': 'off' };
const { write } = scratch();
const portOf = (sc) => Number(new URL(sc.uiWebUrl).port);
const ask = async (sc, path) => (await fetch(`${sc.uiWebUrl}/api/v1/applications/${sc.applicationId}/${path}`)).json();

test('the UI takes the next free port', async () => {
  const taken = portOf(await contextForTest(WITH_UI, 'local[1]'));
  const next = portOf(await contextForTest({ ...WITH_UI, 'spark.ui.port': taken }, 'local[1]'));
  expect(next - taken).toBeGreaterThan(0);
  expect(next - taken).toBeLessThan(16);
});

test('only the newest jobs, stages and tasks are kept', async () => {
  const retention = { 'spark.ui.retainedJobs': 2, 'spark.ui.retainedStages': 3, 'spark.ui.retainedTasks': 10 };
  const sc = await contextForTest({ ...WITH_UI, ...retention });
  for (let job = 0; job < 5; job++) await sc.range(0, 20, 1, 20).count();
  expect((await ask(sc, 'jobs')).map(({ jobId }) => jobId)).toEqual([4, 3]);
  expect((await ask(sc, 'stages')).map(({ stageId }) => stageId)).toEqual([4, 3, 2]);
  expect((await ask(sc, 'stages/4/0/taskList')).length).toBeLessThanOrEqual(10);
  expect(await ask(sc, 'stages/4/0')).toMatchObject({ numCompleteTasks: 20 });
});

test('the Executors page says why one was lost', async ({ onTestFinished }) => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const sc = await contextForTest({ ...WITH_UI, 'spark.redis.url': redis.url }, 'local-cluster[1,1,512]');
  process.kill(
    await sc
      .range(0, 1)
      .map(() => process.pid)
      .first(),
    'SIGKILL',
  );
  const page = async () => (await fetch(`${sc.uiWebUrl}/executors`)).text();
  await expect.poll(page).toMatch(/its connection closed|ended with SIGKILL/i);
});

test("in a pod, a task's output and a warning are JSON with their tags", async () => {
  const program = `
    import { SparkContext, TaskContext } from 'brazier';
    await using sc = await SparkContext.create({ conf: { 'spark.ui.enabled': false } });
    await sc.range(0, 1, 1, 1).foreach(() => (TaskContext.get().attemptNumber() ? console.log('hello') : JSON.parse('')));`;
  const env = { BRAZIER_HOST: '127.0.0.1' };
  const { stdout, stderr } = await brazier(['run', 'job.ts'], { cwd: folderOf({ 'job.ts': program }), env });
  const tags = { application: expect.stringMatching(/^local-/), executor: 'driver', stage: 0 };
  expect(JSON.parse(stdout)).toMatchObject({ ...tags, task: 1, msg: 'hello' });
  const records = stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(records).toContainEqual(expect.objectContaining({ ...tags, task: 0, level: 'warn' }));
});

test('a job that has no executor says so', async () => {
  const log = watchLog();
  const conf = { 'spark.executor.heartbeatInterval': '50ms', 'spark.network.timeout': '1s' };
  const sc = await contextForTest(conf, 'local[1]');
  sc.driver.backend.release('driver', 'the test needs none');
  const job = sc.range(0, 1).count();
  await expect.poll(log).toContain('A job has waited 1.0 s with no executor.');
  sc.cancelAllJobs();
  await expect(job).rejects.toThrow(/cancel/i);
});

test('an event log that cannot be written stops the start', async () => {
  const conf = { 'spark.eventLog.enabled': true, 'spark.eventLog.dir': write('a file', '') };
  await expect(startContext(conf)).rejects.toMatchObject({ code: 'EVENT_LOG_UNWRITABLE' });
});

test('a fault within the scheduler fails every job, and none hangs', async () => {
  const sc = await contextForTest({}, 'local[1]');
  sc.driver.events.subscribe(({ type }) => {
    if (type === 'taskEnded') throw new Error('This fault is planted.');
  });
  for (let job = 0; job < 2; job++)
    await expect(sc.range(0, 1).count()).rejects.toMatchObject({ code: 'SCHEDULER_FAILED' });
});
