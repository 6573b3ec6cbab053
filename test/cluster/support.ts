import { expect, onTestFinished, vi } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { output } from '../../scripts/cluster/commands.mjs';
import { RELEASE, SYSTEM_NAMESPACE } from '../../scripts/cluster/state.mjs';

export const SMALL = { coreRequest: '20m', memory: '512m' };
export const COUNT = 'await sc.range(0, 4, 1, 2).map((n) => [n, n]).groupByKey().count();';
/** Run with `node -e`, this prints what the URL in its argument answers. */
export const PRINT_URL = 'fetch(process.argv[1]).then((response) => response.text()).then(console.log)';
export const OPERATOR = ['-n', SYSTEM_NAMESPACE, '-l', 'app.kubernetes.io/component=operator'];

// Most checks start kubectl, which takes CPU from the pods that they wait for.
export const until = (check, timeout = 120_000) => vi.waitFor(check, { timeout, interval: 500 });
export const kubectl = (...args) => output(...inCluster('kubectl', ...args));
export const get = async (...args) => JSON.parse(await kubectl('get', ...args, '-o', 'json'));
export const list = async (...args) => (await get(...args)).items;
export const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);
export const podsOf = (name) => list('pods', '-l', `brazier.dev/application=${name}`);
export const statusOf = async (name) => (await get('bapp', name)).status ?? {};
export const patch = (name, spec) => kubectl('patch', 'bapp', name, '--type=merge', '-p', JSON.stringify({ spec }));

export async function redisCli(...args) {
  const command = ['redis-cli', '-p', '6380', '--tls', '--insecure', ...args];
  const reply = await kubectl('exec', '-n', SYSTEM_NAMESPACE, `deploy/${RELEASE}-redis-server`, '--', ...command);
  return reply.split('\n').filter(Boolean);
}

export async function redisPassword() {
  return atob((await get('secret', '-n', SYSTEM_NAMESPACE, `${RELEASE}-redis`)).data.password);
}

export async function restartRedis() {
  await kubectl('delete', 'pod', '-n', SYSTEM_NAMESPACE, '-l', 'app.kubernetes.io/component=redis');
  await until(async () => expect(await redisCli('ping')).toEqual(['PONG']));
}

/** After an upgrade, the operator of the earlier values may lead for a moment longer. */
export function newOperatorLeads() {
  return until(async () => expect(namesOf(await list('pods', ...OPERATOR))).toEqual([await leader()]));
}

/** Gives the node an extended resource until the test ends. */
export async function giveNode(resource, amount) {
  const [node] = namesOf(await list('nodes'));
  const setTo = (quantity) => {
    const status = { capacity: { [resource]: quantity }, allocatable: { [resource]: quantity } };
    return kubectl('patch', 'node', node, '--subresource=status', '--type=merge', '-p', JSON.stringify({ status }));
  };
  await setTo(String(amount));
  onTestFinished(async () => void (await setTo('0')));
}

export function object(apiVersion, kind, name, fields = {}) {
  return { apiVersion, kind, metadata: { name }, ...fields };
}

/** Applies objects that go with the test. */
export async function apply(...items) {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await output(...inCluster('kubectl', 'apply', '-f', '-'), { input });
  onTestFinished(
    async () => void (await output(...inCluster('kubectl', 'delete', '--ignore-not-found', '-f', '-'), { input })),
  );
}

export function programOf(body) {
  return `import { SparkContext, TaskContext } from 'brazier';\nconst sc = await SparkContext.create();\n${body}\nawait sc.stop();`;
}

export function application(name, body, { driver = {}, executor = {}, ...spec } = {}) {
  return {
    apiVersion: 'brazier.dev/v1alpha1',
    kind: 'BrazierApplication',
    metadata: { name },
    spec: {
      source: body && programOf(body),
      driver: { ...SMALL, ...driver },
      executor: { ...SMALL, ...executor },
      ...spec,
    },
  };
}

/** Waits until the status matches, and fails at once if the application ends otherwise. */
export async function reach(name, expected) {
  const status = await until(async () => {
    const current = await statusOf(name);
    if (!current.finishedAt) expect(current).toMatchObject(expected);
    return current;
  });
  expect(status, status.message).toMatchObject(expected);
  return status;
}

export function logShows(pod, text) {
  return until(async () => expect(await kubectl('logs', pod)).toMatch(text));
}

/** A program that has this line waits at it until `proceed` is called. */
export const WAIT = `
  await new Promise((resolve) => {
    const alive = setInterval(() => {}, 1000);
    process.once('SIGUSR2', () => resolve(clearInterval(alive)));
    console.log('waiting');
  });`;

export async function proceed(pod, times = 1) {
  await logShows(pod, new RegExp(`(waiting[^]*){${times}}`));
  await signalPod('SIGUSR2', pod);
}

export function redisIsClean() {
  return until(async () =>
    expect([await redisCli('keys', '*'), await redisCli('acl', 'users')]).toEqual([[], ['default']]),
  );
}

/** Resolves to the name of the operator's pod that holds the lease. */
export async function leader() {
  return (await get('lease', '-n', SYSTEM_NAMESPACE, `${RELEASE}-operator`)).spec.holderIdentity;
}

export const signalOperator = (pod, signal) => signalPod(signal, pod, '-n', SYSTEM_NAMESPACE);

/** The signal is sent from the node, since a command within the container would die with it. */
export async function signalPod(signal, ...pod) {
  // The kubelet serves a container's log before the API server has its id.
  const id = await until(async () => (await get('pod', ...pod)).status.containerStatuses[0].containerID.split('//')[1]);
  await provider().onNode('ctr', '-n', 'k8s.io', 'tasks', 'kill', '-s', signal, id);
}
