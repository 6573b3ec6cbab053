import { setTimeout as delay } from 'node:timers/promises';
import { Cluster, type Redis } from 'ioredis';
import { BrazierError, messageOf } from '../errors.js';
import { parseRedisUrl, type RedisAddress } from './address.js';
import { dialCluster, dialRedis, type DialOptions, type RedisClient } from './dial.js';
import { RedisSession } from './session.js';

const RETRY_DELAY_MS = 200;

/**
 * A server gives these replies while it restarts or fails over. After a restart, an ACL user is unknown until the
 * operator restores it.
 */
const TRANSIENT_REPLY =
  /^(WRONGPASS|NOAUTH|LOADING|BUSY|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|ERR max number of clients)/;

/**
 * Connects to one Redis server or to a Cluster, with or without TLS. It connects at first use, and again after a
 * failure. Its errors never hold the password.
 */
export class RedisConnection {
  private readonly address: RedisAddress;
  private session?: RedisSession;
  private clusterNodes?: { host?: string; port?: number }[];
  private closed = false;
  private hasConnected = false;

  constructor(
    url: string,
    private readonly options: DialOptions,
  ) {
    this.address = parseRedisUrl(url);
  }

  /** Names the server for messages, without the password. */
  get name(): string {
    return `Redis at ${this.address.host}:${this.address.port}`;
  }

  /**
   * Runs `commands`, and runs them again for up to `retryForMs` milliseconds while Redis cannot be reached, so they
   * must be idempotent. Rejects with the code REDIS_UNREACHABLE, or REDIS_REFUSED for an error reply.
   */
  async run<T>(commands: (client: RedisClient) => Promise<T>, retryForMs = 0): Promise<T> {
    // The time is counted from the first failure, since the user's program may have blocked this thread until then.
    let deadline: number | undefined;
    for (;;) {
      if (this.closed) throw new BrazierError('REDIS_UNREACHABLE', `The connection to ${this.name} was closed.`);
      if (!this.session || this.session.hasEnded) this.session = new RedisSession(this.dial());
      const { session } = this;
      try {
        return await session.run(commands);
      } catch (error) {
        const refused = isReply(error) && !TRANSIENT_REPLY.test(error.message);
        if (!refused) session.end(error);
        deadline ??= performance.now() + retryForMs;
        if (refused || performance.now() >= deadline) throw this.explain(error, refused);
      }
      await delay(RETRY_DELAY_MS);
    }
  }

  /** Runs `commands` on the one server, or on each master of a Cluster. */
  onEveryMaster<T>(commands: (server: Redis) => Promise<T>, retryForMs = 0): Promise<T[]> {
    return this.onEvery('master', commands, retryForMs);
  }

  /** Runs `commands` on replicas too, since Redis does not replicate ACL users. */
  onEveryServer<T>(commands: (server: Redis) => Promise<T>, retryForMs = 0): Promise<T[]> {
    return this.onEvery('all', commands, retryForMs);
  }

  close(): void {
    this.closed = true;
    this.session?.end();
  }

  private onEvery<T>(
    role: 'master' | 'all',
    commands: (server: Redis) => Promise<T>,
    retryForMs: number,
  ): Promise<T[]> {
    return this.run(async (client) => {
      if (!(client instanceof Cluster)) return [await commands(client)];
      // The client forgets a server whose connection closed, and one that restarted must not be passed over.
      await new Promise<void>((resolve, reject) => {
        client.refreshSlotsCache((error) => (error ? reject(error) : resolve()));
      });
      return Promise.all(client.nodes(role).map(commands));
    }, retryForMs);
  }

  private async dial(): Promise<RedisClient> {
    const { address, options, clusterNodes } = this;
    const client = await (clusterNodes ? dialCluster(address, options, clusterNodes) : dialRedis(address, options));
    this.hasConnected = true;
    if (client instanceof Cluster) {
      this.clusterNodes = client.nodes().map(({ options: { host, port } }) => ({ host, port }));
    }
    return client;
  }

  private explain(error: unknown, refused: boolean): BrazierError {
    const { password } = this.address;
    // Connecting to a name with several addresses fails with one error for each, and no message.
    const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    const cause = password ? message.replaceAll(password, '***') : message;
    if (refused) return new BrazierError('REDIS_REFUSED', `${this.name} refused a command: ${cause}`);
    return new BrazierError('REDIS_UNREACHABLE', `${this.name} cannot be used: ${cause}${this.adviceOn(message)}`);
  }

  private adviceOn(cause: string): string {
    if (/^(WRONGPASS|NOAUTH)/.test(cause)) return ' (check the user and the password in its URL)';
    if (/certificate/i.test(cause)) return ' (give its authority in spark.redis.tls.ca, and its name in the URL)';
    if (/ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN|no answer/.test(cause)) {
      // A server without TLS stays silent when it gets the start of a TLS handshake.
      const mayLackTls = this.address.tls && /ETIMEDOUT|no answer/.test(cause);
      return ` (check that it runs at that address${mayLackTls ? ', and that it has TLS' : ''})`;
    }
    // A server that has answered before has the right protocol, and has merely gone away.
    if (this.hasConnected || !/ECONNRESET|EPIPE|is closed|wrong version|TLS connection/.test(cause)) return '';
    return this.address.tls ? ' (if it has no TLS, write redis://)' : ' (if it expects TLS, write rediss://)';
  }
}

function isReply(error: unknown): error is Error {
  return error instanceof Error && error.name === 'ReplyError';
}
