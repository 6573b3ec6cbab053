// Keeps Redis in step with the applications: a user for each that runs, and no key that none needs. This runs apart
// from their life cycle, so that only a start waits for a Redis that is down.
import { createHash } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { BrazierError, messageOf } from '../../runtime/shared/errors.js';
import type { Logger } from '../../runtime/shared/log/logger.js';
import { applicationAclRules } from '../../runtime/shared/store/redis-acl.js';
import { isFinished, type BrazierApplication } from '../resources/application.js';
import type { Credentials } from '../security/credentials.js';
import type { RedisServer } from './server.js';
import type { RedisServers } from './servers.js';

/** Drivers wait longer than this for a user that a restart has lost. */
const CHECK_EVERY_MS = 1000;
/** A pod may write for a while after its attempt has ended. */
const SWEEP_EVERY_MS = 30_000;

/** An application keeps its checkpoints until it finishes. The keys of an attempt last as long as the attempt. */
export function isNeeded(key: string, applications: Map<string, BrazierApplication>): boolean {
  const [, id, attempt] = /^brazier:([^:]*):(?:a(\d+):)?/.exec(key) ?? [];
  const { status } = applications.get(id) ?? {};
  if (!status || isFinished(status)) return false;
  return attempt === undefined || (status.attempt !== undefined && status.attempts === Number(attempt));
}

/** Managed servers often forbid ACL commands, and their refusal does not say that Brazier can do without them. */
function adviseOnAcl(error: unknown): never {
  if (!(error instanceof BrazierError) || error.code !== 'REDIS_REFUSED') throw error;
  const advice = "let the operator's user run ACL commands, or set the chart's redis.isolation to none";
  throw new BrazierError('REDIS_REFUSED', `${error.message} (${advice})`);
}

export class RedisSync {
  private sweepDueAt = 0;

  constructor(
    private readonly servers: RedisServers,
    private readonly credentials: Credentials,
    private readonly applications: () => BrazierApplication[],
    private readonly log: Logger,
  ) {}

  /** Gives the application its Redis user, and resolves to the URL by which its pods log in. */
  async grantAccess(application: BrazierApplication): Promise<string> {
    const { endpoint, connection } = this.servers.serverOf(application);
    if (!this.usesAcl) return endpoint.url;
    await connection.onEveryServer((node) => this.setUser(node, application)).catch(adviseOnAcl);
    const url = new URL(endpoint.url);
    url.username = this.credentials.applicationId(application);
    url.password = this.credentials.redisPassword(application);
    return url.href;
  }

  sweepSoon(): void {
    this.sweepDueAt = 0;
  }

  async run(): Promise<never> {
    let lastProblem: string | undefined;
    for (;;) {
      try {
        await this.syncAll();
        lastProblem = undefined;
      } catch (error) {
        this.sweepSoon();
        if (messageOf(error) !== lastProblem) this.log.warn(messageOf(error));
        lastProblem = messageOf(error);
      }
      await delay(CHECK_EVERY_MS);
    }
  }

  private get usesAcl(): boolean {
    return this.servers.options.isolation === 'acl';
  }

  private async syncAll(): Promise<void> {
    const sweeps = Date.now() >= this.sweepDueAt;
    if (sweeps) this.sweepDueAt = Date.now() + SWEEP_EVERY_MS;
    try {
      await Promise.all(this.servers.all.map((server) => this.sync(server, sweeps)));
    } finally {
      // This closes a connection that the sync uses, so it comes last. It must happen even if that Redis is down.
      await this.servers.removePreviousIfUnused(this.applications());
    }
  }

  private async sync(server: RedisServer, sweeps: boolean): Promise<void> {
    if (this.usesAcl) await server.connection.onEveryServer((node) => this.matchUsers(server, node)).catch(adviseOnAcl);
    if (sweeps) await server.connection.onEveryMaster((node) => this.sweep(server, node));
  }

  /** This is called after each answer from Redis, so that an application which has just started counts too. */
  private applicationsOn(server: RedisServer): Map<string, BrazierApplication> {
    const applications = this.applications().filter((application) => this.servers.serverOf(application) === server);
    return new Map(applications.map((application) => [this.credentials.applicationId(application), application]));
  }

  private async setUser(node: Redis, application: BrazierApplication): Promise<void> {
    const id = this.credentials.applicationId(application);
    // A server's error may quote the command, and goes into the application's status, so it gets only the hash.
    const hash = createHash('sha256').update(this.credentials.redisPassword(application)).digest('hex');
    await node.call('acl', 'setuser', id, 'on', `#${hash}`, ...applicationAclRules(id));
  }

  private async matchUsers(server: RedisServer, node: Redis): Promise<void> {
    const users = new Set((await node.call('acl', 'users')) as string[]);
    const running = new Map([...this.applicationsOn(server)].filter(([, { status }]) => status?.attempt));
    const unneeded = [...users].filter((user) => user.startsWith(this.credentials.idPrefix) && !running.has(user));
    const missing = [...running].filter(([id]) => !users.has(id));
    await Promise.all([
      ...unneeded.map((user) => node.call('acl', 'deluser', user)),
      ...missing.map(([, application]) => this.setUser(node, application)),
    ]);
    if (unneeded.length > 0) this.sweepSoon();
  }

  private async sweep(server: RedisServer, node: Redis): Promise<void> {
    const pages = node.scanStream({ match: `brazier:${this.credentials.idPrefix}*`, count: 5000 });
    for await (const keys of pages as AsyncIterable<string[]>) {
      const applications = this.applicationsOn(server);
      await Promise.all(keys.filter((key) => !isNeeded(key, applications)).map((key) => node.unlink(key)));
    }
  }
}
