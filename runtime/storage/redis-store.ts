import { Redis } from 'ioredis';
import { BrazierError, messageOf } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import { asBuffer } from '../values/bytes.js';
import type { SharedStore } from './shared-store.js';

const CONNECT_TIMEOUT_MS = 5000;

export class RedisStore implements SharedStore {
  private constructor(private readonly redis: Redis) {}

  static async connect(url: string, settings: Settings): Promise<RedisStore> {
    const commandTimeout = settings['spark.redis.timeout'];
    const redis = new Redis(url, { lazyConnect: true, connectTimeout: CONNECT_TIMEOUT_MS, commandTimeout });
    let cause: unknown;
    redis.on('error', (error) => (cause = error));
    // A command in flight holds the process through its timeout.
    redis.on('connect', () => redis.stream.unref());
    try {
      await redis.connect();
    } catch (error) {
      redis.disconnect();
      throw new BrazierError('REDIS_UNREACHABLE', `Redis at ${new URL(url).host}: ${messageOf(cause ?? error)}`);
    }
    return new RedisStore(redis);
  }

  async put(key: string, bytes: Uint8Array): Promise<boolean> {
    try {
      // ioredis resends unanswered commands after a reconnect, so this must be a SET.
      await this.redis.set(key, asBuffer(bytes));
      return true;
    } catch (error) {
      if (messageOf(error).startsWith('OOM')) return false;
      throw error;
    }
  }

  getRange(key: string, start: number, end: number): Promise<Uint8Array> {
    return this.redis.getrangeBuffer(key, start, end - 1);
  }

  async has(key: string): Promise<boolean> {
    return (await this.redis.exists(key)) === 1;
  }

  async removePrefix(prefix: string): Promise<void> {
    for await (const keys of this.redis.scanStream({ match: `${prefix}*`, count: 1000 }) as AsyncIterable<string[]>) {
      if (keys.length > 0) await this.redis.unlink(keys);
    }
  }

  close(): void {
    this.redis.disconnect();
  }
}
