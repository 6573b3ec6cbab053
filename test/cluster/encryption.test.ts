import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { program } from '../../scripts/programs.mjs';
import { folderOf, linesOf, start } from '../support/command.js';
import * as cluster from './support.js';

const { apply, application, list, reach, until } = cluster;

// Only the bare cluster's pod network is one that this machine's tcpdump can enter.
test.runIf(provider().POD_RANGE)('a capture of the pod network shows no record, code or password', async () => {
  const capture = join(folderOf(), 'pods.pcap');
  const tcpdump = program('tcpdump');
  const options = [
    '-i',
    'any',
    '-Z',
    'root',
    '-B',
    '65536',
    '-U',
    '-w',
    capture,
    `tcp and net ${provider().POD_RANGE}`,
  ];
  const capturing = start(...inCluster(tcpdump, ...options));
  await until(() => expect(capturing.output.stderr).toContain('listening'));
  // The operator then logs in to Redis again, within the capture.
  await cluster.redisCli('client', 'kill', 'type', 'normal');

  const body = `
    const records = sc.range(0, 2000, 1, 8).map((n) => [n % 7, ['RECORD', 'MARKER', n].join('-'), 'PROGRAM-MARKER'.length]).cache();
    while ((await (await fetch(sc.uiWebUrl + '/api/v1/applications/' + sc.applicationId + '/executors')).json()).filter(({ id }) => id !== 'driver').length < 2);
    await records.count();
    // One task reads the cached blocks of both executors.
    await records.coalesce(1).collect();
    await records.map(([key, text]) => [key, text]).groupByKey().checkpoint().collect();
    const url = sc.uiWebUrl + '/PLAIN-TEXT-CONTROL';
    await sc.range(0, 1).mapAsync(async () => (await fetch(url)).status).collect();`;
  await apply(application('captured', body, { executor: { instances: 2 } }));
  const { conditions } = await reach('captured', { phase: 'Succeeded' });
  expect(conditions).toContainEqual(expect.objectContaining({ type: 'Encrypted', status: 'True' }));
  // The kernel hands packets over in batches, and tcpdump ends without those of the last.
  await until(() => expect(readFileSync(capture).includes('PLAIN-TEXT-CONTROL')).toBe(true));
  capturing.child.kill('SIGTERM');
  expect((await capturing.ended).stderr).toMatch(/^0 packets dropped by kernel/m);

  for (const port of [6380, 7078]) {
    const packets = await linesOf(start(tcpdump, ['-Z', 'root', '-n', '-r', capture, `port ${port}`]).ended);
    expect(packets.length, `packets on port ${port}`).toBeGreaterThan(50);
  }
  const [{ data }] = await list('secrets', '-l', 'brazier.dev/application=captured');
  const passwords = [await cluster.redisPassword(), atob(data.secret), new URL(atob(data.redisUrl)).password];
  const bytes = readFileSync(capture);
  const texts = ['PLAIN-TEXT-CONTROL', 'RECORD-MARKER', 'PROGRAM-MARKER', 'x-brazier-proof', ...passwords];
  expect(texts.filter((text) => bytes.includes(text))).toEqual(['PLAIN-TEXT-CONTROL']);
});
