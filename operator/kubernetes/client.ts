// Reads and writes the API server's objects as plain JSON. The Kubernetes library's own clients drop fields that they
// do not know, open a connection for every request and never time out.
import { setTimeout as delay } from 'node:timers/promises';
import { loadTarget, type Target, type TargetOptions } from '../kubeconfig/load.js';
import { ApiError, hasStatus, isAlreadyExists, unlessMissing } from './errors.js';
import { pathOf, type Kind } from './kinds.js';
import type { Address, Draft, Resource } from './objects.js';
import { REQUEST_TIMEOUT_MS, Transport, type Query } from './transport.js';

const PAGE_SIZE = 250;
const WATCH_SECONDS = 300;
const MAX_CREATE_TRIES = 5;
const CREATE_PAUSE_MS = 100;

/** A selection with no namespace spans them all. */
export interface Selection {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export class KubernetesClient {
  readonly transport: Transport;
  /** This is the namespace of the chosen context. */
  readonly namespace: string;

  constructor(target: Target) {
    this.transport = new Transport(target);
    this.namespace = target.namespace;
  }

  /** Finds the cluster as kubectl does. */
  static load(options: TargetOptions = {}): KubernetesClient {
    return new KubernetesClient(loadTarget(options));
  }

  get<T extends Resource>(kind: Kind<T>, address: Address): Promise<T> {
    return this.transport.json('GET', pathOf(kind, address));
  }

  /** Works like `get`, but resolves to undefined for a missing object. */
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
      page = (await this.transport.json('GET', pathOf(kind, { namespace }), { query })) as Page;
      items.push(...page.items.map(keep));
    } while (page.metadata.continue);
    return { items, resourceVersion: page.metadata.resourceVersion };
  }

  /** Yields the changes after a list's `resourceVersion`, for some minutes. After status 410, list again. */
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
    const response = await this.transport.stream('GET', pathOf(kind, { namespace }), { query, signal: stop });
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

  /** A create that lost a race to update a ResourceQuota has stored nothing, so it is sent again. */
  async create<T extends Resource, D extends Draft>(kind: Kind<T>, draft: D, query?: Query): Promise<T> {
    const path = pathOf(kind, { namespace: draft.metadata.namespace });
    for (let tries = 1; ; tries++) {
      try {
        return await this.transport.json('POST', path, { query, body: typed(kind, draft) });
      } catch (error) {
        if (!hasStatus(error, 409) || isAlreadyExists(error) || tries === MAX_CREATE_TRIES) throw error;
        await delay(Math.random() * CREATE_PAUSE_MS * tries);
      }
    }
  }

  /** Fails with status 409 if the object has changed since it was read. */
  replace<T extends Resource>(kind: Kind<T>, object: T): Promise<T> {
    return this.transport.json('PUT', pathOf(kind, object.metadata), { body: typed(kind, object) });
  }

  /** Fails with status 409 if the object has changed since it was read. */
  replaceStatus<T extends Resource>(kind: Kind<T>, object: T): Promise<T> {
    return this.transport.json('PUT', `${pathOf(kind, object.metadata)}/status`, { body: typed(kind, object) });
  }

  /** Applies a JSON merge patch. */
  patch<T extends Resource>(kind: Kind<T>, address: Address, patch: object): Promise<T> {
    return this.transport.json('PATCH', pathOf(kind, address), { body: patch });
  }

  /** A missing object is no error. With a `uid`, another object of the same name is kept, and the status is 409. */
  delete(
    kind: Kind<Resource>,
    address: Address & { uid?: string },
    options: { gracePeriodSeconds?: number; propagationPolicy?: 'Foreground' | 'Background' } = {},
  ): Promise<unknown> {
    const body = { ...options, preconditions: { uid: address.uid } };
    return unlessMissing(this.transport.json('DELETE', pathOf(kind, address), { body }));
  }
}

function typed({ apiVersion, kind }: Kind<Resource>, object: object): object {
  return { apiVersion, kind, ...object };
}
