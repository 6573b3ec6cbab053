// Forwards a local port to a pod, as `kubectl port-forward` does.
import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { pathOf, PODS } from '../../operator/kubernetes/kinds.js';
import type { Pod } from '../../operator/kubernetes/objects.js';
import { BrazierError, messageOf } from '../../runtime/shared/errors.js';
import { DEFAULT_UI_PORT, LOOPBACK } from '../../runtime/shared/settings/environment.js';
import type { Cluster } from './cluster.js';
import { mainContainer } from './pod-log.js';

// Each message starts with the number of its channel.
const DATA_CHANNEL = 0;
const ERROR_CHANNEL = 1;
/** The first message on each channel holds only the number of the port. */
const PORT_BYTES = 2;

/** Forwards each connection to the port named `ui` of the pod that `findPod` gives at that moment. */
export async function forwardUiPort(
  cluster: Cluster,
  localPort: string,
  findPod: () => Promise<Pod>,
): Promise<{ server: Server; url: string }> {
  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    findPod()
      .then((pod) => forward(cluster, pod, socket))
      .catch((error: unknown) => {
        console.error(`The Web UI cannot be reached: ${messageOf(error)}`);
        socket.destroy();
      });
  });
  try {
    await once(server.listen(Number(localPort), LOOPBACK), 'listening');
  } catch (error) {
    throw new BrazierError('INVALID_ARGUMENT', `--port ${localPort} cannot be used: ${messageOf(error)}`);
  }
  return { server, url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}` };
}

async function forward({ client }: Cluster, pod: Pod, socket: Socket): Promise<void> {
  const port = mainContainer(pod).ports?.find(({ name }) => name === 'ui')?.containerPort ?? DEFAULT_UI_PORT;
  const path = `${pathOf(PODS, pod.metadata)}/portforward`;
  const tunnel = await client.transport.webSocket(path, { ports: port }, ['v4.channel.k8s.io']);
  const openChannels = new Set<number>();
  tunnel.on('message', (message: Buffer) => {
    const [channel] = message;
    const content = message.subarray(openChannels.has(channel) ? 1 : 1 + PORT_BYTES);
    openChannels.add(channel);
    if (channel === DATA_CHANNEL) socket.write(content);
    if (channel === ERROR_CHANNEL && content.length > 0) {
      console.error(`${pod.metadata.name} serves no Web UI on port ${port}: ${content}`);
    }
  });
  tunnel.on('close', () => socket.end());
  socket.on('data', (bytes) => tunnel.send(Buffer.concat([Buffer.of(DATA_CHANNEL), bytes])));
  socket.on('close', () => tunnel.close());
  if (socket.destroyed) tunnel.close();
  tunnel.resume();
}
