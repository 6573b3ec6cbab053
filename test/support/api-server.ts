import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { KubernetesClient } from '../../dist/operator/kubernetes/client.js';

/** A client of a server that answers as it is told to, for faults that a real API server cannot be made to show. */
export async function clientOf(answer, user = {}) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const cluster = { server: `http://127.0.0.1:${server.address().port}` };
  return new KubernetesClient({ cluster, user, namespace: 'default' });
}
