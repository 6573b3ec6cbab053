import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { Writable } from 'node:stream';
import { PortForward } from '@kubernetes/client-node/dist/portforward.js';
import type { Pod } from '../../operator/kubernetes/objects.js';
import { isFinished, type Application } from '../../operator/resources/application.js';
import { BrazierError, messageOf } from '../../runtime/errors.js';
import { DEFAULT_UI_PORT, LOOPBACK } from '../../runtime/settings/environment.js';
import { changesOf } from './changes.js';
import { getApplication, withCluster, type Cluster, type ClusterOptions } from './cluster.js';
import { notRunning } from './logs.js';
import { findPod, mainContainer, mainState } from './pod-log.js';

export interface UiOptions extends ClusterOptions {
  port?: string;
}

/** Serves until the application ends, and moves on to the driver of each new attempt. */
export function ui(name: string, { port = '0', ...options }: UiOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    let application = await getApplication(cluster, name);
    await runningDriver(cluster, application);
    const server = createServer((socket) => {
      forward(cluster, application, socket).catch((error: { message?: string }) => {
        console.error(`The driver cannot be reached: ${error.message}`);
        socket.destroy();
      });
    });
    try {
      await once(server.listen(Number(port), LOOPBACK), 'listening');
    } catch (error) {
      throw new BrazierError('INVALID_ARGUMENT', `--port ${port} cannot be used: ${messageOf(error)}`);
    }
    const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
    console.log(`The Web UI of ${name} is at ${url} until it ends, or until Ctrl-C.`);
    for await (application of changesOf(cluster, application)) if (isFinished(application.status)) break;
    console.log(`${name} has ended.`);
    server.close();
  });
}

async function runningDriver(cluster: Cluster, application: Application): Promise<Pod> {
  const name = application.status?.driverPod;
  const pod = name === undefined ? undefined : await findPod(cluster, application, name);
  if (pod && mainState(pod)?.running) return pod;
  throw notRunning(application, 'driver');
}

async function forward(cluster: Cluster, application: Application, socket: Socket): Promise<void> {
  socket.on('error', () => socket.destroy());
  const pod = await runningDriver(cluster, application);
  const port = mainContainer(pod).ports?.find(({ name }) => name === 'ui')?.containerPort ?? DEFAULT_UI_PORT;
  const complaints = new Writable({
    write(text: Buffer, _encoding, done) {
      if (text.length > 0) console.error(`The driver serves no Web UI on port ${port}: ${text}`);
      done();
    },
  });
  const forwarder = new PortForward(cluster.client.config);
  const tunnel = await forwarder.portForward(cluster.namespace, pod.metadata.name, [port], socket, complaints, socket);
  if (typeof tunnel === 'function') return;
  tunnel.on('close', () => socket.end());
  if (socket.destroyed) tunnel.close();
  else socket.on('close', () => tunnel.close());
}
