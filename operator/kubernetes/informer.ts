// This is a cache of one kind of object, kept current by a watch. The library's informer stops for good after a 429.
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../runtime/shared/errors.js';
import type { Logger } from '../../runtime/shared/log/logger.js';
import type { KubernetesClient, Selection } from './client.js';
import { hasStatus } from './errors.js';
import type { Kind } from './kinds.js';
import { keyOf, type Resource } from './objects.js';

export interface InformerOptions<T, Kept> {
  /** There is one selection for each namespace, or one that spans them all. */
  selections: Selection[];
  /** Returns the part of an object that the cache holds. */
  keep(object: T): Kept;
  onChange(now: Kept | undefined, before: Kept | undefined): void;
}

interface Entry<Kept> {
  version: number;
  /** This is unset for an object that was just deleted, so that a late answer cannot bring it back. */
  kept?: Kept;
}

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 10_000;
const TOMBSTONE_MS = 120_000;

export class Informer<T extends Resource, Kept> {
  private readonly entries = new Map<string, Entry<Kept>>();

  constructor(
    private readonly client: KubernetesClient,
    private readonly kind: Kind<T>,
    private readonly options: InformerOptions<T, Kept>,
    private readonly log: Logger,
  ) {}

  /** Resolves once the cache is filled. */
  async start(): Promise<void> {
    const follow = (selection: Selection) => new Promise<void>((listed) => void this.follow(selection, listed));
    await Promise.all(this.options.selections.map(follow));
  }

  get(key: string): Kept | undefined {
    return this.entries.get(key)?.kept;
  }

  values(): Kept[] {
    const all: Kept[] = [];
    for (const { kept } of this.entries.values()) if (kept) all.push(kept);
    return all;
  }

  /** Takes the answer to one of our own writes, so that no decision uses a state from before it. */
  update(object: T): void {
    this.set(keyOf(object.metadata), Number(object.metadata.resourceVersion), this.options.keep(object));
  }

  private set(key: string, version: number, kept: Kept | undefined): void {
    const before = this.entries.get(key);
    // A deletion may carry the same version as the object's last state.
    const isOutdated = before && (kept ? version <= before.version : version < before.version);
    if (isOutdated) return;
    const entry = { version, kept };
    this.entries.set(key, entry);
    if (!kept) this.forgetLater(key, entry);
    if (kept || before?.kept) this.options.onChange(kept, before?.kept);
  }

  private forgetLater(key: string, entry: Entry<Kept>): void {
    const forget = () => {
      if (this.entries.get(key) === entry) this.entries.delete(key);
    };
    setTimeout(forget, TOMBSTONE_MS).unref();
  }

  private async follow(selection: Selection, listed: () => void): Promise<never> {
    let version: string | undefined;
    let pause = FIRST_RETRY_MS;
    for (;;) {
      try {
        version ??= await this.list(selection);
        listed();
        for await (const { type, object } of this.client.watch(this.kind, selection, version)) {
          version = object.metadata.resourceVersion;
          if (type === 'DELETED') this.set(keyOf(object.metadata), Number(version), undefined);
          else if (type !== 'BOOKMARK') this.update(object);
        }
        pause = FIRST_RETRY_MS;
      } catch (error) {
        if (hasStatus(error, 410, 504)) version = undefined;
        else this.log.warn(`Watching ${this.kind.plural} failed, and is tried again: ${messageOf(error)}`);
        pause = Math.min(pause * 2, LONGEST_RETRY_MS);
      }
      await delay(pause);
    }
  }

  private async list(selection: Selection): Promise<string> {
    const { items, resourceVersion } = await this.client.list(this.kind, selection, (object) => {
      this.update(object);
      return keyOf(object.metadata);
    });
    const present = new Set(items);
    const prefix = selection.namespace ? `${selection.namespace}/` : '';
    for (const [key, { kept }] of this.entries) {
      if (kept && key.startsWith(prefix) && !present.has(key)) this.set(key, Number(resourceVersion), undefined);
    }
    return resourceVersion;
  }
}
