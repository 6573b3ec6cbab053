import type { PlaceFiles } from '../../shared/checkpoint/files.js';
import { describeProcess, isKnownDead } from '../../shared/file-systems/process-identity.js';
import { readLeaseRecord, readRenewal, type LeaseRecord } from './lease-files.js';

/**
 * Decides when another driver's lock has run out. Clocks differ between machines, so a lock's age is counted from
 * when this process last saw it change.
 */
export class LockWatcher {
  /** A renewal proves that the holder is alive, and was not killed a moment ago. */
  hasSeenRenewal = false;
  private readonly seen = new Map<string, { renewal?: string; at: number }>();

  constructor(
    private readonly files: PlaceFiles,
    private readonly defaultTimeoutMs: number,
  ) {}

  /** Describes the holder of the first of these locks that has not run out. */
  async liveHolderAmong(names: string[]): Promise<string | undefined> {
    const holders: string[] = [];
    for (const name of names) {
      const record = await readLeaseRecord(this.files, name);
      if (await this.hasRunOut(name, record)) continue;
      holders.push(record ? `${describeProcess(record.holder)}, since ${record.createdAt}` : 'a driver');
    }
    return holders[0];
  }

  private async hasRunOut(name: string, record: LeaseRecord | undefined): Promise<boolean> {
    if (record && isKnownDead(record.holder)) return true;
    // The time is taken before the read, so that a pause of this process does not count against the holder.
    const now = performance.now();
    const renewal = await readRenewal(this.files, name);
    const seen = this.seen.get(name);
    if (seen && seen.renewal === renewal) return now - seen.at > (record?.timeoutMs ?? this.defaultTimeoutMs);
    if (seen && renewal !== undefined) this.hasSeenRenewal = true;
    this.seen.set(name, { renewal, at: performance.now() });
    return false;
  }
}
