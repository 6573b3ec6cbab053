import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { program } from '../../scripts/programs.mjs';
import { ROOT } from '../support/command.js';

function renderText(...values) {
  const sets = values.flatMap((value) => (value.startsWith('--') ? value : ['--set', value]));
  const args = ['template', 'b', 'helm/brazier', '--kube-version=1.34.0', ...sets];
  return execFileSync(program('helm'), args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' });
}

function render(...values) {
  return parseAllDocuments(renderText(...values))
    .map((document) => document.toJS())
    .filter(Boolean);
}

const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);

test('with namespaces and no node check, nothing is granted across the cluster', () => {
  const objects = render('namespaces={x,y}', 'admission.checkNodes=false');
  expect(ofKind(objects, 'ClusterRole')).toEqual([]);
  const namespaces = ofKind(objects, 'RoleBinding').map(({ metadata }) => metadata.namespace);
  expect(new Set(namespaces)).toEqual(new Set(['default', 'x', 'y']));
});

test("the operator can read no application's Secret", () => {
  const rules = ofKind(render(), 'ClusterRole').flatMap((role) => role.rules);
  expect(rules.filter(({ resources }) => resources.includes('secrets')).flatMap(({ verbs }) => verbs)).toEqual([
    'create',
  ]);
});

test('Redis never evicts, stays below its limit, and is left out for an external one', () => {
  const [{ args }] = ofKind(render('redis.memory=1Gi'), 'Deployment').at(-1).spec.template.spec.containers;
  expect(args.join(' ')).toContain('--maxmemory 768mb --maxmemory-policy noeviction');
  expect(ofKind(render('redis.external.existingSecret=mine'), 'Deployment')).toHaveLength(1);
});

test('monitoring is optional, and a mistyped value is refused', () => {
  const objects = render('monitoring.podMonitor.enabled=true', 'monitoring.dashboard.enabled=true');
  expect(ofKind(objects, 'PodMonitor')).toHaveLength(2);
  expect(JSON.parse(ofKind(objects, 'ConfigMap')[0].data['brazier.json']).title).toBe('Brazier');
  expect(() => render('operator.replica=2')).toThrow(/replica/);
});

test('rendering twice gives the same bytes, and no Secret', () => {
  expect(renderText()).toBe(renderText());
  expect(ofKind(render(), 'Secret')).toEqual([]);
});

test('every pod takes its labels, priority, variables, security context and the digest', () => {
  const digest = `sha256:${'a'.repeat(64)}`;
  const own = ['operator', 'redis', 'history'].flatMap((component) =>
    [
      'podLabels.own=label',
      'priorityClassName=high',
      'env[0].name=MINE',
      'podSecurityContext.runAsUser=7',
      'securityContext.readOnlyRootFilesystem=false',
    ].map((value) => `${component}.${value}`),
  );
  const objects = render(
    ...own,
    'history.enabled=true',
    'history.url=s3://logs',
    'commonLabels.team=data',
    `image.digest=${digest}`,
  );
  expect(objects.filter(({ metadata }) => metadata.labels?.team !== 'data')).toEqual([]);
  const pods = ofKind(objects, 'Deployment').map(({ spec }) => spec.template);
  expect(pods.map(({ spec }) => spec.containers[0].image)).toEqual([
    `brazier@${digest}`,
    `brazier@${digest}`,
    expect.stringContaining('redis'),
  ]);
  const container = {
    env: expect.arrayContaining([{ name: 'MINE' }]),
    securityContext: { readOnlyRootFilesystem: false, allowPrivilegeEscalation: false },
  };
  for (const pod of pods) {
    expect(pod).toMatchObject({
      metadata: { labels: { own: 'label', team: 'data' } },
      spec: {
        priorityClassName: 'high',
        securityContext: { runAsUser: 7, runAsNonRoot: true },
        containers: [container],
      },
    });
  }
});

test('on OpenShift no pod has a fixed user or group', () => {
  expect(renderText()).toMatch(/runAsUser/);
  expect(renderText('--api-versions=security.openshift.io/v1')).not.toMatch(/runAsUser|fsGroup/);
});

test('a value of the last release is still taken, and values that contradict each other are refused', () => {
  expect(renderText('networkPolicy.applicationNamespaces={a}')).toBe(renderText());
  expect(() => render('history.enabled=true')).toThrow('exactly one of history.url and history.volume');
});
