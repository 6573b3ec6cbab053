import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decide, specHashOf } from '../../dist/operator/application/decide.js';
import { leftoversOf } from '../../dist/operator/application/leftovers.js';
import { driverDraft, executorDraft } from '../../dist/operator/application/pod-drafts.js';
import { viewOfPod } from '../../dist/operator/application/pod-view.js';
import { isNeeded } from '../../dist/operator/redis-keeper.js';
import { applicationSpec, applicationStatus } from '../../dist/operator/resources/application.js';

const NOW = Date.parse('2031-01-01');
const DEFAULTS = { image: 'brazier:1', imagePullPolicy: 'IfNotPresent' };
const driver = (more) => ({
  role: 'driver',
  attempt: 1,
  applicationUid: 'uid',
  running: true,
  ip: '10.0.0.1',
  finalizers: [],
  ...more,
});
const executor = (executorId, more) => driver({ role: 'executor', executorId, ...more });
const crashed = { running: false, outcome: { succeeded: false, reason: 'ExecutorFailed', message: 'crash' } };

/** An application that has been admitted. `step` decides, and stores the status as the API server would. */
function admitted(spec = {}) {
  const application = {
    metadata: { name: 'a', namespace: 'n', uid: 'uid' },
    spec: applicationSpec.parse({ source: '1', ...spec }),
  };
  const step = (pods, more = {}) => {
    const decision = decide({ application, applicationId: 'id', pods, verdict: { executors: 99 }, now: NOW, ...more });
    application.status = JSON.parse(JSON.stringify(decision.status));
    return decision;
  };
  expect(step([]).createDriver).toBe(true);
  return { application, step };
}

test('kubeflow#2788: a driver that was seen is never made again, and executors are not made twice', () => {
  const { step } = admitted({ executor: { instances: 2 } });
  expect(step([]).createDriver).toBe(true);
  expect(step([driver()]).createExecutors).toEqual([1, 2]);
  expect(step([driver(), executor(1), executor(2, { running: false })]).createExecutors).toEqual([]);
  expect(step([])).toMatchObject({ status: { phase: 'Failed', reason: 'DriverDeleted' } });
  expect(step([driver({ outcome: { succeeded: true } })]).status.phase).toBe('Failed');
});

test("a driver's demand is held to the spec and to the room", () => {
  const { step } = admitted({ dynamicAllocation: { enabled: true, maxExecutors: 3 } });
  const demand = { executors: 1e6, released: new Map() };
  expect(step([driver()], { demand, verdict: { executors: 2 } }).createExecutors).toHaveLength(2);
  expect(step([driver()], { demand }).createExecutors).toHaveLength(3);
});

test('retries back off, and wait for the old driver to end', () => {
  const { step } = admitted({ restartPolicy: { type: 'OnFailure' } });
  expect(step([driver(crashed)]).status).toMatchObject({
    phase: 'Queued',
    retryAt: new Date(NOW + 10_000).toISOString(),
  });
  expect(step([]).dueAt).toBe(NOW + 10_000);
  const now = NOW + 10_000;
  expect(step([driver()], { now }).status.retryAt).toBeDefined();
  step([], { now });
  expect(step([], { now }).status).toMatchObject({ phase: 'Starting', attempts: 2, driverPod: 'a-driver-2' });
  expect(step([driver({ ...crashed, attempt: 2 })], { now }).status.retryAt).toBe(new Date(now + 20_000).toISOString());
});

test('an edit of the pods starts a new attempt and counts as no failure, and other edits apply in place', () => {
  const { application, step } = admitted();
  application.spec.priority = 5;
  expect(step([driver()]).status.phase).toBe('Running');
  application.spec.executor.memory = '2g';
  const { status } = step([driver()]);
  expect([status.reason, status.failures]).toEqual(['SpecChanged', undefined]);
  expect(leftoversOf(application, [driver()]).remove).toHaveLength(1);
});

test('kubeflow#1847: a dead node shows in the status, and ends at the deadline', () => {
  const { application, step } = admitted({ startDeadlineSeconds: 60 });
  const pod = driverDraft(application, DEFAULTS);
  pod.spec.nodeName = 'far';
  pod.status = {
    containerStatuses: [{ name: 'driver', state: { running: {} } }],
    conditions: [
      { type: 'Ready', status: 'False' },
      { type: 'ContainersReady', status: 'True' },
    ],
  };
  expect(step([viewOfPod(pod)]).status).toMatchObject({
    reason: 'NodeNotReady',
    message: expect.stringContaining('far'),
  });
  expect(step([viewOfPod(pod)], { now: NOW + 60_000 }).status).toMatchObject({
    phase: 'Failed',
    reason: 'StartDeadlineExceeded',
  });
});

test.each([
  ['2031-01-01T00:00:09Z', 'Succeeded'],
  ['2031-01-01T00:00:10Z', 'Failed'],
])('a driver that is deleted at second 10 and exits with 0 at %s has %s', (finishedAt, phase) => {
  const { application, step } = admitted();
  const pod = driverDraft(application, DEFAULTS);
  Object.assign(pod.metadata, { deletionTimestamp: '2031-01-01T00:00:40Z', deletionGracePeriodSeconds: 30 });
  pod.status = { containerStatuses: [{ name: 'driver', state: { terminated: { exitCode: 0, finishedAt } } }] };
  expect(step([viewOfPod(pod)]).status.phase).toBe(phase);
});

test('an executor is replaced once its pod has given up its room, or should have', () => {
  const added = (pod, now = NOW) => admitted().step([driver(), executor(7, pod)], { now }).createExecutors.length;
  const ended = { running: false, outcome: { succeeded: true } };
  const deleted = { ...ended, deletedBy: NOW + 1000 };
  expect([added(ended), added(deleted)]).toEqual([0, 0]);
  expect([added({ ...ended, finished: true }), added(deleted, NOW + 1000)]).toEqual([1, 1]);
});

test.each([
  ['OOMKilled', 'OOMKilled'],
  ['Error', 'DriverFailed'],
])('a driver that is killed with the reason %s gets advice on memory', (given, reason) => {
  const { application, step } = admitted();
  const pod = driverDraft(application, DEFAULTS);
  pod.status = { containerStatuses: [{ name: 'driver', state: { terminated: { exitCode: 137, reason: given } } }] };
  const message = expect.stringContaining('Raise spec.driver.memoryOverhead');
  expect(step([viewOfPod(pod)]).status).toMatchObject({ reason, message });
});

test('a refusal shows only while a pod is missing', () => {
  const { step } = admitted();
  const refusal = { reason: 'PodRefused', message: 'no quota', at: NOW };
  expect(step([driver()], { refusal }).status.reason).toBe('PodRefused');
  expect(step([driver(), executor(1)], { refusal }).status.reason).toBe('Running');
});

test('kubeflow#2025: a crash counts once, and the status stays small after thousands of executors', () => {
  const { application, step } = admitted({ executor: { maxFailures: 10_000 } });
  for (let id = 1; id <= 5000; id++) for (let seen = 0; seen < 2; seen++) step([driver(), executor(id, crashed)]);
  expect(application.status.attempt.executorFailures).toBe(5000);
  expect(JSON.stringify(application.status).length).toBeLessThan(1000);
});

test("a template passes through whole, and the heap fits the container's limit", () => {
  const spec = {
    future: 1,
    automountServiceAccountToken: true,
    containers: [{ name: 'side', image: 's' }, { resources: { limits: { 'nvidia.com/gpu': 1 } } }],
  };
  const { application } = admitted({
    driver: { memory: '8g' },
    executor: { template: { metadata: { labels: { team: 'x' } }, spec } },
  });
  expect(executorDraft(application, 7, 'ws://driver', DEFAULTS)).toMatchObject({
    metadata: { name: 'a-exec-7', labels: { team: 'x' } },
    spec: {
      ...spec,
      containers: [
        { name: 'executor', resources: { limits: { 'nvidia.com/gpu': 1, memory: '1408Mi' } } },
        spec.containers[0],
      ],
    },
  });
  const [{ command, resources }] = driverDraft(application, DEFAULTS).spec.containers;
  expect([command[1], resources.limits.memory]).toEqual(['--max-old-space-size=8192', '9012Mi']);
});

test("checkpoints last across attempts, and an attempt's blocks do not", () => {
  const keys = ['brazier:id:checkpoint:x', 'brazier:id:a1:shuffle', 'brazier:id:a2:shuffle', 'brazier:other:index'];
  const needed = (status) => keys.map((key) => isNeeded(key, new Map([['id', { status }]])));
  expect(needed({ phase: 'Running', attempts: 2, attempt: {} })).toEqual([true, false, true, false]);
  expect(needed({ phase: 'Suspended', attempts: 2 })).toEqual([true, false, false, false]);
  expect(needed({ phase: 'Failed', attempts: 2 })).not.toContain(true);
});

test('a running application stored as v1alpha1 is read whole, and runs on undisturbed', () => {
  const application = JSON.parse(readFileSync(new URL('fixtures/application-v1alpha1.json', import.meta.url), 'utf8'));
  expect(applicationSpec.parse(application.spec)).toMatchObject(application.spec);
  expect(applicationStatus.parse(application.status)).toEqual(application.status);
  expect(specHashOf(application.spec)).toBe(application.status.attempt.specHash);
});
