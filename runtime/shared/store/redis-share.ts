import { messageOf } from '../errors.js';
import { send } from '../redis/command.js';
import type { RedisConnection } from '../redis/connection.js';
import type { RedisClient } from '../redis/dial.js';
import { readMemoryReports } from '../redis/memory-reports.js';
import { shuffleBytesKey, shufflesPrefix } from './store-keys.js';

/**
 * Holds an attempt's shuffle blocks to a fraction of Redis's `maxmemory`. All its executors add to one counter in
 * Redis, so the count is lost only when the blocks are. A command that is sent twice counts twice, which only makes
 * blocks overflow to disk sooner.
 */
export class RedisShare {
  private readonly counter: string;
  private readonly prefix: string;
  private limit?: number;

  constructor(
    private readonly connection: RedisConnection,
    attempt: { applicationId: string; attempt: number },
    private readonly fraction: number,
    private readonly retryForMs: number,
  ) {
    this.counter = shuffleBytesKey(attempt);
    this.prefix = shufflesPrefix(attempt);
  }

  covers(key: string): boolean {
    return key.startsWith(this.prefix);
  }

  /** Counts the bytes and resolves to true, unless they would pass the share or Redis is full. */
  async take(bytes: number): Promise<boolean> {
    this.limit ??= await this.readLimit();
    const total = await this.connection.run((client) => this.add(client, bytes), this.retryForMs);
    if (total === undefined) return false;
    if (total <= this.limit) return true;
    await this.giveBack(bytes);
    return false;
  }

  async giveBack(bytes: number): Promise<void> {
    await this.connection.run((client) => this.add(client, -bytes), this.retryForMs);
  }

  /** Resolves to the new total, or to undefined if Redis is too full to count. */
  async add(client: RedisClient, bytes: number): Promise<number | undefined> {
    try {
      return await send<number>(client, 'incrby', this.counter, bytes);
    } catch (error) {
      if (messageOf(error).startsWith('OOM')) return undefined;
      throw error;
    }
  }

  /** A server without `maxmemory` has no size of which to take a share. */
  private async readLimit(): Promise<number> {
    const reports = await readMemoryReports(this.connection, this.retryForMs);
    const sizes = reports.map((report) => Number(/^maxmemory:(\d+)/m.exec(report)?.[1] ?? 0));
    const total = sizes.reduce((sum, size) => sum + size, 0);
    return total === 0 ? Infinity : total * this.fraction;
  }
}
