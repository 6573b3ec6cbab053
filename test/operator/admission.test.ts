import fc from 'fast-check';
import { expect, test } from 'vitest';
import { amountsOfPod, parseQuantity } from '../../dist/operator/capacity/amounts.js';
import { mayRunOn } from '../../dist/operator/capacity/placement.js';
import { planAdmission } from '../../dist/operator/capacity/plan.js';
import { viewOfUnrelatedPod } from '../../dist/operator/cache/caches.js';

const sized = (memory, more = {}) => ({ amounts: { 'requests.memory': memory, pods: 1 }, ...more });
const node = (name, memory, more = {}) => ({
  name,
  usable: true,
  labels: {},
  taints: [],
  allocatable: { 'requests.memory': memory, pods: 99 },
  ...more,
});

function request(id, more = {}) {
  const pods = { driver: sized(1), executor: sized(1), placed: { drivers: 0, executors: 0 } };
  return { id, namespace: 'a', priority: 0, createdAt: id, minimum: 1, wanted: more.minimum ?? 1, ...pods, ...more };
}

function plan(requests, cluster) {
  const results = planAdmission(requests, { quotas: [], unrelated: [], own: [], ...cluster });
  return requests.map(({ id }) => results.get(id).executors ?? results.get(id).reason);
}

test('priority comes before age, and a node that joins lets the next in', () => {
  const requests = [request('1'), request('2'), request('3', { priority: 1 })];
  expect(plan(requests, { nodes: [node('n', 4)] })).toEqual([1, 'WaitingForNodes', 1]);
  expect(plan(requests, { nodes: [node('n', 4), node('m', 2)] })).toEqual([1, 1, 1]);
});

test('a large one is not starved by small ones, and one that fits nowhere blocks nobody', () => {
  const running = request('0', { granted: 1 });
  const nodes = [node('n', 5)];
  expect(plan([running, request('1', { minimum: 4 }), request('2')], { nodes })).toEqual([
    1,
    'WaitingForNodes',
    'WaitingForNodes',
  ]);
  expect(plan([running, request('1', { minimum: 5 }), request('2')], { nodes })).toEqual([1, 'FitsNoNode', 1]);
  expect(plan([request('1', { minimum: 4 }), request('2')], { nodes, unrelated: [sized(1, { node: 'n' })] })).toEqual([
    'FitsNoNode',
    1,
  ]);
});

test('one that waits for a pool of nodes closes only that pool', () => {
  const onGpu = {
    executor: sized(2, { nodeSelector: { gpu: 'yes' } }),
    driver: sized(1, { nodeSelector: { gpu: 'yes' } }),
  };
  const nodes = [node('g', 3, { labels: { gpu: 'yes' } }), node('n', 2)];
  expect(plan([request('1', onGpu), request('2', onGpu), request('3')], { nodes })).toEqual([1, 'WaitingForNodes', 1]);
});

test('a pod that can go anywhere leaves the one node of another free', () => {
  const pods = { driver: sized(1, { nodeSelector: { stable: 'yes' } }), executor: sized(4) };
  expect(plan([request('1', pods)], { nodes: [node('a', 4, { labels: { stable: 'yes' } }), node('b', 4)] })).toEqual([
    1,
  ]);
});

test('growth never takes room that is reserved or waited for', () => {
  const growing = request('0', { granted: 1, wanted: 9 });
  const nodes = [node('n', 6)];
  expect(plan([growing, request('1', { granted: 1, wanted: 0 })], { nodes })).toEqual([3, 1]);
  expect(plan([growing, request('1', { minimum: 4 })], { nodes })).toEqual([1, 'WaitingForNodes']);
});

test('a quota holds back its own namespace alone, with or without the node check', () => {
  const quotas = [{ namespace: 'a', name: 'q', hard: { pods: 4 }, used: { pods: 1 } }];
  const requests = [request('1'), request('2'), request('3', { minimum: 3 }), request('4', { namespace: 'b' })];
  for (const nodes of [undefined, [node('n', 99)]])
    expect(plan(requests, { nodes, quotas })).toEqual([1, 'WaitingForQuota', 'ExceedsQuota', 1]);
});

test('what is promised never passes what the node has', () => {
  const sizes = fc.record({ minimum: fc.integer({ min: 1, max: 4 }), wanted: fc.nat(9), priority: fc.nat(2) });
  const property = fc.property(fc.array(sizes), fc.nat(20), (all, memory) => {
    const granted = plan(
      all.map((more, i) => request(String(i), more)),
      { nodes: [node('n', memory)] },
    );
    expect(granted.filter(Number.isInteger).reduce((sum, executors) => sum + 1 + executors, 0)).toBeLessThanOrEqual(
      memory,
    );
  });
  fc.assert(property, { seed: 594 });
});

test('taints, affinity and cordons decide where a pod may go', () => {
  const tainted = node('n', 1, { taints: [{ key: 'spot', effect: 'NoSchedule' }], labels: { zone: 'x' } });
  const tolerations = [{ key: 'spot', operator: 'Exists' }];
  const inZone = (zone) => {
    const nodeSelectorTerms = [{ matchExpressions: [{ key: 'zone', operator: 'In', values: [zone] }] }];
    return {
      tolerations,
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    };
  };
  expect([{}, { tolerations }, inZone('x'), inZone('y')].map((pod) => mayRunOn(pod, tainted))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect(mayRunOn({}, node('n', 1, { usable: false }))).toBe(false);
});

test('pods are counted as the scheduler counts them', () => {
  expect(['100m', '1.5', '2Ki', '1M', '1e3'].map(parseQuantity)).toEqual([0.1, 1.5, 2048, 1e6, 1000]);
  const cpu = (amount, more) => ({ resources: { requests: { cpu: amount } }, ...more });
  const initContainers = [cpu('200m', { restartPolicy: 'Always' }), cpu('250m')];
  expect(amountsOfPod({ containers: [cpu('100m')], initContainers })).toEqual({ 'requests.cpu': 300, pods: 1 });
});

test('kuberay#4625: of an unrelated pod, only its node and its amounts are kept', () => {
  const spec = {
    nodeName: 'n',
    containers: [{ env: [{ name: 'A', value: 'b' }], resources: { requests: { cpu: 1 } } }],
  };
  expect(viewOfUnrelatedPod({ metadata: { name: 'p' }, spec })).toEqual({
    node: 'n',
    amounts: { 'requests.cpu': 1000, pods: 1 },
  });
});

test('a quota with scopes counts, and holds back, only the pods that they select', () => {
  const scopes = [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }];
  const quotas = [{ namespace: 'a', name: 'q', hard: { pods: 2 }, used: {}, scopes }];
  const high = sized(1, { traits: { priorityClass: 'high' } });
  const selected = { driver: high, executor: high };
  expect(plan([request('1', selected), request('2', selected), request('3')], { quotas })).toEqual([
    1,
    'WaitingForQuota',
    1,
  ]);
});
