import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { linesOf, start } from '../support/command.js';
import { PASSWORD } from '../support/postgres.js';
import { application, apply, kubectl, object, reach, until } from './support.js';

test("the PostgreSQL example runs in pods with nothing installed, and only the driver has the server's URL", async () => {
  // The server runs where the pods can reach it.
  const host = await provider().hostAddress();
  const server = start(...inCluster(process.execPath, '--import', 'tsx', 'test/cluster/postgres-server.ts', host));
  const { url } = await until(() => JSON.parse(server.output.stdout));
  const env = [{ name: 'DATABASE_URL', valueFrom: { secretKeyRef: { name: 'postgres', key: 'url' } } }];
  await apply(
    object('v1', 'Secret', 'postgres', { stringData: { url } }),
    application('postgres', undefined, { source: readFileSync('examples/postgres.ts', 'utf8'), driver: { env } }),
  );
  const status = await reach('postgres', { phase: 'Succeeded' });
  expect(await kubectl('logs', status.driverPod)).not.toContain(PASSWORD);

  server.child.kill('SIGTERM');
  expect(JSON.parse((await linesOf(server.ended))[1])).toEqual([
    { customer: '0', cents: '1500' },
    { customer: '1', cents: '1500' },
  ]);
});
