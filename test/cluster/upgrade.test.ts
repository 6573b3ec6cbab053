// Installs the last release's chart and image, and upgrades to this checkout's under a running application.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { applyCrds, inCluster, installChart, installLastRelease } from '../../scripts/cluster/cluster.mjs';
import { output } from '../../scripts/cluster/commands.mjs';
import { LAST_RELEASE_IMAGE, RELEASE, SYSTEM_NAMESPACE } from '../../scripts/cluster/state.mjs';
import * as cluster from './support.js';

const { apply, application, COUNT, kubectl, list, logShows, namesOf, proceed, reach, until, WAIT } = cluster;
const SYSTEM = ['-n', SYSTEM_NAMESPACE];
const encrypted = (status, reason) => ({
  conditions: expect.arrayContaining([expect.objectContaining({ type: 'Encrypted', status, reason })]),
});
const redisPods = () => list('pods', ...SYSTEM, '-l', 'app.kubernetes.io/component=redis');

beforeAll(async () => {
  await output(...inCluster('helm', 'uninstall', ...SYSTEM, RELEASE, '--wait'));
  await kubectl('delete', 'secret', ...SYSTEM, `${RELEASE}-redis`, `${RELEASE}-redis-tls`);
  await installLastRelease();
});

afterAll(async () => {
  await applyCrds();
  await installChart();
  await cluster.newOperatorLeads();
});

test('an upgrade keeps a running application and its checkpoint, and still runs the old image', async () => {
  const body = `
    const computed = sc.longAccumulator();
    const squares = sc.range(0, 10, 1, 2).map((n) => (computed.add(1), n * n)).checkpoint({ name: 'squares' });
    await squares.count();
    ${WAIT}
    console.log('sum', await squares.repartition(2).sum(), 'computed', computed.value);`;
  await apply(application('survivor', body));
  await logShows('survivor-driver', 'waiting');
  const [oldRedis] = await until(async () => {
    const pods = await redisPods();
    expect(pods).toHaveLength(1);
    return pods;
  });
  const password = await cluster.redisPassword();

  await applyCrds();
  await installChart();
  await cluster.newOperatorLeads();
  expect(await cluster.redisPassword()).toBe(password);
  await apply(application('old-image', COUNT, { image: LAST_RELEASE_IMAGE }), application('new-image', COUNT));
  await reach('old-image', { phase: 'Succeeded', ...encrypted('False', 'PlainLinks') });
  await reach('new-image', { phase: 'Succeeded', ...encrypted('True', 'Encrypted') });

  // A second upgrade must keep the old Redis too, and the new operator must replace an executor of the old release.
  await installChart('encryption.allowOldImages=false');
  await cluster.newOperatorLeads();
  await apply(application('forbidden', COUNT, { image: LAST_RELEASE_IMAGE }));
  await kubectl('delete', 'pod', 'survivor-exec-1', '--grace-period=1');
  await reach('forbidden', { phase: 'Failed', reason: 'EncryptionRequired' });
  expect(namesOf(await redisPods())).toContain(oldRedis.metadata.name);

  await proceed('survivor-driver');
  await reach('survivor', { phase: 'Succeeded', attempts: 1, lastExecutorId: 2 });
  await logShows('survivor-driver', 'sum 285 computed 10');
  await until(async () => expect(namesOf(await list('deployments', ...SYSTEM))).not.toContain(`${RELEASE}-redis`));
});
