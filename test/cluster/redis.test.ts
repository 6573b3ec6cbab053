// The chart's Redis, through changes of its address and password, restarts, and GitOps.
import { beforeAll, expect, test } from 'vitest';
import { inCluster, installChart } from '../../scripts/cluster/cluster.mjs';
import { output } from '../../scripts/cluster/commands.mjs';
import { RELEASE, SYSTEM_NAMESPACE } from '../../scripts/cluster/state.mjs';
import * as cluster from './support.js';

const { apply, application, COUNT, get, kubectl, list, logShows, proceed, reach, until, WAIT } = cluster;
const SYSTEM = ['-n', SYSTEM_NAMESPACE];
const REDIS = `${RELEASE}-redis`;

// `npm run cluster -- load` leaves a value whose removal would restart the operator in the middle of a test.
beforeAll(async () => {
  await installChart();
  await cluster.newOperatorLeads();
});

async function operatorState() {
  const [{ metadata, status }] = await list('pods', ...cluster.OPERATOR);
  const [{ ready, restartCount }] = status.containerStatuses;
  return { uid: metadata.uid, ready, restartCount };
}

test('a missing Service shows in readiness and status, and a new address and password need no restart', async () => {
  const before = await operatorState();
  const { clusterIP } = (await get('service', ...SYSTEM, REDIS)).spec;
  await kubectl('delete', 'service', ...SYSTEM, REDIS);
  try {
    // An open connection would outlive the Service, and new ones succeed until the node has heard of the deletion.
    await until(async () => {
      await cluster.redisCli('client', 'kill', 'type', 'normal');
      expect(await operatorState()).toMatchObject({ ready: false });
    });
    await apply(application('patient', COUNT));
    const { message } = await reach('patient', { phase: 'Queued', reason: 'RedisUnavailable' });
    expect(message).toContain(`${REDIS}.${SYSTEM_NAMESPACE}.svc`);
    expect(message).not.toMatch(/write rediss?:/);
    await kubectl(
      'patch',
      'secret',
      ...SYSTEM,
      REDIS,
      '-p',
      JSON.stringify({ stringData: { password: 'n3w p@ss/word' } }),
    );
  } finally {
    await installChart();
  }
  expect((await get('service', ...SYSTEM, REDIS)).spec.clusterIP).not.toBe(clusterIP);
  await reach('patient', { phase: 'Succeeded', attempts: 1 });
  expect(await operatorState()).toEqual(before);
  expect(await cluster.redisCli('--no-auth-warning', '-a', 'n3w p@ss/word', 'ping')).toEqual(['PONG']);
  await cluster.restartRedis();
});

test('a job with checkpoints survives a restart of Redis, after the chart is applied again as Argo CD would', async () => {
  const body = `
    const sums = sc.range(0, 100, 1, 2).map((n) => [n % 3, n]).reduceByKey((a, b) => a + b).checkpoint({ name: 'sums' });
    const doubled = sums.values().map((sum) => sum * 2).checkpoint();
    await doubled.count();
    ${WAIT}
    console.log('sum', await doubled.sum());`;
  await apply(application('checkpointed', body));
  await logShows('checkpointed-driver', 'waiting');

  const password = await cluster.redisPassword();
  const values = await output(...inCluster('helm', 'get', 'values', ...SYSTEM, RELEASE, '-o', 'json'));
  const template = ['template', ...SYSTEM, RELEASE, 'helm/brazier', '--no-hooks', '--kube-version=1.34.0', '-f', '-'];
  const rendered = await output(...inCluster('helm', ...template), { input: values });
  await output(...inCluster('kubectl', 'apply', '--server-side', '--field-manager=helm', '-f', '-'), {
    input: rendered,
  });
  expect(await cluster.redisPassword()).toBe(password);

  await cluster.restartRedis();
  await proceed('checkpointed-driver');
  await reach('checkpointed', { phase: 'Succeeded', attempts: 1 });
  await logShows('checkpointed-driver', /computed again[^]*sum 9900/);
});
