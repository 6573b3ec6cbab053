import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/log/logger.js';
import { hasStatus, type KubernetesClient } from './client.js';
import { LEASES } from './kinds.js';
import type { Address, Lease } from './objects.js';

const LEASE_SECONDS = 15;
const RENEW_EVERY_MS = 2000;
const ASK_EVERY_MS = 500;
/** Shorter than the lease, so that a leader has stopped before another starts. */
const RENEW_DEADLINE_MS = 12_000;

/** One operator acts at a time: the holder of a Lease. */
export class Leadership {
  private held?: Lease;
  /** Clocks differ between nodes, so a lease's age is counted from when this process saw it change. */
  private seen?: { version: string; at: number };

  constructor(
    private readonly client: KubernetesClient,
    private readonly address: Address,
    private readonly identity: string,
    private readonly log: Logger,
  ) {}

  /** Resolves once this process leads. From then on it must stop when `onLost` is called. */
  async acquire(onLost: () => void): Promise<void> {
    let deadline: NodeJS.Timeout | undefined;
    // The time runs from before the request, as others may see the write long before its answer is back.
    const renew = async () => {
      const askedAt = performance.now();
      if (!(await this.claim())) return false;
      clearTimeout(deadline);
      deadline = setTimeout(onLost, askedAt + RENEW_DEADLINE_MS - performance.now());
      return true;
    };
    while (!(await renew())) await delay(ASK_EVERY_MS);
    const keepRenewing = () => setTimeout(() => renew().then(keepRenewing), RENEW_EVERY_MS);
    keepRenewing();
  }

  /** Spares the next leader the wait. */
  async release(): Promise<void> {
    if (this.held) await this.client.replace(LEASES, { ...this.held, spec: {} });
  }

  private async claim(): Promise<boolean> {
    try {
      const lease = await this.client.find(LEASES, this.address);
      if (lease && !this.isFree(lease)) return false;
      // A Lease's times have microseconds.
      const renewTime = new Date().toISOString().replace('Z', '000Z');
      const spec = { holderIdentity: this.identity, leaseDurationSeconds: LEASE_SECONDS, renewTime };
      this.held = lease
        ? await this.client.replace(LEASES, { ...lease, spec })
        : await this.client.create(LEASES, { metadata: this.address, spec });
      return true;
    } catch (error) {
      if (!hasStatus(error, 409)) this.log.warn(`The lease cannot be read or written: ${messageOf(error)}`);
      return false;
    }
  }

  private isFree({ metadata, spec }: Lease): boolean {
    if (!spec?.holderIdentity || spec.holderIdentity === this.identity) return true;
    const version = metadata.resourceVersion;
    if (this.seen?.version !== version) this.seen = { version, at: performance.now() };
    return performance.now() - this.seen.at > LEASE_SECONDS * 1000;
  }
}
