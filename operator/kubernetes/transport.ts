// Sends requests to the API server: credentials, time limits and retries.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { connect, type Connection } from '../kubeconfig/connection.js';
import type { Target } from '../kubeconfig/load.js';
import { errorOfResponse, hasStatus } from './errors.js';

export const REQUEST_TIMEOUT_MS = 30_000;
const MAX_THROTTLED_TRIES = 5;

export type Query = Record<string, string | number | boolean | undefined>;

interface RequestOptions {
  query?: Query;
  body?: unknown;
  signal?: AbortSignal;
}

export class Transport {
  readonly server: string;
  private connection?: Connection;
  private connecting?: Promise<Connection>;

  constructor(private readonly target: Target) {
    this.server = target.cluster.server.replace(/\/$/, '');
  }

  async json<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const response = await this.stream(method, path, options);
    return JSON.parse(await bodyOf(response)) as T;
  }

  /** Resolves to the body of a successful response, such as a pod's log. Only the wait for its headers is limited. */
  stream(method: string, path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    return this.withCredentials(async (connection) => {
      for (let tries = 1; ; tries++) {
        const response = await this.send(method, this.urlOf(path, options.query), options, connection);
        const status = response.statusCode!;
        if (status < 300) return response;
        const error = errorOfResponse(status, await bodyOf(response), `${method} ${path}`);
        if (status !== 429 || tries === MAX_THROTTLED_TRIES) throw error;
        await delay(Number(response.headers['retry-after'] ?? 1) * 1000, undefined, { signal: options.signal });
      }
    });
  }

  /** Opens a WebSocket, as for `attach` and `portforward`. It is paused, so that no early message is missed. */
  webSocket(path: string, query: Query, protocols: string[]): Promise<WebSocket> {
    return this.withCredentials((connection) => {
      const url = this.urlOf(path, query);
      const socket = new WebSocket(url, protocols, connection.options as WebSocket.ClientOptions);
      const opened = new Promise<WebSocket>((resolve, reject) => {
        socket.on('error', reject);
        socket.on('open', () => {
          socket.pause();
          resolve(socket);
        });
        socket.on('unexpected-response', (_request, response) => {
          const refuse = (body: string) => reject(errorOfResponse(response.statusCode!, body, `GET ${path}`));
          void text(response)
            .then(refuse, reject)
            .finally(() => socket.terminate());
        });
      });
      return withTimeLimit(opened, `${url.host} did not answer.`, () => socket.terminate());
    });
  }

  /** After status 401, the request is sent once more with fresh credentials. */
  private async withCredentials<T>(request: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = await this.currentConnection();
    try {
      return await request(connection);
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      connection.expiresAt = 0;
      return request(await this.currentConnection());
    }
  }

  private async currentConnection(): Promise<Connection> {
    if (this.connection && Date.now() < this.connection.expiresAt) return this.connection;
    const timeoutMessage =
      "The kubeconfig's credential plugin did not answer. If it asks you to log in, run kubectl first.";
    this.connecting ??= withTimeLimit(connect(this.target), timeoutMessage);
    try {
      this.connection = await this.connecting;
      return this.connection;
    } finally {
      this.connecting = undefined;
    }
  }

  private urlOf(path: string, query: Query = {}): URL {
    const url = new URL(this.server + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }

  private send(method: string, url: URL, { body, signal }: RequestOptions, { options }: Connection) {
    const content = Buffer.from(body === undefined ? '' : JSON.stringify(body));
    const headers = {
      ...options.headers,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': content.length,
      'user-agent': 'brazier',
    };
    const request = (url.protocol === 'http:' ? http : https).request(url, { ...options, method, headers, signal });
    const response = new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject).end(content);
    });
    return withTimeLimit(response, `${url.host} did not answer.`, () => request.destroy());
  }
}

function withTimeLimit<T>(work: Promise<T>, timeoutMessage: string, abandon?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => {
      reject(new Error(timeoutMessage));
      abandon?.();
    };
    const timer = setTimeout(giveUp, REQUEST_TIMEOUT_MS);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function bodyOf(response: IncomingMessage): Promise<string> {
  return withTimeLimit(text(response), 'The API server stopped in the middle of its answer.', () => response.destroy());
}
