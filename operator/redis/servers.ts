// Follows the Redis that applications use. Release 0.1.0 ran a Redis without TLS, and a restart would lose its
// checkpoints. So an upgrade starts a second one, and the first is kept until its applications have ended.
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../runtime/shared/errors.js';
import type { Logger } from '../../runtime/shared/log/logger.js';
import type { KubernetesClient } from '../kubernetes/client.js';
import { DEPLOYMENTS } from '../kubernetes/kinds.js';
import { isFinished, type BrazierApplication } from '../resources/application.js';
import { readEndpoints, type Endpoints, type RedisOptions } from './endpoints.js';
import { RedisServer } from './server.js';

const CHECK_EVERY_MS = 2000;

export class RedisServers {
  readonly current: RedisServer;
  /** This is called when a server's problem appears, changes or ends. */
  onChange?: () => void;
  private previous?: RedisServer;
  private endpoints?: Endpoints;
  private reported = '';

  constructor(
    private readonly client: KubernetesClient,
    readonly options: RedisOptions,
    private readonly log: Logger,
  ) {
    this.current = new RedisServer(options.own !== undefined);
  }

  get all(): RedisServer[] {
    return this.previous ? [this.current, this.previous] : [this.current];
  }

  /** Resolves after the first check, whether or not Redis can be used. */
  async start(): Promise<void> {
    const address = this.previousDeployment;
    if (address && (await this.client.find(DEPLOYMENTS, address))) this.previous = new RedisServer(true);
    await this.check();
    void this.keepChecking();
  }

  /** An application stays with one server through all its attempts, since that one has its checkpoints. */
  serverOf({ status }: BrazierApplication): RedisServer {
    const startedBeforeUpgrade = Boolean(status?.attempts) && status?.redisGeneration === undefined;
    return startedBeforeUpgrade && this.previous ? this.previous : this.current;
  }

  async removePreviousIfUnused(applications: BrazierApplication[]): Promise<void> {
    const { previous } = this;
    if (!previous) return;
    const unfinished = applications.filter(({ status }) => !isFinished(status));
    if (unfinished.some((application) => this.serverOf(application) === previous)) return;
    await this.client.delete(DEPLOYMENTS, this.previousDeployment!, { propagationPolicy: 'Background' });
    this.previous = undefined;
    previous.close();
    this.log.info('No application needs the Redis of the previous release any more, so it was removed.');
  }

  private get previousDeployment() {
    const { own } = this.options;
    return own && { name: own.previousDeployment, namespace: this.client.namespace };
  }

  private async keepChecking(): Promise<never> {
    for (;;) {
      await delay(CHECK_EVERY_MS);
      await this.check();
    }
  }

  private async check(): Promise<void> {
    try {
      this.endpoints = await readEndpoints(this.client, this.options);
    } catch (error) {
      // The API server may be down while Redis works, so the last known endpoints go on serving.
      if (!this.endpoints) this.current.problem = `Redis's Secret cannot be read: ${messageOf(error)}`;
    }
    if (this.endpoints) {
      await Promise.all([this.current.check(this.endpoints.current), this.previous?.check(this.endpoints.previous!)]);
    }
    this.reportChange();
  }

  private reportChange(): void {
    const problems = this.all.flatMap(({ problem }) => problem ?? []).join(' ');
    if (problems === this.reported) return;
    this.reported = problems;
    if (problems) this.log.warn(problems);
    else this.log.info('Redis can be used.');
    this.onChange?.();
  }
}
