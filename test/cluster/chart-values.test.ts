// A release with the chart's optional features turned on.
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inCluster, installChart, provider } from '../../scripts/cluster/cluster.mjs';
import { output } from '../../scripts/cluster/commands.mjs';
import { start } from '../support/command.js';
import * as cluster from './support.js';

const { apply, application, get, kubectl, list, logShows, object, proceed, reach, until, WAIT } = cluster;
const folders = [];

async function sharedFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'brazier-test-'));
  folders.push(folder);
  chmodSync(folder, 0o777);
  return provider().shareWithNode(folder);
}

/** Opens `brazier ui` in Chromium. The function that it resolves to gives all that the page's header has said. */
async function watchUi(name) {
  const ui = start(...inCluster('brazier', 'ui', name));
  const [url] = await until(() => /http:\S+/.exec(ui.output.stdout) ?? expect.fail(ui.output.stderr));
  const browser = start(...inCluster(process.execPath, join(import.meta.dirname, 'watch-page.mjs'), url));
  return () => browser.output.stdout || browser.output.stderr;
}

beforeAll(async () => {
  const spec = { capacity: { storage: '8Gi' }, accessModes: ['ReadWriteOnce'], storageClassName: 'test' };
  const volume = object('v1', 'PersistentVolume', 'redis', {
    spec: { ...spec, hostPath: { path: await sharedFolder() } },
  });
  await output(...inCluster('kubectl', 'apply', '-f', '-'), { input: JSON.stringify(volume) });
  await installChart(
    ...['redis.persistence.enabled=true', 'redis.persistence.storageClassName=test'],
    ...['redis.memory=128Mi', 'redis.applicationShare=0.1'],
    ...['history.enabled=true', `history.volume.hostPath.path=${await sharedFolder()}`],
    ...['ui.ingress.enabled=true', 'ui.ingress.host=ui.example.com'],
    'applicationDefaults.sparkConf.spark\\.default\\.parallelism=5',
    'applicationDefaults.template.metadata.labels.team=data',
  );
  await cluster.newOperatorLeads();
});

afterAll(async () => {
  await installChart();
  await cluster.newOperatorLeads();
  await kubectl('delete', 'persistentvolume', 'redis');
  for (const folder of folders) rmSync(folder, { recursive: true });
});

test('an application gets the defaults, a UI under its path, a share of a persistent Redis, and a history', async () => {
  const body = `
    const computed = sc.longAccumulator();
    const large = sc.range(0, 300).map((n) => [n, process.getBuiltinModule('node:crypto').randomBytes(100_000)]).groupByKey();
    const numbers = sc.range(0, 10).map((n) => (computed.add(1), n)).checkpoint();
    console.log('keys', await large.count(), 'in', await large.getNumPartitions(), 'and', await numbers.count());
    ${WAIT}
    console.log('sum', await numbers.sum(), 'computed', computed.value);`;
  await apply(application('featured', body));
  await logShows('featured-driver', /used its share[^]*keys 300 in 5 and 10\nwaiting/);
  const [, usedBytes] = /used_memory:(\d+)/.exec(await cluster.redisCli('info', 'memory'));
  expect(Number(usedBytes), 'bytes in Redis, of 30 MB').toBeLessThan(20e6);
  const pods = await cluster.podsOf('featured');
  expect(pods.map(({ metadata }) => metadata.labels.team)).toEqual(['data', 'data']);

  const [ingress] = await list('ingresses');
  const [{ path, backend }] = ingress.spec.rules[0].http.paths;
  expect(path).toBe('/applications/default/featured');
  const { clusterIP } = (await get('service', backend.service.name)).spec;
  // The request comes from a pod, as a cluster IP address may have no route from here.
  const read = (url) => kubectl('exec', 'featured-exec-1', '--', 'node', '-e', cluster.PRINT_URL, url);
  await until(async () => expect(await read(`http://${clusterIP}${path}`)).toContain('<base href="./"'));
  expect(await read(`http://${clusterIP}${path}/jobs/0`)).toContain('<base href="../"');
  expect(await read(`http://${clusterIP}${path}/assets/icon.svg`)).toContain('<svg');

  const livePage = await watchUi('featured');
  await until(() => expect(livePage()).toContain('Live'));
  await cluster.restartRedis();
  await proceed('featured-driver');
  await until(() => expect(livePage()).toMatch(/Succeeded .*This is the final state/));
  await reach('featured', { phase: 'Succeeded' });
  await logShows('featured-driver', 'sum 45 computed 10');
  await until(async () => expect(await list('ingresses,services', '-l', 'brazier.dev/application')).toEqual([]));

  const historyPage = await watchUi('featured');
  const { applicationId } = await cluster.statusOf('featured');
  await until(() => expect(historyPage()).toMatch(new RegExp(`^Succeeded ${applicationId} .*Started .*Ended`)));
});
