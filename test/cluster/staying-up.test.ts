// A release that is set up as a platform team might do it goes through the faults of the control plane.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inCluster, installChart, provider } from '../../scripts/cluster/cluster.mjs';
import { output } from '../../scripts/cluster/commands.mjs';
import { RELEASE, SYSTEM_NAMESPACE } from '../../scripts/cluster/state.mjs';
import * as cluster from './support.js';

const { apply, application, get, kubectl, list, logShows, proceed, reach, until, WAIT } = cluster;
const SYSTEM = ['-n', SYSTEM_NAMESPACE];
const SHUFFLE_TWICE = `
  const sums = sc.range(0, 100, 1, 2).map((n) => [n % 3, n]).reduceByKey((a, b) => a + b);
  await sums.count();
  ${WAIT}
  console.log('sum', await sums.values().sum());`;

const managedKeys = async () => (await kubectl('exec', ...SYSTEM, 'managed', '--', 'redis-cli', 'keys', '*')).trim();

/** Like a managed server, it has no ACL command. */
async function startManagedRedis() {
  const [{ image }] = (await get('deploy', ...SYSTEM, `${RELEASE}-redis-server`)).spec.template.spec.containers;
  const server = ['redis-server', '--requirepass', 'secret', '--save', '', '--rename-command', 'acl', ''];
  const options = [`--image=${image}`, '--env=REDISCLI_AUTH=secret', '--command'];
  await kubectl('run', ...SYSTEM, 'managed', ...options, '--', ...server);
  await kubectl('wait', ...SYSTEM, '--for=condition=Ready', '--timeout=2m', 'pod/managed');
  const url = `redis://default:secret@${(await get('pod', ...SYSTEM, 'managed')).status.podIP}:6379`;
  await kubectl('create', 'secret', 'generic', ...SYSTEM, 'managed', `--from-literal=url=${url}`);
}

beforeAll(async () => {
  await startManagedRedis();
  const redis = ['redis.external.existingSecret=managed', 'redis.isolation=none'];
  await installChart('operator.replicas=2', 'namespaces={default}', 'admission.checkNodes=false', ...redis);
  await until(async () => expect(await list('pods', ...cluster.OPERATOR)).toHaveLength(2));
});

afterAll(async () => {
  await installChart();
  await until(async () => expect(await list('pods', ...cluster.OPERATOR)).toHaveLength(1));
  await kubectl('delete', ...SYSTEM, '--wait=false', 'pod/managed', 'secret/managed');
});

test('with named namespaces and no node check, the operator has no right beyond them', async () => {
  const account = `--as=system:serviceaccount:${SYSTEM_NAMESPACE}:${RELEASE}-operator`;
  const tryAsOperator = (...args) => output(...inCluster('kubectl', account, 'get', ...args));
  await tryAsOperator('pods,bapp', '-n', 'default');
  for (const args of [['nodes'], ['pods', '-n', 'kube-public'], ['secrets', '-n', 'default']]) {
    await expect(tryAsOperator(...args)).rejects.toThrow(/forbidden/i);
  }
});

test('an application on an external Redis outlasts a frozen leader and a restart of the API server', async () => {
  const unwatched = { ...application('unwatched', WAIT), metadata: { name: 'unwatched', namespace: 'kube-public' } };
  await apply(unwatched, application('steady', SHUFFLE_TWICE));
  await logShows('steady-driver', 'waiting');
  const { applicationId } = await reach('steady', { executors: 1 });
  expect(await managedKeys()).toContain(applicationId);
  const pods = (await cluster.podsOf('steady')).map(({ metadata }) => metadata.uid);

  const frozen = await cluster.leader();
  await cluster.signalOperator(frozen, 'SIGSTOP');
  await until(async () => expect(await cluster.leader()).not.toBe(frozen));
  await cluster.signalOperator(frozen, 'SIGCONT');
  await until(async () => expect(await kubectl('logs', ...SYSTEM, '--previous', frozen)).toMatch(/This one ends/));

  const apiServer = (await provider().onNode('pidof', 'kube-apiserver')).trim();
  await provider().onNode('kill', '-KILL', apiServer);
  await until(() => kubectl('get', '--raw=/readyz'));

  expect((await cluster.podsOf('steady')).map(({ metadata }) => metadata.uid)).toEqual(pods);
  await proceed('steady-driver');
  await reach('steady', { phase: 'Succeeded', attempts: 1 });
  await logShows('steady-driver', 'sum 4950');
  await until(async () => expect(await managedKeys()).toBe(''));
  expect((await get('bapp', '-n', 'kube-public', 'unwatched')).status).toBeUndefined();
});
