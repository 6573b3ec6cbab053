import { randomBytes } from 'node:crypto';
import type { CheckpointFiles } from '../../checkpoint/files.js';
import {
  encodeJson,
  FORMAT_VERSION,
  MANIFEST_FILE,
  parseManifest,
  parsePart,
  partFile,
  type Manifest,
  type Part,
} from '../../checkpoint/format.js';
import { describePlace, type Place } from '../../checkpoint/place.js';

const FILES_AT_ONCE = 32;

/** What the driver reads and writes of one checkpoint: all but the chunks. */
export class StoredCheckpoint {
  /** Absent if there is none, or if it is damaged. */
  manifest?: Manifest;
  /** By partition, those that are committed. */
  parts = new Map<number, Part>();
  hasDamagedManifest = false;

  constructor(
    readonly place: Place,
    private readonly files: CheckpointFiles,
  ) {}

  get missing(): number[] {
    const partitions = Array.from({ length: this.manifest!.numPartitions }, (_, partition) => partition);
    return partitions.filter((partition) => !this.parts.has(partition));
  }

  get isComplete(): boolean {
    return this.parts.size === this.manifest?.numPartitions;
  }

  async load(): Promise<void> {
    const bytes = await this.files.get(MANIFEST_FILE);
    this.manifest = bytes && parseManifest(bytes, describePlace(this.place));
    this.hasDamagedManifest = bytes !== undefined && !this.manifest;
    this.parts.clear();
    if (!this.manifest) return;
    const { id } = this.manifest;
    await inGroups(this.missing, async (partition) => {
      const stored = await this.files.get(partFile(id, partition));
      const part = stored && parsePart(stored);
      if (part) this.parts.set(partition, part);
    });
    await this.verify();
  }

  /** Discards all that is stored. */
  async begin(description: Omit<Manifest, 'format' | 'id' | 'createdAt'>): Promise<void> {
    await this.files.removeAll();
    this.parts.clear();
    const id = randomBytes(4).toString('hex');
    this.manifest = { format: FORMAT_VERSION, id, createdAt: new Date().toISOString(), ...description };
    await this.files.put(MANIFEST_FILE, encodeJson(this.manifest));
  }

  async commit(partition: number, part: Part): Promise<void> {
    await this.files.put(partFile(this.manifest!.id, partition), encodeJson(part));
    this.parts.set(partition, part);
  }

  commitAll(parts: Map<number, Part>): Promise<void> {
    return inGroups([...parts], ([partition, part]) => this.commit(partition, part));
  }

  async uncommit(): Promise<void> {
    await inGroups([...this.parts.keys()], (partition) => this.files.remove(partFile(this.manifest!.id, partition)));
    this.parts.clear();
  }

  /** Forgets the partitions of which a file is gone. */
  async verify(): Promise<void> {
    const present = new Set(await this.files.list());
    for (const [partition, part] of this.parts) {
      if (!this.filesOf(partition, part).every((file) => present.has(file))) this.parts.delete(partition);
    }
    if (!present.has(MANIFEST_FILE)) await this.files.put(MANIFEST_FILE, encodeJson(this.manifest!));
  }

  /** Removes the chunks of attempts that failed or lost a race. */
  async sweep(): Promise<void> {
    const used = new Set([MANIFEST_FILE, ...[...this.parts].flatMap((entry) => this.filesOf(...entry))]);
    const unused = (await this.files.list()).filter((file) => !used.has(file));
    await inGroups(unused, (file) => this.files.remove(file));
  }

  private filesOf(partition: number, { chunks }: Part): string[] {
    return [partFile(this.manifest!.id, partition), ...chunks.map(({ file }) => file)];
  }
}

async function inGroups<T>(items: T[], act: (item: T) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < items.length; at += FILES_AT_ONCE)
    await Promise.all(items.slice(at, at + FILES_AT_ONCE).map(act));
}
