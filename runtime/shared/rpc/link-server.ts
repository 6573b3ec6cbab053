import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { isIPv6, type AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { ANSWERED_HEADER, CHALLENGE_HEADER, OpenChallenges, PROOF_HEADER, prove, sameProof } from './handshake.js';
import type { Link } from './link.js';
import { MAX_MESSAGE_BYTES, socketLink, type WireFormat } from './socket-link.js';
import { encryptsLinks, tlsServerOptions } from './tls.js';

interface Route {
  format: WireFormat;
  accept(link: Link<never, unknown>): void;
}

/** Accepts WebSockets from holders of the secret. It never keeps the process alive. */
export class LinkServer {
  private readonly routes = new Map<string, Route>();
  private readonly challenges = new OpenChallenges();
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  private readonly http: Server;
  private readonly encrypted: boolean;

  constructor(
    private readonly secret: string,
    { encrypted = encryptsLinks() } = {},
  ) {
    const refuse: RequestListener = (_request, response) => response.writeHead(401).end();
    this.encrypted = encrypted;
    this.http = encrypted ? createTlsServer(tlsServerOptions(secret), refuse) : createServer(refuse);
    this.http.on('connection', (socket) => socket.unref());
    this.http.on('upgrade', (request, socket, head) => this.upgrade(request, socket, head));
    this.sockets.on('headers', (headers, { url = '', headers: given }) => {
      headers.push(`${PROOF_HEADER}: ${prove(secret, 'server', url, String(given[CHALLENGE_HEADER]))}`);
    });
  }

  route<In, Out>(path: string, format: WireFormat, accept: (link: Link<In, Out>) => void): this {
    this.routes.set(path, { format, accept });
    return this;
  }

  /** Resolves to the server's URL, without a path. */
  async listen(host: string, port = 0): Promise<string> {
    await once(this.http.listen(port, host).unref(), 'listening');
    return urlOf(host, (this.http.address() as AddressInfo).port, this.encrypted);
  }

  close(): void {
    this.http.close();
    for (const socket of this.sockets.clients) socket.close();
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    const { url = '', headers } = request;
    const route = this.routes.get(url);
    const answered = String(headers[ANSWERED_HEADER]);
    const wasIssued = this.challenges.redeem(answered);
    const proven = wasIssued && sameProof(headers[PROOF_HEADER], prove(this.secret, 'client', url, answered));
    if (route && proven) {
      this.sockets.handleUpgrade(request, socket, head, (client) => route.accept(socketLink(client, route.format)));
    } else {
      const refusal = `HTTP/1.1 401 Unauthorized\r\n${CHALLENGE_HEADER}: ${this.challenges.issue()}\r\n`;
      socket.end(`${refusal}Content-Length: 0\r\nConnection: close\r\n\r\n`, () => socket.destroy());
    }
  }
}

export function urlOf(host: string, port: number, encrypted: boolean): string {
  return `${encrypted ? 'wss' : 'ws'}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
