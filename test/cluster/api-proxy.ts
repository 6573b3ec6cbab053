// Usage: FOLDER. This forwards a port of loopback to the test cluster's API server, and writes a kubeconfig for it into
// the folder. On SIGUSR2 it cuts every connection, and then the next two.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { parse } from 'yaml';
import { KUBECONFIG } from '../../scripts/cluster/state.mjs';

const kubeconfig = parse(readFileSync(KUBECONFIG, 'utf8'));
const [{ cluster }] = kubeconfig.clusters;
const { hostname, port } = new URL(cluster.server);
const clients = [];
let refusalsLeft = 0;

const server = createServer((client) => {
  if (refusalsLeft > 0) {
    refusalsLeft--;
    client.destroy();
    return;
  }
  clients.push(client);
  pipeline(client, connect(Number(port), hostname), client, () => {});
});
process.on('SIGUSR2', () => {
  refusalsLeft = 2;
  for (const client of clients.splice(0)) client.destroy();
});
await once(server.listen(0, '127.0.0.1'), 'listening');
cluster.server = `https://127.0.0.1:${server.address().port}`;
cluster['tls-server-name'] = 'kubernetes.default.svc';
writeFileSync(join(process.argv[2], 'kubeconfig'), JSON.stringify(kubeconfig));
console.log('listening');
