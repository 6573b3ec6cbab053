import { randomBytes } from 'node:crypto';
import type { PlaceFiles } from '../../shared/checkpoint/files.js';
import {
  encodeJson,
  FORMAT_VERSION,
  MANIFEST_FILE,
  parseManifest,
  parsePart,
  partFile,
  type Manifest,
  type Part,
} from '../../shared/checkpoint/format.js';
import { describePlace, type Place } from '../../shared/checkpoint/place.js';
import { concurrently } from '../../shared/file-systems/concurrently.js';
import type { Lock, LockHost } from '../locks/lock.js';
import type { ReaderLeases } from './reader-leases.js';

/**
 * The driver reads and writes a checkpoint's manifest and part files through this class. Tasks write the chunks, which
 * hold the records. Other drivers may use a named checkpoint too, so it is changed only under its lock, and each reader
 * takes a lease that keeps the files which it reads from being removed.
 */
export class StoredCheckpoint {
  /** This is absent if there is no manifest, or if it is damaged. */
  manifest?: Manifest;
  /** These are the committed partitions. */
  parts = new Map<number, Part>();
  hasDamagedManifest = false;
  private lock?: Lock;

  constructor(
    readonly place: Place,
    private readonly files: PlaceFiles,
    private readonly readers?: ReaderLeases,
  ) {}

  get missing(): number[] {
    const partitions = Array.from({ length: this.manifest!.numPartitions }, (_, partition) => partition);
    return partitions.filter((partition) => !this.parts.has(partition));
  }

  get isComplete(): boolean {
    return this.parts.size === this.manifest?.numPartitions;
  }

  async load(): Promise<void> {
    this.parts.clear();
    await this.loadAndLeaseManifest();
    if (!this.manifest) return;
    const { id } = this.manifest;
    await concurrently(this.missing, async (partition) => {
      const stored = await this.files.get(partFile(id, partition));
      const part = stored && parsePart(stored);
      if (part) this.parts.set(partition, part);
    });
    this.forgetBrokenParts(new Set(await this.files.list()));
  }

  /** Waits for the lock, and loads what its last holder has left before it runs `change`. */
  async whileLocked(host: LockHost, change: () => Promise<void>): Promise<void> {
    const { Lock } = await import('../locks/lock.js');
    const lock = await Lock.acquire(this.place, host);
    this.lock = lock;
    try {
      await this.load();
      await change();
    } finally {
      this.lock = undefined;
      // A lock that cannot be released expires by itself, so the failure is ignored.
      await lock.release().catch(() => {});
    }
  }

  /** Writes a manifest with a new id and no partitions. It removes earlier files that no other driver reads. */
  async startOver(description: Omit<Manifest, 'format' | 'id' | 'createdAt'>): Promise<void> {
    const id = randomBytes(4).toString('hex');
    await this.readers?.take(id);
    await this.lock?.assertHeld();
    // The manifest goes first. A reader whose lease comes too late to be seen below then finds it gone.
    if (this.manifest || this.hasDamagedManifest) await this.files.remove(MANIFEST_FILE);
    this.parts.clear();
    this.manifest = { ...description, format: FORMAT_VERSION, id, createdAt: new Date().toISOString() };
    this.hasDamagedManifest = false;
    await this.removeUnusedFiles();
    await this.put(MANIFEST_FILE, this.manifest);
  }

  /**
   * Replaces the fingerprint and leaves the records as they are. It does nothing if another driver has replaced them
   * meanwhile.
   */
  async replaceFingerprint(host: LockHost, fingerprint: Manifest['fingerprint']): Promise<void> {
    const { Lock } = await import('../locks/lock.js');
    const lock = await Lock.acquire(this.place, host);
    try {
      const { manifest } = await this.readManifest();
      if (!manifest || manifest.id !== this.manifest!.id) return;
      await lock.assertHeld();
      this.manifest = { ...manifest, fingerprint };
      await this.files.put(MANIFEST_FILE, encodeJson(this.manifest));
    } finally {
      await lock.release();
    }
  }

  /**
   * Commits a partition by writing its part file, which lists the chunks of one task attempt. There is no commit of the
   * whole checkpoint: it is complete once every partition has its part file.
   */
  async commit(partition: number, part: Part): Promise<void> {
    await this.put(partFile(this.manifest!.id, partition), part);
    this.parts.set(partition, part);
  }

  async commitAll(parts: Map<number, Part>): Promise<void> {
    await concurrently([...parts], ([partition, part]) => this.commit(partition, part));
  }

  async uncommit(): Promise<void> {
    const partitions = [...this.parts.keys()];
    await concurrently(partitions, (partition) => this.files.remove(partFile(this.manifest!.id, partition)));
    this.parts.clear();
  }

  /** Forgets each partition that has lost a file, and writes the manifest again if it is missing. */
  async verify(): Promise<void> {
    const present = new Set(await this.files.list());
    await this.lock?.assertHeld();
    this.forgetBrokenParts(present);
    if (!present.has(MANIFEST_FILE)) await this.put(MANIFEST_FILE, this.manifest!);
  }

  /** Removes the chunks of attempts that failed or lost a race, and earlier computations that nobody reads. */
  async removeUnusedFiles(): Promise<void> {
    const used = new Set([MANIFEST_FILE, ...[...this.parts].flatMap((entry) => this.filesOf(...entry))]);
    const leasedIds = (await this.readers?.leasedIds()) ?? new Set();
    leasedIds.delete(this.manifest!.id);
    const unused = (await this.files.list()).filter((file) => !used.has(file) && !leasedIds.has(idOf(file)));
    // If the lock is still held after the listing, none of the listed files belongs to its next holder.
    await this.lock?.assertHeld();
    await concurrently(unused, (file) => this.files.remove(file));
  }

  /** Gives up this driver's lease. The last reader of a computation that has been replaced removes its files. */
  async close(): Promise<void> {
    await this.readers?.release();
    if (!this.readers || !this.manifest) return;
    const { id } = this.manifest;
    const current = await this.readManifest();
    const leasedIds = await this.readers.leasedIds();
    if (!current.manifest || current.manifest.id === id || leasedIds.has(id)) return;
    const own = (await this.files.list()).filter((file) => idOf(file) === id);
    await concurrently(own, (file) => this.files.remove(file));
  }

  /** The manifest is read again after the lease is taken, as it may have been replaced just before. */
  private async loadAndLeaseManifest(): Promise<void> {
    let leasedId: string | undefined;
    for (;;) {
      const { manifest, exists } = await this.readManifest();
      this.manifest = manifest;
      this.hasDamagedManifest = exists && !manifest;
      if (!manifest) return this.readers?.release();
      if (manifest.id === leasedId) return;
      leasedId = manifest.id;
      await this.readers?.take(leasedId);
    }
  }

  private async readManifest(): Promise<{ manifest?: Manifest; exists: boolean }> {
    const bytes = await this.files.get(MANIFEST_FILE);
    return { manifest: bytes && parseManifest(bytes, describePlace(this.place)), exists: bytes !== undefined };
  }

  /**
   * The lock is checked before a file is replaced, so that a driver which has lost it cannot overwrite the files of the
   * next holder.
   */
  private async put(file: string, content: Manifest | Part): Promise<void> {
    const bytes = encodeJson(content);
    if (this.lock && (await this.files.create(file, bytes))) return;
    await this.lock?.assertHeld();
    await this.files.put(file, bytes);
  }

  private forgetBrokenParts(present: Set<string>): void {
    for (const [partition, part] of this.parts) {
      if (!this.filesOf(partition, part).every((file) => present.has(file))) this.parts.delete(partition);
    }
  }

  private filesOf(partition: number, { chunks }: Part): string[] {
    return [partFile(this.manifest!.id, partition), ...chunks.map(({ file }) => file)];
  }
}

/** The names of part files and chunks begin with the id of their manifest. */
function idOf(file: string): string {
  return file.split('-')[0];
}
