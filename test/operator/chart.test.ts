import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { program } from '../../scripts/programs.mjs';
import { ROOT } from '../support/command.js';

function render(...values) {
  const args = [
    'template',
    'b',
    'helm/brazier',
    '--kube-version=1.34.0',
    ...values.flatMap((value) => ['--set', value]),
  ];
  const text = execFileSync(program('helm'), args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' });
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);
}

const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);

test('with namespaces and no node check, nothing is granted across the cluster', () => {
  const objects = render('namespaces={x,y}', 'admission.checkNodes=false');
  expect(ofKind(objects, 'ClusterRole')).toEqual([]);
  for (const kind of ['RoleBinding', 'NetworkPolicy']) {
    expect(
      ofKind(objects, kind)
        .map(({ metadata }) => metadata.namespace)
        .sort(),
    ).toEqual(['default', 'x', 'y']);
  }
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
