// Takes an output folder's lock, and recovers earlier saves. A save to `table/day=1` and a save to `table`
// change the same files, so they take turns too. The inner one never waits while it holds its lock.
import { hasCode, messageOf } from '../../shared/errors.js';
import { concurrently } from '../../shared/file-systems/concurrently.js';
import { fileSystemFor, type FileInfo, type FileSystem } from '../../shared/file-systems/file-system.js';
import { nameOf, parentOf, relativePath } from '../../shared/file-systems/paths.js';
import { isDenied } from '../../shared/file-systems/s3-errors.js';
import { CONTROL_FOLDER, controlFolderOf, enclosingTablesOf } from '../../shared/file-systems/save-intent.js';
import { fullOutputError } from '../../shared/formats/output/output-errors.js';
import { isLockFile, Lock, type LockHost } from '../locks/lock.js';
import { LockedFolder } from './locked-folder.js';
import { partitionKeysOf } from './partition-layout.js';
import { recover, type Recovery } from './recover.js';

export interface TakenFolder {
  output: LockedFolder;
  recoveries: Recovery[];
  /** These are all the files below the folder, after the recovery. */
  files: FileInfo[];
}

/** Runs `use` while this driver holds the lock of a folder that it has recovered. `listFiles` lists it before that. */
export async function withLockedFolder<T>(
  folder: string,
  host: LockHost,
  use: (taken: TakenFolder) => Promise<T>,
  listFiles = ({ fileSystem }: LockedFolder) => fileSystem.listAll(folder),
) {
  const output = await lockAfterEnclosingSaves(folder, host);
  try {
    const { fileSystem } = output;
    const listed = await listFiles(output);
    const innerFolders = innerFoldersWithSaves(folder, listed).filter((inner) => isPartitionOf(folder, inner));
    for (const inner of innerFolders) await recoverInnerFolder(inner, host);
    const recoveries = await recover(output);
    const hasChanged = innerFolders.length > 0 || recoveries.length > 0;
    return await use({ output, recoveries, files: hasChanged ? await fileSystem.listAll(folder) : listed });
  } catch (error) {
    // If the lock cannot even be read, the failure is the server's and not a successor's.
    const isHeld = await output.lock.isHeld().catch(() => true);
    if (isHeld) throw error;
    await output.leaveToSuccessor().catch(() => {});
    throw hasCode(error, 'LOCK_LOST') ? error : output.lock.lostError(error);
  } finally {
    await release(output);
  }
}

/** Finds the folders below `folder` to which a save is running, or was cut short. */
export function innerFoldersWithSaves(folder: string, files: FileInfo[]): string[] {
  const controlFolders = files.map(({ path }) => parentOf(path)).filter((path) => nameOf(path) === CONTROL_FOLDER);
  return [...new Set(controlFolders.map(parentOf))].filter((inner) => inner !== folder);
}

/** Waits for the save to a folder within one that this driver has locked, or recovers it. */
export async function recoverInnerFolder(inner: string, host: LockHost): Promise<void> {
  const output = await lockFolder(inner, host);
  try {
    await recover(output);
  } finally {
    await release(output);
  }
  await output.fileSystem.removeIfEmpty(inner);
}

/** Calls `recoverInnerFolder` for the partition folders of some files, without a listing of the whole folder. */
export async function recoverPartitionsOf(files: { path: string }[], output: LockedFolder, host: LockHost) {
  const { fileSystem, folder } = output;
  const partitions = new Set(files.map(({ path }) => parentOf(path)));
  // The loop also visits the parents that it adds, and so climbs up to the output folder.
  for (const partition of partitions) {
    if (partition !== folder) partitions.add(parentOf(partition));
  }
  partitions.delete(folder);
  const controlFiles = await concurrently([...partitions], (partition) => fileSystem.list(controlFolderOf(partition)));
  for (const inner of innerFoldersWithSaves(folder, controlFiles.flat())) await recoverInnerFolder(inner, host);
}

function isPartitionOf(folder: string, inner: string): boolean {
  return partitionKeysOf(`${relativePath(folder, inner)}/`) !== undefined;
}

async function lockAfterEnclosingSaves(folder: string, host: LockHost): Promise<LockedFolder> {
  const recovered = new Set<string>();
  for (;;) {
    const output = await lockFolder(folder, host);
    const table = await enclosingTableInUse(output.fileSystem, folder, recovered).catch(async (error: unknown) => {
      await release(output);
      throw error;
    });
    if (table === undefined) return output;
    await release(output);
    await withLockedFolder(table, host, async () => {});
    recovered.add(table);
  }
}

/** An intent that outlasts a recovery is that of a lost save, which is not waited for again. */
async function enclosingTableInUse(fileSystem: FileSystem, folder: string, recovered: Set<string>) {
  for (const table of enclosingTablesOf(folder)) {
    const entries = await fileSystem.list(controlFolderOf(table)).catch((error: unknown) => {
      if (isDenied(error)) return [];
      throw error;
    });
    const names = entries.map(({ path }) => nameOf(path));
    const hasIntent = names.some((name) => name.startsWith('intent-'));
    if (names.some(isLockFile) || (hasIntent && !recovered.has(table))) return table;
  }
  return undefined;
}

async function lockFolder(folder: string, host: LockHost): Promise<LockedFolder> {
  const fileSystem = await fileSystemFor(folder, host.application.settings);
  const lock = await Lock.acquire({ kind: 'folder', folder }, host).catch((error: unknown) => {
    throw hasCode(error, 'DISK_FULL') ? fullOutputError(folder) : error;
  });
  return new LockedFolder(fileSystem, folder, lock, host.log);
}

async function release({ lock, log, folder }: LockedFolder): Promise<void> {
  await lock.release().catch((error: unknown) => {
    log.warn(`The lock on ${folder} could not be released, and will run out: ${messageOf(error)}`);
  });
}
