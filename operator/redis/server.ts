import { messageOf } from '../../runtime/shared/errors.js';
import { parseRedisUrl } from '../../runtime/shared/redis/address.js';
import { RedisConnection } from '../../runtime/shared/redis/connection.js';
import type { Endpoint } from './endpoints.js';

const TIMEOUT_MS = 5000;
/** A connection that was merely closed is no problem, so a check dials again. */
const RETRY_FOR_MS = 500;

/** This is the operator's connection to one Redis, which follows changes of its address and password. */
export class RedisServer {
  /** This says why Redis cannot be used, if it cannot. */
  problem: string | undefined = 'Redis has not been reached yet.';
  private dialled?: { endpoint: Endpoint; connection: RedisConnection };

  /** The chart's Redis reads its password only at its start, so the operator must set a changed one itself. */
  constructor(private readonly isOwn: boolean) {}

  get endpoint(): Endpoint {
    return this.requireDialled().endpoint;
  }

  get usesTls(): boolean {
    return this.dialled !== undefined && parseRedisUrl(this.dialled.endpoint.url).tls;
  }

  get connection(): RedisConnection {
    return this.requireDialled().connection;
  }

  /** Moves to the endpoint if it has changed, and finds out whether Redis can be used. */
  async check(endpoint: Endpoint): Promise<void> {
    try {
      const known = this.dialled?.endpoint;
      if (known?.url !== endpoint.url || known.ca !== endpoint.ca) await this.moveTo(endpoint);
      await probe(this.connection);
      this.problem = undefined;
    } catch (error) {
      this.problem = this.isOwn ? messageOf(error) : namingChartValues(messageOf(error));
    }
  }

  close(): void {
    this.dialled?.connection.close();
  }

  private async moveTo(endpoint: Endpoint): Promise<void> {
    const connection = new RedisConnection(endpoint.url, { timeout: TIMEOUT_MS, ca: endpoint.ca });
    if (this.isOwn && this.dialled && this.dialled.endpoint.url !== endpoint.url) {
      // If both steps fail, the old connection stays, so that the next check can still set the password.
      const rules = ['resetpass', `>${parseRedisUrl(endpoint.url).password}`];
      await probe(connection).catch(() =>
        this.connection.run((client) => client.call('acl', 'setuser', 'default', ...rules)),
      );
    }
    this.close();
    this.dialled = { endpoint, connection };
  }

  private requireDialled() {
    if (!this.dialled) throw new Error(this.problem);
    return this.dialled;
  }
}

/** A connection's errors name the settings of a program, but the operator takes an external Redis from the chart. */
function namingChartValues(message: string): string {
  return message
    .replace('spark.redis.url', 'in the Secret of redis.external.existingSecret')
    .replace('spark.redis.tls.ca', "the chart's redis.external.ca");
}

/** Unlike PING, this also fails while the server loads its data, or while a Cluster is down. */
function probe(connection: RedisConnection): Promise<unknown> {
  return connection.run((client) => client.exists('brazier:probe'), RETRY_FOR_MS);
}
