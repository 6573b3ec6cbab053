// A driver reads a named checkpoint for as long as it runs, and another may replace that checkpoint meanwhile. The files
// of the two have different ids. A lease on an id asks other drivers to leave its files where they are.
import { randomBytes } from 'node:crypto';
import type { PlaceFiles } from '../../shared/checkpoint/files.js';
import type { Place } from '../../shared/checkpoint/place.js';
import { isKnownDead } from '../../shared/file-systems/process-identity.js';
import {
  newLeaseRecord,
  openLeaseFiles,
  readLeaseRecord,
  readRenewal,
  removeLease,
  type LeaseHost,
} from '../locks/lease-files.js';
import { startRenewing } from '../locks/renewals.js';

/** Nobody waits for a reader, so its lease can be long enough that differences between clocks do not matter. */
const LEASE_MS = 60 * 60 * 1000;
const LEASE_FILE = /^reader-(\w+)-[\da-f]+$/;

export class ReaderLeases {
  private own?: { id: string; name: string; stopRenewing(): Promise<void> };

  private constructor(
    private readonly place: Place,
    private readonly files: PlaceFiles,
    private readonly host: LeaseHost,
  ) {}

  static async open(place: Place, host: LeaseHost): Promise<ReaderLeases> {
    return new ReaderLeases(place, await openLeaseFiles(place, host), host);
  }

  /** Takes a lease on an id, in the place of any that this driver had. */
  async take(id: string): Promise<void> {
    if (this.own?.id === id) return;
    await this.release();
    const { application } = this.host;
    const name = `reader-${id}-${randomBytes(6).toString('hex')}`;
    try {
      await this.files.create(name, newLeaseRecord(LEASE_MS));
    } catch {
      // A checkpoint in a place that is read-only or full can still be read. If it is then replaced, reading fails.
      return;
    }
    this.own = { id, name, stopRenewing: startRenewing({ application, place: this.place, name, timeoutMs: LEASE_MS }) };
  }

  async release(): Promise<void> {
    const { own } = this;
    if (!own) return;
    this.own = undefined;
    await own.stopRenewing();
    await removeLease(this.files, own.name);
    await this.files.removeIfEmpty();
  }

  /** Gives the ids that some driver reads, and removes the leases that have run out. */
  async leasedIds(): Promise<Set<string>> {
    const ids = new Set<string>();
    for (const name of await this.files.list()) {
      const id = LEASE_FILE.exec(name)?.[1];
      if (id === undefined) continue;
      if (await this.isLive(name)) ids.add(id);
      else await removeLease(this.files, name);
    }
    await this.files.removeIfEmpty();
    return ids;
  }

  private async isLive(name: string): Promise<boolean> {
    const record = await readLeaseRecord(this.files, name);
    // A driver that is still writing its lease has yet to check which id is current.
    if (!record) return (await this.files.get(name)) !== undefined;
    const renewedAt = (await readRenewal(this.files, name)) ?? record.createdAt;
    return !isKnownDead(record.holder) && Date.now() - Date.parse(renewedAt) < record.timeoutMs;
  }
}
