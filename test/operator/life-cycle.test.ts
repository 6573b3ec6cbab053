import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decide } from '../../dist/operator/life-cycle/decide.js';
import { specHashOf } from '../../dist/operator/life-cycle/spec-change.js';
import { leftoversOf } from '../../dist/operator/life-cycle/leftovers.js';
import { driverDraft, executorDraft } from '../../dist/operator/pods/drafts.js';
import { podOptions } from '../../dist/operator/pods/options.js';
import { viewOfPod } from '../../dist/operator/pods/view.js';
import { isNeeded } from '../../dist/operator/redis/sync.js';
import { applicationSpec, applicationStatus } from '../../dist/operator/resources/application.js';

const NOW = Date.parse('2031-01-01');
const DEFAULTS = podOptions.parse({
  image: 'brazier:1',
  imagePullPolicy: 'IfNotPresent',
  encryption: 'preferred',
  redisShare: 0.5,
});
const EXECUTOR = { id: 7, driverUrl: 'wss://driver', encrypted: true };
const driver = (more) => ({
  role: 'driver',
  attempt: 1,
  applicationUid: 'uid',
  running: true,
  ip: '10.0.0.1',
  encrypted: true,
  finalizers: [],
  ...more,
});
const executor = (executorId, more) => driver({ role: 'executor', executorId, ...more });
const crashed = { running: false, outcome: { succeeded: false, reason: 'ExecutorFailed', message: 'crash' } };

/** Admits an application. `step` decides, and stores the status as the API server would. */
function admitted(spec = {}) {
  const application = {
    metadata: { name: 'a', namespace: 'n', uid: 'uid' },
    spec: applicationSpec.parse({ source: '1', ...spec }),
  };
  const step = (pods, more = {}) => {
    const decision = decide({
      application,
      applicationId: 'id',
      pods,
      admission: { executors: 99 },
      redis: { usesTls: true },
      now: NOW,
      ...more,
    });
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
  expect(step([driver()], { demand, admission: { executors: 2 } }).createExecutors).toHaveLength(2);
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

test('failures are forgotten once an attempt has been healthy for resetFailuresAfterSeconds', () => {
  const restartPolicy = { type: 'OnFailure', onFailureRetries: 1, onFailureRetryInterval: 0 };
  const [second, secondCrashed] = [driver({ attempt: 2 }), driver({ ...crashed, attempt: 2 })];
  const healthy = [second, executor(1, { attempt: 2 })];
  const at = (seconds) => ({ now: NOW + seconds * 1000 });
  function inSecondAttempt(resetFailuresAfterSeconds) {
    const { step } = admitted({ restartPolicy: { ...restartPolicy, resetFailuresAfterSeconds } });
    for (const pods of [[driver(crashed)], [], [], healthy]) step(pods);
    return step;
  }

  const recovered = inSecondAttempt(60);
  expect(recovered(healthy, at(59))).toMatchObject({ status: { failures: 1 }, dueAt: at(60).now });
  expect(recovered(healthy, at(60)).status.failures).toBeUndefined();
  expect(recovered([secondCrashed], at(61)).status).toMatchObject({ phase: 'Queued', failures: 1 });

  const stalled = inSecondAttempt(60);
  stalled([second], at(30));
  expect(stalled(healthy, at(60))).toMatchObject({ status: { failures: 1 }, dueAt: at(120).now });
  expect(stalled([secondCrashed], at(120)).status.phase).toBe('Failed');

  const unset = inSecondAttempt(undefined);
  expect(unset(healthy, at(86_400)).status.failures).toBe(1);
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

test('a pod that stays in ContainerCreating shows in the status, with the ConfigMap that it may lack', () => {
  const { step } = admitted({ source: undefined, sourceConfigMap: { name: 'etl', main: 'a.ts' } });
  const creating = [driver({ createdAt: new Date(NOW).toISOString(), name: 'a-driver', running: false })];
  expect(step(creating)).toMatchObject({ status: { reason: 'Admitted' }, dueAt: NOW + 30_000 });
  const now = NOW + 30_000;
  const message = expect.stringMatching(/ConfigMap etl.*kubectl describe pod a-driver -n n/);
  expect(step(creating, { now }).status).toMatchObject({ phase: 'Starting', reason: 'SlowStart', message });
  const late = [driver(), executor(1, { running: false, createdAt: new Date(now).toISOString() })];
  expect(step(late, { now }).status.reason).not.toBe('SlowStart');
  expect(step(late, { now: now + 30_000 }).status.message).toMatch(/a volume may be missing\. `kubectl describe/);
  expect(step([driver(), executor(1)], { now: now + 30_000 }).status.reason).toBe('Running');
});

test('kubeflow#1847: a dead node shows in the status, and ends at the deadline', () => {
  const { application, step } = admitted({ startDeadlineSeconds: 60 });
  const pod = driverDraft(application, DEFAULTS, {});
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
  const pod = driverDraft(application, DEFAULTS, {});
  Object.assign(pod.metadata, { deletionTimestamp: '2031-01-01T00:00:40Z', deletionGracePeriodSeconds: 30 });
  pod.status = { containerStatuses: [{ name: 'driver', state: { terminated: { exitCode: 0, finishedAt } } }] };
  expect(step([viewOfPod(pod)]).status.phase).toBe(phase);
});

test('an executor is replaced once its pod has given up its room, or should have', () => {
  const added = (pod, now = NOW) => admitted().step([driver(), executor(7, pod)], { now }).createExecutors.length;
  const ended = { running: false, outcome: { succeeded: true } };
  const deleted = { ...ended, gracePeriodEndsAt: NOW + 1000 };
  expect([added(ended), added(deleted)]).toEqual([0, 0]);
  expect([added({ ...ended, finished: true }), added(deleted, NOW + 1000)]).toEqual([1, 1]);
});

test.each([
  ['OOMKilled', 'OOMKilled'],
  ['Error', 'DriverFailed'],
])('a driver that is killed with the reason %s gets advice on memory', (given, reason) => {
  const { application, step } = admitted();
  const pod = driverDraft(application, DEFAULTS, {});
  pod.status = { containerStatuses: [{ name: 'driver', state: { terminated: { exitCode: 137, reason: given } } }] };
  const message = expect.stringContaining('Raise spec.driver.memoryOverhead');
  expect(step([viewOfPod(pod)]).status).toMatchObject({ reason, message });
});

test("a driver that exits by itself is explained by its own last lines, without Brazier's routine records", () => {
  const { application } = admitted();
  const pod = driverDraft(application, DEFAULTS, {});
  const routine = '{"level":"info","time":"2031-01-01T00:00:00.000Z","application":"k1","msg":"The Web UI is up"}';
  const printed = routine.replace('"msg":"The Web UI is up"', '"stream":"stderr","msg":"No licence"');
  const log = `${routine}\n`.repeat(50) + `${printed}\nNo orders today\n`;
  const terminated = { exitCode: 3, message: log.slice(-2048) };
  pod.status = { containerStatuses: [{ name: 'driver', state: { terminated } }] };
  expect(viewOfPod(pod).outcome.message).toBe('The driver a-driver exited with code 3. No licence\nNo orders today');
  terminated.message = `Bad record: {"id":"7"}\n${routine}\n`;
  expect(viewOfPod(pod).outcome.message).toMatch(/code 3\. Bad record: \{"id":"7"\}$/);
});

test('a refusal shows only while a pod is missing', () => {
  const { step } = admitted();
  const createFailure = { reason: 'PodRefused', message: 'no quota', at: NOW };
  expect(step([driver()], { createFailure }).status.reason).toBe('PodRefused');
  expect(step([driver(), executor(1)], { createFailure }).status.reason).toBe('Running');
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
  expect(executorDraft(application, DEFAULTS, {}, EXECUTOR)).toMatchObject({
    metadata: { name: 'a-exec-7', labels: { team: 'x' } },
    spec: {
      ...spec,
      containers: [
        { name: 'executor', resources: { limits: { 'nvidia.com/gpu': 1, memory: '1408Mi' } } },
        spec.containers[0],
      ],
    },
  });
  const [{ command, resources }] = driverDraft(application, DEFAULTS, {}).spec.containers;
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

test('an application that cannot get its first executor queues again, but not once a task has finished', () => {
  const createFailure = { reason: 'PodRefused', message: 'exceeded quota', at: NOW };
  const later = { createFailure, now: NOW + 10_000 };
  const { step } = admitted();
  expect(step([driver()], { createFailure }).status.phase).toBe('Running');
  const { status } = step([driver()], later);
  expect(status).toMatchObject({ phase: 'Queued', reason: 'PodRefused' });
  expect(status.failures).toBeUndefined();

  const demand = { executors: 1, released: new Map(), progress: '1/2' };
  expect(admitted().step([driver()], { ...later, demand }).status.phase).toBe('Running');
});

test.each([
  ['OnFailure', { phase: 'Queued', reason: 'DriverDisrupted' }, undefined],
  ['Never', { phase: 'Failed', reason: 'DriverDeleted' }, 1],
])('with the policy %s, an evicted driver leads to %j', (type, expected, failures) => {
  const evicted = driver({ ...crashed, disruption: 'drained', gracePeriodEndsAt: NOW });
  const { status } = admitted({ restartPolicy: { type } }).step([evicted]);
  expect(status).toMatchObject(expected);
  expect(status.failures).toBe(failures);
});

test('the last three crashed executors are kept, during the attempt and after it', () => {
  const { application, step } = admitted({ executor: { maxFailures: 99 } });
  const pods = [1, 2, 3, 4].map((id) => executor(id, { ...crashed, finished: true }));
  expect(step([driver(), ...pods]).removeExecutors).toEqual([pods[0]]);
  step([driver(crashed), ...pods]);
  expect(leftoversOf(application, [...pods, executor(5)]).remove).toEqual([pods[0], executor(5)]);
});

test("a driver that fails for a lost executor waits for that pod's cause, and reports it", () => {
  const { step } = admitted();
  const message = 'Executor 1 was lost: its connection closed.';
  const failed = driver({ outcome: { reason: 'DriverFailed', message, endedAt: new Date(NOW).toISOString() } });
  expect(step([failed, executor(1)])).toMatchObject({ status: { phase: 'Starting' }, dueAt: NOW + 5000 });
  const killed = executor(1, { outcome: { reason: 'OOMKilled', message: 'Raise spec.executor.memoryOverhead.' } });
  expect(step([failed, killed]).status).toMatchObject({
    reason: 'ExecutorOutOfMemory',
    message: expect.stringMatching(/^Raise spec.executor.memoryOverhead/),
  });
});

test.each([
  ['tls', 'True', [1]],
  ['plain', 'False', [1]],
  ['anything else', undefined, []],
])('after the release check answers %j, Encrypted is %s', (message, encrypted, executors) => {
  const { application, step } = admitted({ image: 'mine:1' });
  const pod = driverDraft(application, DEFAULTS, {});
  const [{ name }] = pod.spec.initContainers;
  pod.status = {
    podIP: '10.0.0.1',
    initContainerStatuses: [{ name, state: { terminated: { exitCode: 0, message } } }],
  };
  const { status, createExecutors } = step([viewOfPod(pod)]);
  expect(status.conditions.find(({ type }) => type === 'Encrypted')?.status).toBe(encrypted);
  expect(createExecutors).toEqual(executors);
});

test("an application's own settings and template are laid over the chart's defaults", () => {
  const template = (label, env, toleration, more = {}) => ({
    metadata: { labels: label },
    spec: { tolerations: [{ key: toleration }], containers: [{ ...more, env }] },
  });
  const chart = template({ a: 'chart', b: 'chart' }, [{ name: 'A', valueFrom: {} }, { name: 'B' }], 'spot');
  const own = template({ b: 'own' }, [{ name: 'A', value: 'own' }], 'gpu', { name: 'driver' });
  const { application } = admitted({ sparkConf: { x: 'own' }, driver: { template: own } });
  const { metadata, spec } = driverDraft(
    application,
    { ...DEFAULTS, sparkConf: { x: 'chart', y: 'chart' }, driver: [chart] },
    {},
  );
  expect(metadata).toMatchObject({
    labels: { a: 'chart', b: 'own' },
    annotations: { 'karpenter.sh/do-not-disrupt': 'true' },
  });
  expect(spec.tolerations).toEqual([{ key: 'spot' }, { key: 'gpu' }]);
  expect(spec.containers).toHaveLength(1);
  const [{ env }] = spec.containers;
  expect(env.slice(0, 2)).toEqual([{ name: 'B' }, { name: 'A', value: 'own' }]);
  expect(JSON.parse(env.find(({ name }) => name === 'BRAZIER_CONF').value)).toMatchObject({ x: 'own', y: 'chart' });
});

test.each([
  ['OnFailure', 1, 'Queued'],
  ['Never', 1, 'Failed'],
  ['Never', 2, 'Queued'],
])('with the policy %s, a checkpoint that attempt %d cannot compute again leaves it %s', (type, attempt, phase) => {
  const { application, step } = admitted({ restartPolicy: { type } });
  application.status.attempts = attempt;
  const outcome = { reason: 'DriverFailed', message: 'BrazierError [CHECKPOINT_LOST]: it is gone.' };
  expect(step([driver({ attempt, outcome })]).status).toMatchObject({ phase, failures: 1 });
});
