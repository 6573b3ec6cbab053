import { randomUUID } from 'node:crypto';
import { explainFullDisk } from '../disk/full-disk.js';
import type { FileSystem } from '../file-systems/file-system.js';
import { childOf } from '../file-systems/paths.js';
import { splitEntries } from './entries.js';
import { encodeMemoFile, FILE_ENDING } from './file-format.js';

/** A result is written at most this many milliseconds after it was added, or once the write before it has ended. */
const FLUSH_INTERVAL_MS = 1000;
/** A smaller file is written again with the next results, or a slow service would get a file for each of its records. */
const FULL_FILE_BYTES = 2 ** 20;
/** Adding waits for a write once this much is held. */
const MAX_HELD_BYTES = 4 * 2 ** 20;

/** Writes the new results of one task to the folder of its range. */
export class MemoWriter {
  private path: string;
  /** These are the entries of the file at `path`, followed by those that are not written yet. */
  private held: Uint8Array[] = [];
  private heldBytes = 0;
  private hasUnwritten = false;
  private timer?: NodeJS.Timeout;
  /** Writes run one after another. Once one has failed, all later calls fail with its error. */
  private writes = Promise.resolve();
  private hasFailed = false;

  constructor(
    private readonly fileSystem: FileSystem,
    private readonly folder: string,
  ) {
    this.path = this.newPath();
  }

  async add(entries: Uint8Array): Promise<void> {
    this.held.push(entries);
    this.heldBytes += entries.length;
    this.hasUnwritten = true;
    if (this.hasFailed || this.heldBytes >= MAX_HELD_BYTES) return this.flush();
    // The task hears of a failure with its next call.
    this.timer ??= setTimeout(() => this.flush().catch(() => {}), FLUSH_INTERVAL_MS);
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writes = this.writes.then(() => this.write());
    return this.writes;
  }

  private async write(): Promise<void> {
    if (!this.hasUnwritten) return;
    const { path, held } = this;
    this.hasUnwritten = false;
    if (this.heldBytes >= FULL_FILE_BYTES) {
      this.path = this.newPath();
      this.held = [];
      this.heldBytes = 0;
    }
    try {
      await this.fileSystem.write(path, encodeMemoFile(held.flatMap(splitEntries)));
    } catch (error) {
      this.hasFailed = true;
      throw explainFullDisk(error, this.folder, 'spark.checkpoint.dir');
    }
  }

  private newPath(): string {
    return childOf(this.folder, randomUUID() + FILE_ENDING);
  }
}
