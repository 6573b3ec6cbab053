// The API server as plain JSON. The library reads the kubeconfig and its credentials, but its own clients drop
// fields that they do not know, open a connection for every request and never time out.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { pathOf, type Kind } from './kinds.js';
import type { Address, Draft, Resource } from './objects.js';

const REQUEST_TIMEOUT_MS = 30_000;
const CREDENTIALS_LIFE_MS = 60_000;
const MAX_THROTTLED_TRIES = 5;
const PAGE_SIZE = 250;
const WATCH_SECONDS = 300;

export class ApiError extends Error {
  override name = 'ApiError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** With no namespace, it spans them all. */
export interface Selection {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export interface RequestOptions {
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  signal?: AbortSignal;
}

export class KubernetesClient {
  private readonly server: string;
  private credentials?: { options: Promise<https.RequestOptions>; expiresAt: number };

  constructor(readonly config: KubeConfig) {
    const cluster = config.getCurrentCluster();
    if (!cluster) throw new Error(`The kubeconfig has no cluster for the context "${config.getCurrentContext()}".`);
    this.server = cluster.server.replace(/\/$/, '');
  }

  /** Finds the cluster as kubectl does: the given file, `KUBECONFIG`, `~/.kube/config`, or the pod's account. */
  static load({ kubeconfig, context }: { kubeconfig?: string; context?: string } = {}): KubernetesClient {
    const config = new KubeConfig();
    if (kubeconfig) config.loadFromFile(kubeconfig);
    else config.loadFromDefault();
    if (context) config.setCurrentContext(context);
    return new KubernetesClient(config);
  }

  /** The namespace of the current context. */
  get namespace(): string {
    return this.config.getContextObject(this.config.getCurrentContext())?.namespace ?? 'default';
  }

  get<T extends Resource>(kind: Kind<T>, address: Address): Promise<T> {
    return this.json('GET', pathOf(kind, address));
  }

  /** Like `get`, but a missing object is no error. */
  find<T extends Resource>(kind: Kind<T>, address: Address): Promise<T | undefined> {
    return unlessMissing(this.get(kind, address));
  }

  /** `keep` sees each object as its page arrives, so that a large list is never held whole. */
  async list<T extends Resource, Kept = T>(
    kind: Kind<T>,
    { namespace, ...selectors }: Selection = {},
    keep: (object: T) => Kept = (object) => object as unknown as Kept,
  ): Promise<{ items: Kept[]; resourceVersion: string }> {
    type Page = { items: T[]; metadata: { resourceVersion: string; continue?: string } };
    const items: Kept[] = [];
    let page: Page | undefined;
    do {
      const query = { ...selectors, limit: PAGE_SIZE, continue: page?.metadata.continue };
      page = (await this.json('GET', pathOf(kind, { namespace }), { query })) as Page;
      items.push(...page.items.map(keep));
    } while (page.metadata.continue);
    return { items, resourceVersion: page.metadata.resourceVersion };
  }

  /** The changes after a list's `resourceVersion`. It ends after some minutes; status 410 means list again. */
  async *watch<T extends Resource>(
    kind: Kind<T>,
    { namespace, ...selectors }: Selection,
    resourceVersion: string,
    stop?: AbortSignal,
  ): AsyncGenerator<WatchEvent<T>> {
    const query = {
      ...selectors,
      resourceVersion,
      watch: true,
      allowWatchBookmarks: true,
      timeoutSeconds: WATCH_SECONDS,
    };
    const response = await this.stream('GET', pathOf(kind, { namespace }), { query, signal: stop });
    // A connection that died silently never delivers the server's own end.
    response.setTimeout(WATCH_SECONDS * 1000 + REQUEST_TIMEOUT_MS, () => response.destroy());
    let unfinished = '';
    for await (const chunk of response.setEncoding('utf8')) {
      const lines = (unfinished + chunk).split('\n');
      unfinished = lines.pop()!;
      for (const line of lines) {
        const event = JSON.parse(line) as WatchEvent<T> | { type: 'ERROR'; object: { code: number; message: string } };
        if (event.type === 'ERROR') throw new ApiError(event.object.code, event.object.message);
        yield event;
      }
    }
  }

  create<T extends Resource, D extends Draft>(kind: Kind<T>, draft: D, query?: RequestOptions['query']): Promise<T> {
    const { namespace } = draft.metadata;
    return this.json('POST', pathOf(kind, { namespace }), { query, body: typed(kind, draft) });
  }

  /** Fails with status 409 if the object has changed since it was read. */
  replace<T extends Resource>(kind: Kind<T>, object: T): Promise<T> {
    return this.json('PUT', pathOf(kind, object.metadata), { body: typed(kind, object) });
  }

  /** Fails with status 409 if the object has changed since it was read. */
  replaceStatus<T extends Resource>(kind: Kind<T>, object: T): Promise<T> {
    return this.json('PUT', `${pathOf(kind, object.metadata)}/status`, { body: typed(kind, object) });
  }

  /** A JSON merge patch. */
  patch<T extends Resource>(kind: Kind<T>, address: Address, patch: object): Promise<T> {
    return this.json('PATCH', pathOf(kind, address), { body: patch });
  }

  /** With a `uid`, a namesake is spared (status 409). Resolves to the server's answer, or to nothing if it was gone. */
  delete(
    kind: Kind<Resource>,
    address: Address & { uid?: string },
    options: { gracePeriodSeconds?: number; propagationPolicy?: 'Foreground' | 'Background' } = {},
  ): Promise<unknown> {
    const body = { ...options, preconditions: { uid: address.uid } };
    return unlessMissing(this.json('DELETE', pathOf(kind, address), { body }));
  }

  /** The body of a successful response, such as a pod's log. Only the wait for its headers is limited. */
  async stream(method: string, path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    for (let tries = 1; ; tries++) {
      const response = await this.send(method, path, options);
      const status = response.statusCode!;
      if (status < 300) return response;
      const error = new ApiError(
        status,
        explanationIn(await bodyOf(response)) ?? `${method} ${path}: status ${status}`,
      );
      if (status === 401) this.credentials = undefined;
      if (status !== 429 || tries === MAX_THROTTLED_TRIES) throw error;
      await delay(Number(response.headers['retry-after'] ?? 1) * 1000, undefined, { signal: options.signal });
    }
  }

  private async json<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const response = await this.stream(method, path, { ...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    return JSON.parse(await bodyOf(response)) as T;
  }

  private async send(method: string, path: string, { query = {}, body, signal }: RequestOptions) {
    const url = new URL(this.server + path);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const options = await this.connectionOptions();
    const contentType = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const content = Buffer.from(body === undefined ? '' : JSON.stringify(body));
    const headers = {
      ...options.headers,
      'content-type': contentType,
      'content-length': content.length,
      'user-agent': 'brazier',
    };
    const request = (url.protocol === 'http:' ? http : https).request(url, { ...options, method, headers, signal });
    const response = new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject).end(content);
    });
    return inTime(response, `${url.host} did not answer.`, () => request.destroy());
  }

  /** Tokens rotate, so they are read again now and then. Until then all requests share one agent. */
  private connectionOptions(): Promise<https.RequestOptions> {
    if (this.credentials && Date.now() < this.credentials.expiresAt) return this.credentials.options;
    const options: https.RequestOptions = {};
    const complaint = "The kubeconfig's credential plugin did not answer. If it asks you to log in, run kubectl first.";
    const ready = inTime(this.config.applyToHTTPSOptions(options), complaint).then(() => {
      Object.assign(options.agent!, { keepAlive: true });
      return options;
    });
    ready.catch(() => (this.credentials = undefined));
    this.credentials = { options: ready, expiresAt: Date.now() + CREDENTIALS_LIFE_MS };
    return ready;
  }
}

export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

function inTime<T>(work: Promise<T>, complaint: string, abandon?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => {
      reject(new Error(complaint));
      abandon?.();
    };
    const timer = setTimeout(giveUp, REQUEST_TIMEOUT_MS);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function bodyOf(response: IncomingMessage): Promise<string> {
  return inTime(text(response), 'The API server stopped in the middle of its answer.', () => response.destroy());
}

function typed({ apiVersion, kind }: Kind<Resource>, object: object): object {
  return { apiVersion, kind, ...object };
}

/** The API server explains a refusal in JSON. A proxy in front of it may not. */
function explanationIn(body: string): string | undefined {
  try {
    return (JSON.parse(body) as { message?: string }).message;
  } catch {
    return body.trim().slice(0, 200) || undefined;
  }
}
