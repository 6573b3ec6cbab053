// Each way of failing shows its cause, and ends.
import { expect, test } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { output } from '../../scripts/cluster/commands.mjs';
import { IMAGE } from '../../scripts/cluster/state.mjs';
import * as cluster from './support.js';

const { apply, application, kubectl, namesOf, podsOf, reach, until, WAIT } = cluster;
const retrying = (onFailureRetries) => ({ type: 'OnFailure', onFailureRetries, onFailureRetryInterval: 0 });
const failed = (reason, message) => ({
  phase: 'Failed',
  reason,
  message: expect.stringMatching(message),
  finishedAt: expect.any(String),
});
const inTemplate = (spec) => ({ template: { spec } });

test('kubeflow#2667, #2237, #1761: causes show in the status, and retries are counted', async () => {
  const longestName = `a.${'b'.repeat(61)}`;
  const cases = [
    [
      longestName,
      "throw new Error('no such customer');",
      { restartPolicy: retrying(2) },
      { ...failed('DriverFailed', /no such customer[^]*main\.ts:3/), attempts: 3 },
    ],
    [
      'no-account',
      '1',
      { serviceAccountName: 'missing', startDeadlineSeconds: 3 },
      failed('StartDeadlineExceeded', /serviceaccount "missing" not found/),
    ],
    ['invalid-pod', '1', { driver: inTemplate({ hostname: '!' }) }, failed('PodRefused', /spec\.hostname/)],
    [
      'malformed',
      '1',
      { executor: inTemplate({ tolerations: 'all' }) },
      failed('PodRefused', /spec\.executor\.template\.spec\.tolerations/),
    ],
    [
      'hungry',
      'for (const held = []; ; ) held.push(Buffer.alloc(2 ** 24, 1));',
      { driver: { memory: '128m' } },
      // containerd sometimes reports the kill without its reason.
      failed(expect.stringMatching(/OOMKilled|DriverFailed/), /Raise spec\.driver\.memoryOverhead/),
    ],
    [
      'crashing',
      WAIT,
      { executor: { maxFailures: 2, env: [{ name: 'NODE_OPTIONS', value: '--no-such-option' }] } },
      failed('ExecutorsFailed', /2 executors crashed.*no-such-option/),
    ],
    [
      'slow',
      WAIT,
      { activeDeadlineSeconds: 2, restartPolicy: retrying(5) },
      failed('DeadlineExceeded', /activeDeadlineSeconds/),
    ],
  ];
  const badImage = { image: 'localhost/missing:1', driver: inTemplate({ containers: [{ imagePullPolicy: 'Never' }] }) };
  await apply(
    application('bad-image', '1', badImage),
    ...cases.map(([name, body, spec]) => application(name, body, spec)),
  );
  await reach('bad-image', { reason: 'BadImage' });
  await cluster.patch('bad-image', { startDeadlineSeconds: 1 });
  await reach('bad-image', failed('StartDeadlineExceeded', /localhost\/missing:1 cannot be pulled/));
  for (const [name, , , expected] of cases) await reach(name, expected);
  await until(async () => expect(await kubectl('describe', 'bapp', 'crashing')).toMatch(/Warning +ExecutorsFailed/));

  await cluster.patch('slow', { timeToLiveSeconds: 0 });
  await until(async () => expect(namesOf(await cluster.list('bapp'))).not.toContain('slow'));
  await cluster.redisIsClean();
});

test('a sidecar passes through, and ends with the driver', async () => {
  const sidecar = {
    name: 'side',
    image: IMAGE,
    command: ['node', '-e', "process.on('SIGTERM', process.exit); setInterval(() => {}, 1000)"],
  };
  await apply(application('sidecar', '1', { driver: inTemplate({ containers: [sidecar] }) }));
  await reach('sidecar', { phase: 'Succeeded' });
  await until(async () =>
    expect(
      (await podsOf('sidecar')).map(({ status }) => status.containerStatuses.every(({ state }) => state.terminated)),
    ).toEqual([true]),
  );
});

test(
  'kuberay#1286, #1557: deletion finishes with Redis down, and a namesake sees no old key',
  { tags: 'long' },
  async () => {
    const body = `
    const computed = sc.longAccumulator();
    await sc.range(0, 4).map((n) => (computed.add(1), n)).checkpoint({ name: 'numbers' }).count();
    console.log(sc.applicationId, 'computed', computed.value);
    ${WAIT}`;
    await apply(application('namesake', body));
    await cluster.logShows('namesake-driver', 'computed 4');
    const { applicationId } = await cluster.statusOf('namesake');
    await cluster.redisCli('client', 'pause', '600000', 'write');
    try {
      await kubectl('delete', 'bapp', 'namesake', '--cascade=foreground', '--timeout=60s');
      expect(await cluster.redisCli('keys', `*${applicationId}*`)).not.toEqual([]);
    } finally {
      await cluster.redisCli('client', 'unpause');
    }
    await apply(application('namesake', body));
    const namesake = await reach('namesake', { phase: 'Running' });
    expect(namesake.applicationId).not.toBe(applicationId);
    await cluster.logShows('namesake-driver', `${namesake.applicationId} computed 4`);
    await until(async () => expect(await cluster.redisCli('keys', `*${applicationId}*`)).toEqual([]));
  },
);

test('an executor that is killed for memory names the field to raise, and keeps its log', async () => {
  const body = `
    await sc.range(0, 1, 1, 1).map(() => {
      process.getBuiltinModule('node:fs').writeSync(1, 'about to fill the memory\\n');
      for (const held = []; ; ) held.push(Buffer.alloc(2 ** 24, 1));
    }).count();`;
  await apply(application('greedy', body, { sparkConf: { 'spark.task.maxFailures': '2' } }));
  // containerd sometimes reports the kill without its reason.
  const reason = expect.stringMatching(/^(ExecutorOutOfMemory|ExecutorsFailed)$/);
  const { message } = await reach('greedy', failed(reason, /Raise spec\.executor\.memoryOverhead/));
  expect(message).not.toContain('spark.executor.memory');
  const logOf = (id) => output(...inCluster('brazier', 'logs', 'greedy', '--executor', id));
  expect(await logOf('1')).toContain('about to fill the memory');
  await expect(logOf('9')).rejects.toThrow('These executors have a log: 1, 2');
});

test('an evicted driver gets a new attempt that counts as no failure, here in an image that must be asked its release', async () => {
  // The same image under another name is not known to be the chart's.
  const image = IMAGE.replace(':', ':copy-');
  await provider().onNode('ctr', '-n', 'k8s.io', 'images', 'tag', '--force', IMAGE, image);
  const body = `if (process.env.BRAZIER_ATTEMPT === '1') { ${WAIT} }\n${cluster.COUNT}`;
  await apply(application('evicted', body, { image, restartPolicy: retrying(0) }));
  await cluster.logShows('evicted-driver', 'waiting');
  const input = JSON.stringify(cluster.object('policy/v1', 'Eviction', 'evicted-driver'));
  const path = '/api/v1/namespaces/default/pods/evicted-driver/eviction';
  await output(...inCluster('kubectl', 'create', '--raw', path, '-f', '-'), { input });
  const { failures, conditions } = await reach('evicted', { phase: 'Succeeded', attempts: 2 });
  expect(failures).toBeUndefined();
  expect(conditions).toContainEqual(expect.objectContaining({ type: 'Encrypted', status: 'True' }));
});
