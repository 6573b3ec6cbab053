// One driver at a time may change an output folder or a named checkpoint. Each holder creates a lock file with a new,
// higher generation. No generation comes twice, so a holder that wakes late cannot remove or renew its successor's lock.
import { randomInt } from 'node:crypto';
import type { PlaceFiles } from '../../shared/checkpoint/files.js';
import { describePlace, type Place } from '../../shared/checkpoint/place.js';
import { BrazierError } from '../../shared/errors.js';
import type { Logger } from '../../shared/log/logger.js';
import { newLeaseRecord, openLeaseFiles, removeLease, type LeaseHost } from './lease-files.js';
import { LockWait } from './lock-wait.js';
import { LockWatcher } from './lock-watcher.js';
import { startRenewing } from './renewals.js';

const GENERATIONS_PER_MS = 1000;

/** A lock needs these parts of the driver that takes it. */
export interface LockHost extends LeaseHost {
  log: Pick<Logger, 'info' | 'warn'>;
  /** Aborting any of these ends a wait for a lock. */
  signals?: (AbortSignal | undefined)[];
}

export class Lock {
  private readonly name: string;
  private readonly stopRenewing: () => Promise<void>;

  private constructor(
    private readonly place: Place,
    private readonly files: PlaceFiles,
    readonly generation: number,
    host: LockHost,
  ) {
    this.name = lockFileOf(generation);
    this.stopRenewing = startRenewing({
      application: host.application,
      place,
      name: this.name,
      timeoutMs: timeoutOf(host),
    });
  }

  /** Waits until no live driver holds the lock, and takes it. `onLiveHolder` may throw, to end the wait. */
  static async acquire(place: Place, host: LockHost, onLiveHolder?: (holder: string) => void): Promise<Lock> {
    const files = await openLeaseFiles(place, host);
    const watcher = new LockWatcher(files, timeoutOf(host));
    const wait = new LockWait(place, host);
    for (;;) {
      const names = await files.list();
      const holder = await watcher.liveHolderAmong(names.filter(isLockFile));
      const lock = holder === undefined ? await Lock.tryToTake(place, files, names, host) : undefined;
      if (lock) return lock;
      if (holder !== undefined && watcher.hasSeenRenewal) onLiveHolder?.(holder);
      await wait.pause(holder);
    }
  }

  /** Gives undefined if another driver tries at the same time. `names` were listed when every lock had run out. */
  private static async tryToTake(place: Place, files: PlaceFiles, names: string[], host: LockHost) {
    const generation = nextGeneration(names);
    const name = lockFileOf(generation);
    if (!(await createOrFindOwn(files, name, newLeaseRecord(timeoutOf(host))))) return undefined;
    const lock = new Lock(place, files, generation, host);
    try {
      // Of two drivers that have both created a lock, at least one sees the other's here, and gives way.
      const otherLocks = (await files.list()).filter((other) => isLockFile(other) && other !== name);
      if (otherLocks.some((other) => !names.includes(other))) {
        await lock.release();
        return undefined;
      }
      for (const expired of names.filter((other) => other.startsWith('lock-'))) await files.remove(expired);
      return lock;
    } catch (error) {
      await lock.release().catch(() => {});
      throw error;
    }
  }

  /** A successor removes this lock's file before it does anything else. */
  async isHeld(): Promise<boolean> {
    return (await this.files.get(this.name)) !== undefined;
  }

  async assertHeld(): Promise<void> {
    if (!(await this.isHeld())) throw this.lostError();
  }

  lostError(cause?: unknown): BrazierError {
    const problem = `This driver has lost its lock on ${describePlace(this.place)}.`;
    const reason = 'It was stopped or cut off for longer than spark.files.lockTimeout, and another driver took over.';
    return new BrazierError('LOCK_LOST', `${problem} ${reason} Run the job again.`, { cause });
  }

  async release(): Promise<void> {
    await this.stopRenewing();
    await removeLease(this.files, this.name);
    await this.files.removeIfEmpty();
  }
}

function timeoutOf({ application }: LockHost): number {
  return application.settings['spark.files.lockTimeout'];
}

function lockFileOf(generation: number): string {
  return `lock-${generation}`;
}

export function isLockFile(name: string): boolean {
  return /^lock-\d+$/.test(name);
}

/** The last holder removes all these files, so the clock keeps a generation from coming again. */
function nextGeneration(names: string[]): number {
  const used = names.map((name) => Number(/^[a-z]+-(\d+)$/.exec(name)?.[1] ?? 0));
  return Math.max(Date.now() * GENERATIONS_PER_MS, ...used) + randomInt(1, GENERATIONS_PER_MS);
}

/** If the answer to a request is lost, its retry finds the file that the request itself has made. */
async function createOrFindOwn(files: PlaceFiles, name: string, content: Uint8Array): Promise<boolean> {
  if (await files.create(name, content)) return true;
  const found = await files.get(name);
  return found !== undefined && Buffer.compare(found, content) === 0;
}
