// This file only binds the Web UI's port. The code that answers requests is loaded with the first request.
import type { RequestListener, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BrazierError, hasCode, messageOf } from '../../shared/errors.js';
import { LOOPBACK } from '../../shared/settings/environment.js';

const PORTS_TRIED = 100;
const LAST_PORT = 65535;
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

interface UiServerOptions {
  port: number;
  /** In a pod, this is the pod's address. The server then listens on every address, and answers to any host name. */
  podHost?: string;
  /** The server also answers under this path, such as `/applications/default/etl`. */
  pathPrefix?: string;
  keepsProcessAlive: boolean;
  load(): Promise<RequestListener>;
}

export interface UiServer {
  url: string;
  /** Frees the port. Requests that are under way go on. */
  close(): void;
  disconnect(): void;
}

export async function startUiServer(options: UiServerOptions): Promise<UiServer> {
  const { port, podHost, pathPrefix, keepsProcessAlive, load } = options;
  let loading: Promise<RequestListener> | undefined;
  const server = process.getBuiltinModule('node:http').createServer((request, response) => {
    const refuse = (status: number, reason: string) =>
      void response.writeHead(status, { 'content-type': 'text/plain', allow: 'GET, HEAD' }).end(`${reason}\n`);
    // A page elsewhere could otherwise read the UI, by pointing a name of its own at this machine.
    if (!podHost && !LOOPBACK_HOST.test(request.headers.host ?? '')) {
      return refuse(403, 'Outside a pod, the Web UI answers only to localhost and 127.0.0.1.');
    }
    if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(405, 'The Web UI is read-only.');
    if (pathPrefix) {
      // The pages' links are relative, so the root needs its closing slash.
      if (request.url === pathPrefix) {
        response.writeHead(302, { location: `${pathPrefix}/` }).end();
        return;
      }
      if (request.url?.startsWith(`${pathPrefix}/`)) request.url = request.url.slice(pathPrefix.length);
    }
    loading ??= load();
    loading.then(
      (listener) => listener(request, response),
      (error: unknown) => refuse(500, `The Web UI could not be loaded: ${messageOf(error)}`),
    );
  });
  if (!keepsProcessAlive) server.unref().on('connection', (socket) => socket.unref());
  await listenFrom(server, port, podHost ? undefined : LOOPBACK);
  const host = podHost?.includes(':') ? `[${podHost}]` : (podHost ?? LOOPBACK);
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close(),
    disconnect: () => server.closeAllConnections(),
  };
}

async function listenFrom(server: Server, first: number, host: string | undefined): Promise<void> {
  const { once } = process.getBuiltinModule('node:events');
  const last = Math.min(first + PORTS_TRIED - 1, LAST_PORT);
  for (let port = first; port <= last; port++) {
    try {
      await once(server.listen({ port, host, exclusive: true }), 'listening');
      return;
    } catch (error) {
      if (!hasCode(error, 'EADDRINUSE')) throw new BrazierError('PORT_UNAVAILABLE', messageOf(error), { cause: error });
    }
  }
  throw new BrazierError('PORT_UNAVAILABLE', `The ports from ${first} to ${last} are all taken.`);
}
