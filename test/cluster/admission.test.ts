// Admission counts pods as the API server will see them.
import { expect, onTestFinished, test } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { start } from '../support/command.js';
import * as cluster from './support.js';

const { apply, application, COUNT, kubectl, list, namesOf, object, reach, until } = cluster;

async function applyQuota(name, spec) {
  await apply(object('v1', 'ResourceQuota', name, { spec }));
  await until(async () => expect((await cluster.get('quota', name)).status.used).toBeDefined());
}

test("three applications take turns in a scoped quota that holds one, by a LimitRange's defaults", async () => {
  await apply(
    object('v1', 'LimitRange', 'defaults', { spec: { limits: [{ type: 'Container', default: { cpu: '500m' } }] } }),
  );
  await applyQuota('cpu', { hard: { 'limits.cpu': 1 }, scopes: ['NotTerminating'] });
  await applyQuota('of-other-pods', { hard: { pods: 0 }, scopes: ['Terminating'] });
  const names = ['turn-1', 'turn-2', 'turn-3'];
  await apply(
    ...names.map((name) => application(name, COUNT)),
    application('large', COUNT, { executor: { instances: 2 } }),
  );
  await reach('turn-3', { phase: 'Queued', reason: 'WaitingForQuota' });
  for (const name of names) await reach(name, { phase: 'Succeeded', attempts: 1 });
  await reach('large', { phase: 'Queued', reason: 'ExceedsQuota' });
});

test("a GPU's toleration and a RuntimeClass's overhead count", async () => {
  const gpu = 'example.com/gpu';
  const [node] = namesOf(await list('nodes'));
  await cluster.giveNode(gpu, 4);
  await kubectl('taint', 'node', node, `${gpu}=present:NoSchedule`);
  onTestFinished(async () => void (await kubectl('taint', 'node', node, `${gpu}-`)));
  await apply(
    object('node.k8s.io/v1', 'RuntimeClass', 'heavy', { handler: 'runc', overhead: { podFixed: { memory: '1Ti' } } }),
  );
  const onGpu = (more = {}) => {
    const template = { spec: { ...more, containers: [{ resources: { limits: { [gpu]: 1 } } }] } };
    return { driver: { template }, executor: { template } };
  };
  await apply(application('gpu', COUNT, onGpu()), application('heavy', COUNT, onGpu({ runtimeClassName: 'heavy' })));
  await reach('gpu', { phase: 'Succeeded' });
  await reach('heavy', { phase: 'Queued', reason: 'FitsNoNode' });
});

test('a conflict is not taken for an existing object, and refused executors send their application back to the queue', async () => {
  const host = await provider().hostAddress();
  const { output } = start(...inCluster(process.execPath, '--import', 'tsx', 'test/cluster/webhook-server.ts', host));
  const webhook = {
    name: 'refusals.example.com',
    clientConfig: await until(() => JSON.parse(output.stdout)),
    objectSelector: { matchExpressions: [{ key: 'brazier.dev/application', operator: 'Exists' }] },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods', 'secrets'] }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  await apply(
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'refusals', { webhooks: [webhook] }),
  );
  await apply(application('conflicted', COUNT), application('refused', COUNT));

  await reach('conflicted', { phase: 'Succeeded', attempts: 1 });
  expect(await kubectl('describe', 'bapp', 'conflicted')).toMatch(/CannotCreatePod.*the quota has been modified/);
  const status = await reach('refused', { phase: 'Succeeded', attempts: 2 });
  expect(status.failures).toBeUndefined();
});
