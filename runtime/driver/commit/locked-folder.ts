import { randomBytes } from 'node:crypto';
import { messageOf } from '../../shared/errors.js';
import { concurrently } from '../../shared/file-systems/concurrently.js';
import type { FileSystem, StagedEntry, StagedFile, Staging } from '../../shared/file-systems/file-system.js';
import { isHidden, isS3, nameOf, parentOf, relativePath } from '../../shared/file-systems/paths.js';
import {
  controlFolderOf,
  intentPathOf,
  readIntents,
  successFileOf,
  type Intent,
} from '../../shared/file-systems/save-intent.js';
import { isOutputName } from '../../shared/formats/output/output-path.js';
import type { Lock, LockHost } from '../locks/lock.js';
import { isCommitRecord } from './commit-ids.js';
import { partitionKeysOf } from './partition-layout.js';
import { whileReserved } from './reserved-paths.js';

const REMOVALS_PER_CHECK = 1000;

/**
 * A LockedFolder is an output folder whose lock this driver has taken. It has the steps that commits and recoveries
 * share. A driver may be paused at any moment, and wake when a successor has the lock. So each step must be harmless
 * however late it comes.
 */
export class LockedFolder {
  private hasWarnedOfLeftovers = false;
  private hasRemovedSuccessFile = false;
  private readonly ownStaged: StagedEntry[] = [];

  constructor(
    readonly fileSystem: FileSystem,
    readonly folder: string,
    readonly lock: Lock,
    readonly log: LockHost['log'],
  ) {}

  /** The lock is checked afterwards, so any successor comes later, and finds the staging to drop. */
  async openStaging(): Promise<Staging> {
    const staging = { folder: this.folder, id: randomBytes(6).toString('hex'), suffix: '' };
    this.ownStaged.push(...(await this.fileSystem.stager.open(staging)));
    await this.lock.assertHeld();
    return staging;
  }

  async stage(staging: Staging, path: string, content: string): Promise<StagedFile> {
    const file = await this.fileSystem.stager.stage(staging, path, content);
    this.ownStaged.push(file);
    return file;
  }

  /** Notes the files that this driver's tasks have staged. */
  addStagedByTasks(files: StagedFile[]): void {
    for (const file of files) this.ownStaged.push(file);
  }

  /** Files that replace others go late, so that most failures can still be taken back. */
  async publishAll(files: StagedFile[], saveId: string): Promise<void> {
    const data = files.filter(({ path }) => !isCommitRecord(path));
    const added = data.filter(({ replaces }) => replaces === undefined);
    const replacing = data.filter(({ replaces }) => replaces !== undefined);
    const records = files.filter(({ path }) => isCommitRecord(path));
    for (const group of [added, replacing, records]) await concurrently(group, (file) => this.publish(file, saveId));
  }

  /** A request whose answer was lost fails when it is retried, although it has worked. */
  async publish(file: StagedFile, saveId: string): Promise<void> {
    const { stager } = this.fileSystem;
    try {
      await stager.publish(file);
    } catch (error) {
      if (!(await stager.isPublished(file, saveId))) throw error;
      // A local file does not say which save it is from, so it may be a successor's.
      if (!isS3(this.folder)) await this.lock.assertHeld();
    }
  }

  async removePublished(staging: Staging, paths: string[]): Promise<void> {
    await whileReserved(this.fileSystem, this.folder, this.lock.generation, paths, async () => {
      for (let at = 0; at < paths.length; at += REMOVALS_PER_CHECK) {
        await this.lock.assertHeld();
        await this.fileSystem.stager.removePublished(staging, paths.slice(at, at + REMOVALS_PER_CHECK));
      }
    });
  }

  async removeSuccessFile(staging: Staging): Promise<void> {
    await this.lock.assertHeld();
    this.hasRemovedSuccessFile = true;
    await this.fileSystem.stager.removePublished(staging, [successFileOf(this.folder)]);
  }

  async writeSuccessFile(staging: Staging): Promise<void> {
    const file = await this.stage(staging, successFileOf(this.folder), '');
    await this.lock.assertHeld();
    await this.publish(file, staging.id);
  }

  async removeIntents(intents: Intent[]): Promise<void> {
    // The oldest goes first, as it would count again if the intent that has superseded it were gone.
    for (const { generation } of intents.toSorted((a, b) => a.generation - b.generation)) {
      await this.fileSystem.remove([intentPathOf(this.folder, generation)]);
    }
  }

  /**
   * Drops all that any save has staged here, after which no earlier holder can publish anything. `known` are dropped
   * even where the server does not let this driver list uploads, and only a failure to drop those is an error.
   */
  async dropStaged(known: StagedEntry[] = []): Promise<void> {
    const { stager } = this.fileSystem;
    const listed = await stager.list(this.folder).catch((error: unknown) => this.warnOfLeftovers(error));
    // If the lock is still held after the listing, none of the listed files belongs to a successor.
    await this.lock.assertHeld();
    if (listed === undefined) return stager.drop(known);
    try {
      await stager.drop(listed.filter(({ path }) => this.isStagedHere(path)));
    } catch (error) {
      if (known.length > 0) throw error;
      this.warnOfLeftovers(error);
    }
  }

  /** After the lock is lost, this undoes what the successor cannot know of. */
  async leaveToSuccessor(): Promise<void> {
    const { fileSystem, folder } = this;
    const intents = await readIntents(fileSystem, folder);
    // The successor may be finishing this very save.
    if (intents.some(({ generation }) => generation === this.lock.generation)) return;
    await fileSystem.stager.drop(this.ownStaged);
    // S3 has no way to refuse a late removal, so this driver's may have hit the _SUCCESS of its successor.
    if (!isS3(folder) || !this.hasRemovedSuccessFile || intents.length > 0) return;
    const hasData = (await fileSystem.list(folder)).some(({ path }) => !isHidden(path));
    if (hasData) await fileSystem.create(successFileOf(folder), '');
  }

  /** Uploads of other tools, and those of saves to other folders within this one, are left alone. */
  private isStagedHere(path: string): boolean {
    const { folder } = this;
    if (!isS3(folder) || parentOf(path) === controlFolderOf(folder)) return true;
    if (parentOf(path) === folder && (path === successFileOf(folder) || isCommitRecord(path))) return true;
    return isOutputName(nameOf(path)) && partitionKeysOf(relativePath(folder, path)) !== undefined;
  }

  private warnOfLeftovers(error: unknown): undefined {
    if (this.hasWarnedOfLeftovers) return;
    this.hasWarnedOfLeftovers = true;
    this.log.warn(`Unfinished files may be left, hidden, in ${this.folder}: ${messageOf(error)}`);
  }
}
