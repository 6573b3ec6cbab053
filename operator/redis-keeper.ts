// Keeps Redis in step with the applications: a user for each that runs, and no key that none needs. It is apart from
// their life cycle, so that only a start waits for a Redis that is down.
import { setTimeout as delay } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { messageOf } from '../runtime/errors.js';
import type { Logger } from '../runtime/log/logger.js';
import { applicationAclRules } from '../runtime/storage/redis-acl.js';
import { RedisConnection } from '../runtime/storage/redis-connection.js';
import type { Credentials } from './credentials.js';
import { isFinished, type Application } from './resources/application.js';

export interface RedisOptions {
  url: string;
  ca?: string;
  isolation: 'acl' | 'none';
}

const TIMEOUT_MS = 5000;
/** Drivers wait longer than this for a user that a restart has lost. */
const CHECK_EVERY_MS = 1000;
/** A pod may write for a while after its attempt has ended. */
const SWEEP_EVERY_MS = 30_000;

/** An application keeps its checkpoints until it finishes. Keys of an attempt last as long as that does. */
export function isNeeded(key: string, applications: Map<string, Application>): boolean {
  const [, id, attempt] = /^brazier:([^:]*):(?:a(\d+):)?/.exec(key) ?? [];
  const { status } = applications.get(id) ?? {};
  if (!status || isFinished(status)) return false;
  return attempt === undefined || (status.attempt !== undefined && status.attempts === Number(attempt));
}

export class RedisKeeper {
  private readonly connection: RedisConnection;
  private sweepDueAt = 0;

  constructor(
    private readonly options: RedisOptions,
    private readonly credentials: Credentials,
    private readonly applications: () => Application[],
    private readonly log: Logger,
  ) {
    this.connection = new RedisConnection(options.url, { timeout: TIMEOUT_MS, ca: options.ca });
  }

  urlFor(application: Application): string {
    const url = new URL(this.options.url);
    if (this.options.isolation === 'none') return url.href;
    url.username = this.credentials.applicationId(application);
    url.password = this.credentials.redisPassword(application);
    return url.href;
  }

  async admit(application: Application): Promise<void> {
    if (this.options.isolation === 'acl')
      await this.connection.onEveryServer((server) => this.setUser(server, application));
  }

  sweepSoon(): void {
    this.sweepDueAt = 0;
  }

  async run(): Promise<never> {
    for (let lastProblem = ''; ; await delay(CHECK_EVERY_MS)) {
      try {
        if (this.options.isolation === 'acl') await this.connection.onEveryServer((server) => this.matchUsers(server));
        if (Date.now() >= this.sweepDueAt) {
          this.sweepDueAt = Date.now() + SWEEP_EVERY_MS;
          await this.connection.onEveryMaster((server) => this.sweep(server));
        }
        lastProblem = '';
      } catch (error) {
        this.sweepSoon();
        if (lastProblem !== messageOf(error)) this.log.warn((lastProblem = messageOf(error)));
      }
    }
  }

  /** Read after each answer from Redis, so that an application which has just started is not taken for a stray. */
  private byId(): Map<string, Application> {
    return new Map(
      this.applications().map((application) => [this.credentials.applicationId(application), application]),
    );
  }

  private async setUser(server: Redis, application: Application): Promise<void> {
    const id = this.credentials.applicationId(application);
    await server.call(
      'acl',
      'setuser',
      id,
      'on',
      `>${this.credentials.redisPassword(application)}`,
      ...applicationAclRules(id),
    );
  }

  private async matchUsers(server: Redis): Promise<void> {
    const users = new Set((await server.call('acl', 'users')) as string[]);
    const running = new Map([...this.byId()].filter(([, { status }]) => status?.attempt));
    const strays = [...users].filter((user) => user.startsWith(this.credentials.idPrefix) && !running.has(user));
    const lost = [...running].filter(([id]) => !users.has(id));
    await Promise.all([
      ...strays.map((user) => server.call('acl', 'deluser', user)),
      ...lost.map(([, application]) => this.setUser(server, application)),
    ]);
    if (strays.length > 0) this.sweepSoon();
  }

  private async sweep(server: Redis): Promise<void> {
    const pages = server.scanStream({ match: `brazier:${this.credentials.idPrefix}*`, count: 5000 });
    for await (const keys of pages as AsyncIterable<string[]>) {
      const applications = this.byId();
      await Promise.all(keys.filter((key) => !isNeeded(key, applications)).map((key) => server.unlink(key)));
    }
  }
}
