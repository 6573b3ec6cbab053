import { once } from 'node:events';
import { createServer } from 'node:http';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { onTestFinished } from 'vitest';
import { KubernetesClient } from '../../dist/operator/kubernetes/client.js';

/** A client of a server that answers as it is told to, for faults that a real API server cannot be made to show. */
export async function clientOf(answer) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { name: 'test', server: `http://127.0.0.1:${server.address().port}`, skipTLSVerify: true },
    { name: 'test' },
  );
  return new KubernetesClient(config);
}
