import { crc32 } from 'node:zlib';
import { messageOf } from '../errors.js';
import type { Logger } from '../log/logger.js';
import type { ApplicationInfo } from '../settings/application-info.js';
import { asBuffer } from '../values/bytes.js';
import { send } from '../redis/command.js';
import { RedisConnection } from '../redis/connection.js';
import type { RedisClient } from '../redis/dial.js';
import { readMemoryReports } from '../redis/memory-reports.js';
import { RedisShare } from './redis-share.js';
import type { Creation, SharedStore } from './shared-store.js';
import { indexKey } from './store-keys.js';

/** In a Cluster, each key ends in one of these hash tags. Stored checkpoints depend on their number. */
const HASH_TAGS = Array.from({ length: 256 }, (_, tag) => `{${tag}}`);
const KEYS_PER_REMOVAL = 1000;
/** The operator frees any keys that are left, so a program that is ending does not retry for long. */
const RETRY_REMOVAL_FOR_MS = 2000;

/**
 * Keeps the shared store in Redis. An application may not SCAN, which would show it the keys of others, so it lists its
 * own keys in a sorted set, the index. A Cluster has one index for each hash tag, so an index is on the same server as
 * the keys that it lists, and is lost only with them.
 */
export class RedisStore implements SharedStore {
  private readonly connection: RedisConnection;
  private readonly index: string;
  private readonly retryForMs: number;
  private readonly share?: RedisShare;

  /** Shuffle blocks may take the fraction `share` of the server's memory. */
  constructor(url: string, application: Pick<ApplicationInfo, 'applicationId' | 'attempt' | 'settings'>, share = 1) {
    const { applicationId, settings } = application;
    this.retryForMs = settings['spark.redis.timeout'];
    this.connection = new RedisConnection(url, { timeout: this.retryForMs, ca: settings['spark.redis.tls.ca'] });
    this.index = indexKey(applicationId);
    if (share < 1) this.share = new RedisShare(this.connection, application, share, this.retryForMs);
  }

  /** Fails at once if Redis cannot be used, and warns if it may drop keys. */
  async check(log: Pick<Logger, 'warn'>): Promise<void> {
    await this.connection.run((client) => send(client, 'exists', this.index));
    const reports = await readMemoryReports(this.connection);
    const policy = reports.map(evictionPolicyIn).find((found) => found !== undefined);
    if (policy === undefined) return;
    log.warn(
      `${this.connection.name} has the eviction policy ${policy}. Blocks that it drops are computed again, which ` +
        'is slow, and a job fails if too many go. Set its maxmemory-policy to noeviction.',
    );
  }

  async put(key: string, bytes: Uint8Array): Promise<boolean> {
    if (!this.share?.covers(key)) return this.putIfRoom(key, bytes);
    if (!(await this.share.take(bytes.length))) return false;
    const isStored = await this.putIfRoom(key, bytes);
    if (!isStored) await this.share.giveBack(bytes.length);
    return isStored;
  }

  private putIfRoom(key: string, bytes: Uint8Array): Promise<boolean> {
    return this.withKey(key, async (client, stored, tag) => {
      try {
        // The index comes second, so that a removal which runs between the two leaves the key listed.
        await Promise.all([
          send(client, 'set', stored, asBuffer(bytes)),
          send(client, 'zadd', this.index + tag, 0, key),
        ]);
        return true;
      } catch (error) {
        if (!messageOf(error).startsWith('OOM')) throw error;
        // The value may have fitted where its entry in the index did not.
        await send(client, 'unlink', stored);
        return false;
      }
    });
  }

  create(key: string, bytes: Uint8Array): Promise<Creation> {
    return this.withKey(key, async (client, stored, tag) => {
      const setting = send(client, 'set', stored, asBuffer(bytes), 'nx');
      try {
        const [reply] = await Promise.all([setting, send(client, 'zadd', this.index + tag, 0, key)]);
        return reply === null ? 'exists' : 'created';
      } catch (error) {
        if (!messageOf(error).startsWith('OOM')) throw error;
        // A value that was there before is another writer's, and stays.
        const wasSet = (await setting.catch(() => null)) !== null;
        if (wasSet) await send(client, 'unlink', stored);
        return 'full';
      }
    });
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    return (await this.withKey(key, (client, stored) => send<Buffer | null>(client, 'get', stored))) ?? undefined;
  }

  async getRange(key: string, start: number, end: number): Promise<Uint8Array> {
    if (end <= start) return new Uint8Array();
    return this.withKey(key, (client, stored) => send<Buffer>(client, 'getrange', stored, start, end - 1));
  }

  async has(key: string): Promise<boolean> {
    return (await this.withKey(key, (client, stored) => send<number>(client, 'exists', stored))) === 1;
  }

  async list(prefix: string): Promise<string[]> {
    const listAll = (client: RedisClient) =>
      Promise.all(tagsOf(client).map((tag) => this.keysInIndex(client, tag, prefix, -1)));
    const keys = (await this.connection.run(listAll, this.retryForMs)).flat();
    const present = await Promise.all(keys.map((key) => this.has(key)));
    return keys.filter((_, i) => present[i]);
  }

  async remove(key: string): Promise<void> {
    await this.withKey(key, (client, _, tag) => this.unlink(client, tag, [key]));
  }

  async removePrefix(prefix: string): Promise<void> {
    const removeTagged = async (client: RedisClient, tag: string) => {
      for (let more = true; more;) {
        const keys = await this.keysInIndex(client, tag, prefix, KEYS_PER_REMOVAL);
        if (keys.length > 0) await this.unlink(client, tag, keys);
        more = keys.length === KEYS_PER_REMOVAL;
      }
    };
    const removeAll = (client: RedisClient) => Promise.all(tagsOf(client).map((tag) => removeTagged(client, tag)));
    await this.connection.run(removeAll, Math.min(this.retryForMs, RETRY_REMOVAL_FOR_MS));
  }

  close(): void {
    this.connection.close();
  }

  private withKey<T>(key: string, use: (client: RedisClient, stored: string, tag: string) => Promise<T>): Promise<T> {
    return this.connection.run((client) => {
      const tag = client.isCluster ? HASH_TAGS[crc32(key) % HASH_TAGS.length] : '';
      return use(client, key + tag, tag);
    }, this.retryForMs);
  }

  private async keysInIndex(client: RedisClient, tag: string, prefix: string, limit: number): Promise<string[]> {
    const range = [`[${prefix}`, `(${prefix}\u{10ffff}`, 'bylex', 'limit', 0, limit];
    return (await send<Buffer[]>(client, 'zrange', this.index + tag, ...range)).map(String);
  }

  /** Removes keys and their entries in the index. A full server still accepts both commands. */
  private async unlink(client: RedisClient, tag: string, keys: string[]): Promise<void> {
    const counted = keys.filter((key) => this.share?.covers(key));
    const sizes = await Promise.all(counted.map((key) => send<number>(client, 'strlen', key + tag)));
    await Promise.all([
      send(client, 'unlink', ...keys.map((key) => key + tag)),
      send(client, 'zrem', this.index + tag, ...keys),
    ]);
    const freed = sizes.reduce((sum, size) => sum + size, 0);
    if (freed > 0) await this.share!.add(client, -freed);
  }
}

function tagsOf(client: RedisClient): string[] {
  return client.isCluster ? HASH_TAGS : [''];
}

/** A `volatile-*` policy evicts only keys that expire, and Brazier's never do. */
function evictionPolicyIn(info: string): string | undefined {
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
  return policy?.startsWith('allkeys-') ? policy : undefined;
}
