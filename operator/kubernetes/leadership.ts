import { messageOf } from '../../runtime/shared/errors.js';
import type { Logger } from '../../runtime/shared/log/logger.js';
import type { KubernetesClient } from './client.js';
import { hasStatus } from './errors.js';
import { LEASES } from './kinds.js';
import type { Address, Lease } from './objects.js';

const LEASE_SECONDS = 15;
const RENEW_EVERY_MS = 2000;
const ASK_EVERY_MS = 500;
/** This is shorter than the lease, so that a leader has stopped before another starts. */
const RENEW_DEADLINE_MS = 12_000;

/** This is the passing of time, which tests control. */
interface MonotonicClock {
  now(): number;
  /** Returns a function that cancels the action. */
  after(milliseconds: number, action: () => void): () => void;
}

const SYSTEM_CLOCK: MonotonicClock = {
  now: () => performance.now(),
  after(milliseconds, action) {
    const timer = setTimeout(action, milliseconds);
    return () => clearTimeout(timer);
  },
};

/** One operator acts at a time: the holder of a Lease. */
export class Leadership {
  private held?: Lease;
  private isReleased = false;
  private cancelDeadline?: () => void;
  /** Clocks differ between nodes, so a lease's age is counted from when this process saw it change. */
  private seen?: { version: string; at: number };

  constructor(
    private readonly client: KubernetesClient,
    private readonly address: Address,
    private readonly identity: string,
    private readonly log: Logger,
    private readonly clock = SYSTEM_CLOCK,
  ) {}

  /** Resolves once this process leads. From then on it must stop when `onLost` is called. */
  async acquire(onLost: () => void): Promise<void> {
    while (!(await this.renew(onLost))) await this.wait(ASK_EVERY_MS);
    void this.keepRenewing(onLost);
  }

  /** Frees the lease, so that the next leader need not wait for it to expire. */
  async release(): Promise<void> {
    this.isReleased = true;
    if (this.held) await this.client.replace(LEASES, { ...this.held, spec: {} });
  }

  private async keepRenewing(onLost: () => void): Promise<void> {
    while (!this.isReleased) {
      await this.wait(RENEW_EVERY_MS);
      await this.renew(onLost);
    }
  }

  private async renew(onLost: () => void): Promise<boolean> {
    // The deadline runs from before the request, as others may see the write long before its answer is back.
    const deadline = this.clock.now() + RENEW_DEADLINE_MS;
    if (this.isReleased || !(await this.claim())) return false;
    this.cancelDeadline?.();
    this.cancelDeadline = this.clock.after(deadline - this.clock.now(), onLost);
    return true;
  }

  private wait(milliseconds: number): Promise<void> {
    return new Promise((resolve) => this.clock.after(milliseconds, resolve));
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
    if (this.seen?.version !== version) this.seen = { version, at: this.clock.now() };
    return this.clock.now() - this.seen.at > LEASE_SECONDS * 1000;
  }
}
