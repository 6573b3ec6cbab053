// A stream's save publishes one more file, which names the query and the batch. It takes the place of the query's last
// one, so a folder has one such record for each query however many batches there were.
import { messageOf } from '../../shared/errors.js';
import type { FileInfo, Staging } from '../../shared/file-systems/file-system.js';
import { childOf, nameOf } from '../../shared/file-systems/paths.js';
import { readIntents, SAVE_FORMAT, successFileOf, type Intent } from '../../shared/file-systems/save-intent.js';
import { COMMIT_RECORD_PREFIX } from './commit-ids.js';
import type { LockedFolder } from './locked-folder.js';

const RECORD_PREFIX = `${COMMIT_RECORD_PREFIX}stream-`;
const RECORD_NAME = new RegExp(`^${RECORD_PREFIX}([\\da-f-]{36})-(\\d+)-`);

/** Gives the latest batch of each query that has a record among these files, by the query's id. */
export function lastBatchIdsAmong(files: { path: string }[]): Map<string, number> {
  const lastIds = new Map<string, number>();
  for (const { path } of files) {
    const [, queryId, batchId] = RECORD_NAME.exec(nameOf(path)) ?? [];
    if (queryId !== undefined) lastIds.set(queryId, Math.max(Number(batchId), lastIds.get(queryId) ?? 0));
  }
  return lastIds;
}

export interface StreamBatch {
  stream: StreamCommits;
  id: number;
}

/** This holds what one run of a streaming query knows of its commits to a folder. */
export class StreamCommits {
  /** The folder had these commit records, and this version of _SUCCESS, after the run's last commit. */
  private last?: { successFileVersion: string; records: FileInfo[] };

  constructor(private readonly queryId: string) {}

  /**
   * Gives the files against which a batch is checked. If the folder's last save was the batch before, that has checked
   * all the others, and only its record is given. So a batch takes no longer as the folder grows.
   */
  async filesToCheckIn(output: LockedFolder): Promise<FileInfo[]> {
    const { fileSystem, folder } = output;
    const { last } = this;
    if (last && last.successFileVersion === (await successFileVersionOf(output))) {
      const unfinished = await readIntents(fileSystem, folder);
      if (unfinished.length === 0) return last.records;
    }
    return fileSystem.listAll(folder);
  }

  hasCommitted(batchId: number, folder: string, files: FileInfo[]): boolean {
    return (lastBatchIdsAmong(this.recordsAmong(files, folder)).get(this.queryId) ?? -1) >= batchId;
  }

  /** The name ends with the save's id, so that a late removal of one attempt's record cannot hit another's. */
  recordOf(batchId: number, { folder, id }: Staging): { path: string; content: string } {
    const content = JSON.stringify({ format: SAVE_FORMAT, queryId: this.queryId, batchId });
    return { path: `${this.recordPathStart(folder)}${batchId}-${id}`, content };
  }

  /** Removes the records that a commit has superseded. The batch is committed, so a failure here is only logged. */
  async noteCommit(output: LockedFolder, intent: Intent, earlierFiles: FileInfo[]): Promise<void> {
    const { fileSystem, folder, lock, log } = output;
    const wasChecked = earlierFiles === this.last?.records;
    this.last = undefined;
    try {
      await fileSystem.remove(this.recordsAmong(earlierFiles, folder).map(({ path }) => path));
      const successFileVersion = await successFileVersionOf(output);
      const records = this.recordsAmong(intent.files, folder).map(({ path, size }) => ({ path, size, version: '' }));
      // A batch that wrote no file has not compared its column types with those in the folder.
      if (intent.files.length === records.length && !wasChecked) return;
      // Without the lock, the _SUCCESS file could be that of a successor's save.
      if (successFileVersion !== undefined && (await lock.isHeld())) this.last = { successFileVersion, records };
    } catch (error) {
      log.warn(`The batch in ${folder} is committed, but an earlier record may be left: ${messageOf(error)}`);
    }
  }

  private recordsAmong<File extends { path: string }>(files: File[], folder: string): File[] {
    const start = this.recordPathStart(folder);
    return files.filter(({ path }) => path.startsWith(start));
  }

  private recordPathStart(folder: string): string {
    return childOf(folder, `${RECORD_PREFIX}${this.queryId}-`);
  }
}

/** Every commit to the folder changes this value. */
async function successFileVersionOf({ fileSystem, folder }: LockedFolder): Promise<string | undefined> {
  const successFile = await fileSystem.statFile(successFileOf(folder));
  return successFile?.saveId ?? successFile?.version;
}
