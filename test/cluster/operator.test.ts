import { expect, test } from 'vitest';
import { inCluster } from '../../scripts/cluster/cluster.mjs';
import { RELEASE, SYSTEM_NAMESPACE } from '../../scripts/cluster/state.mjs';
import { ROOT, start } from '../support/command.js';
import { seededRandom } from '../support/random.js';
import * as cluster from './support.js';

const { apply, application, COUNT, kubectl, list, namesOf, reach, until, WAIT } = cluster;

/** Records each change of the applications' pods from now on. */
function watchPods() {
  const ended = 'status.containerStatuses[*].state.terminated.exitCode';
  const columns = ['metadata.uid', 'metadata.name', 'status.phase', 'metadata.deletionTimestamp', ended];
  const format = `jsonpath={.type} ${columns.map((path) => `{.object.${path}}`).join(' ')}{"\\n"}`;
  const { output } = start(...inCluster('kubectl', 'get', 'pods', '--watch', '--output-watch-events', '-o', format));
  return () =>
    output.stdout
      .trim()
      .split('\n')
      .map((line) => {
        const [type, uid, name, phase, deleting, exitCode] = line.split(' ');
        return {
          uid,
          name,
          owner: name.replace(/-(driver|exec).*/, ''),
          // A pod's phase stays Running for a while after its program has ended.
          live: type !== 'DELETED' && !deleting && !exitCode && /Pending|Running/.test(phase),
        };
      });
}

/** Returns the most pods that were ever live at once, among those that `groupOf` gives the same name. */
function peakOf(changes, groupOf) {
  const live = new Map();
  let peak = 0;
  for (const change of changes.filter(groupOf)) {
    if (change.live) live.set(change.uid, groupOf(change));
    else live.delete(change.uid);
    peak = Math.max(peak, [...live.values()].filter((group) => group === groupOf(change)).length);
  }
  return peak;
}

/** Gives the node a resource of which each pod takes one, and gives the pods' settings. */
async function withRoomFor(pods) {
  await cluster.giveNode('example.com/seat', pods);
  const template = { spec: { containers: [{ resources: { limits: { 'example.com/seat': 1 } } }] } };
  return { driver: { template }, executor: { template } };
}

test(
  'kubeflow#594: with room for two, ten applications behind a blocker start in order of priority',
  { tags: 'long' },
  async () => {
    const seated = await withRoomFor(4);
    const sized = (instances) => ({ ...seated, executor: { ...seated.executor, instances } });
    await apply(application('blocker', WAIT, sized(3)), application('giant', COUNT, { ...sized(4), priority: 99 }));
    await reach('blocker', { executors: 3 });
    const priorities = [3, 9, 0, 7, 1, 8, 2, 6, 4, 5];
    await apply(...priorities.map((priority) => application(`p${priority}`, COUNT, { ...seated, priority })));
    for (const priority of priorities) await reach(`p${priority}`, { phase: 'Queued', reason: 'WaitingForNodes' });

    const changes = watchPods();
    await cluster.proceed('blocker-driver');
    const startTimes = [];
    for (let priority = 9; priority >= 0; priority--) {
      startTimes.push(Date.parse((await reach(`p${priority}`, { phase: 'Succeeded' })).startedAt));
    }
    // Two may be admitted by one decision, and their statuses are written side by side.
    expect(startTimes.slice(2).every((time, i) => time > startTimes[i])).toBe(true);
    expect(peakOf(changes(), ({ name }) => name.endsWith('-driver') && 'drivers')).toBe(2);
    const unplaced = namesOf(await list('events', '--field-selector=reason=FailedScheduling'));
    expect(unplaced.filter((name) => /^p\d-/.test(name))).toEqual([]);
    await reach('giant', { phase: 'Queued', reason: 'FitsNoNode' });
  },
);

test(
  'kubeflow#2788: killing the leader during twenty applications duplicates and leaks nothing',
  { tags: 'long' },
  async () => {
    await apply({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'pods' }, spec: { hard: { pods: 6 } } });
    await until(async () => expect((await cluster.get('quota', 'pods')).status.used).toBeDefined());
    const changes = watchPods();
    const names = Array.from({ length: 20 }, (_, i) => `many-${i}`);
    await apply(...names.map((name) => application(name, COUNT)));

    const random = seededRandom(2788);
    const drivers = () => changes().filter(({ name }) => /^many.*-driver/.test(name));
    for (let kill = 0; kill < 2; kill++) {
      const moment = 1 + kill * 9 + random(6);
      await until(() => expect(new Set(drivers().map(({ uid }) => uid)).size).toBeGreaterThanOrEqual(moment));
      await until(async () => cluster.signalOperator(await cluster.leader(), 'SIGKILL'));
    }
    await kubectl('rollout', 'restart', '-n', SYSTEM_NAMESPACE, `deploy/${RELEASE}-operator`);

    for (const name of names) await reach(name, { phase: 'Succeeded', attempts: 1 });
    expect(new Set(drivers().map(({ uid }) => uid)).size).toBe(20);
    expect(peakOf(changes(), ({ name, owner }) => /^many.*-exec-/.test(name) && owner)).toBe(1);
    await until(async () =>
      expect(namesOf(await list('pods')).sort()).toEqual(names.map((name) => `${name}-driver`).sort()),
    );
    await cluster.redisIsClean();
    await kubectl('delete', 'bapp', ...names);
    await until(async () => expect(await list('pods,secrets', '-l', 'brazier.dev/application')).toEqual([]));
  },
);

test('kubeflow#2755: a success is recorded even if its pod is deleted while no operator runs', async () => {
  const scale = (replicas) =>
    kubectl('scale', '-n', SYSTEM_NAMESPACE, `deploy/${RELEASE}-operator`, `--replicas=${replicas}`);
  await apply(application('short', COUNT + WAIT));
  await cluster.logShows('short-driver', 'waiting');
  try {
    await scale(0);
    await until(async () => expect(await list('pods', ...cluster.OPERATOR)).toEqual([]));
    await cluster.proceed('short-driver');
    await kubectl('wait', '--for=jsonpath={.status.phase}=Succeeded', 'pod/short-driver', '--timeout=120s');
    // Times have whole seconds, and an exit in the second of a deletion counts as interrupted.
    const [{ state }] = (await cluster.get('pod', 'short-driver')).status.containerStatuses;
    await until(() => expect(Date.now()).toBeGreaterThan(Date.parse(state.terminated.finishedAt) + 1000));
    await kubectl('delete', 'pod', 'short-driver', '--wait=false');
  } finally {
    await scale(1);
  }
  await reach('short', { phase: 'Succeeded' });
  await until(async () => expect(await cluster.podsOf('short')).toEqual([]));
});

test('kubeflow#2151: plain kubectl apply takes the CRDs', async () => {
  expect(await kubectl('apply', '-f', `${ROOT}/crds`)).toMatch(
    /^(customresourcedefinition.* (configured|unchanged)\n){2}$/,
  );
});
