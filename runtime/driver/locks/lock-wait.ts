import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describePlace, type Place } from '../../shared/checkpoint/place.js';
import { BrazierError } from '../../shared/errors.js';
import type { LockHost } from './lock.js';

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;

/** This paces one driver's wait for a lock, and ends it when the driver should give up. */
export class LockWait {
  private readonly startedAt = performance.now();
  private pauseMs = FIRST_PAUSE_MS;
  private hasLogged = false;

  constructor(
    private readonly place: Place,
    private readonly host: LockHost,
  ) {}

  /** There is no holder if two drivers tried at once, and both gave way. */
  async pause(holder: string | undefined): Promise<void> {
    const { application, log, signals = [] } = this.host;
    const waitedMs = performance.now() - this.startedAt;
    const situation = `${describePlace(this.place)} is locked by another driver (${holder})`;
    if (holder !== undefined && waitedMs >= (application.settings['spark.files.lockWait'] ?? Infinity)) {
      const advice = 'Try again when it has finished, or raise spark.files.lockWait.';
      throw new BrazierError('LOCKED', `${situation}. ${advice}`);
    }
    if (holder !== undefined && !this.hasLogged && waitedMs > LONGEST_PAUSE_MS) {
      log.warn(`${situation}. Waiting until it has finished, or its lock runs out.`);
      this.hasLogged = true;
    }
    // A random pause keeps two drivers from trying at the same moment again.
    await sleep(randomInt(this.pauseMs / 2, this.pauseMs));
    for (const signal of signals) signal?.throwIfAborted();
    this.pauseMs = Math.min(this.pauseMs * 2, LONGEST_PAUSE_MS);
  }
}
