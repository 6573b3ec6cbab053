// These checks refuse a save because of what its folder holds, or what its job reads.
import { BrazierError } from '../../shared/errors.js';
import { concurrently } from '../../shared/file-systems/concurrently.js';
import type { Entry, FileSystem } from '../../shared/file-systems/file-system.js';
import { isS3, isStaging, isVisibleWithin, isWithin, segmentsOf } from '../../shared/file-systems/paths.js';
import { controlFolderOf } from '../../shared/file-systems/save-intent.js';
import { addsToFolder, type SaveRequest } from './save.js';

/** Makes the checks that need no lock. It resolves to whether the folder is there for anything but running saves. */
export async function checkBeforeLocking(fileSystem: FileSystem, save: SaveRequest): Promise<boolean> {
  const { folder, mode, commitId } = save;
  const found = await fileSystem.stat(folder);
  if (!found) return false;
  if (!found.isFolder) throw new BrazierError('OUTPUT_EXISTS', `${folder} is a file. A save makes a folder of files.`);
  if (mode === 'overwrite') await refuseRootOrWorkingFolder(fileSystem, folder);
  if (mode !== 'error') return true;
  const entries = await fileSystem.list(folder);
  if (entries.length === 0) throw emptyOutputExists(folder);
  if (entries.every((entry) => isSaveInProgress(folder, entry))) return false;
  const mayBeUnfinished = entries.some(({ path }) => path === controlFolderOf(folder));
  const mayBeOwnCommit = commitId !== undefined;
  if (!mayBeUnfinished && !mayBeOwnCommit) throw outputExists(folder);
  return true;
}

export async function refuseExistingOutput(fileSystem: FileSystem, folder: string): Promise<void> {
  for (const entry of await fileSystem.list(folder)) {
    if (isSaveInProgress(folder, entry)) continue;
    // Some S3 servers go on listing a folder after its last key is removed.
    if (isS3(folder) && entry.isFolder && !(await fileSystem.stat(entry.path))) continue;
    throw outputExists(folder);
  }
}

export async function refuseOwnInput(fileSystem: FileSystem, inputs: string[], folder: string): Promise<void> {
  const canonicalInputs = await concurrently(inputs, (path) => fileSystem.canonical(path));
  const canonicalFolder = await fileSystem.canonical(folder);
  const own = [...inputs, ...canonicalInputs].find((path) => isWithin(path, folder) || isWithin(path, canonicalFolder));
  if (own === undefined) return;
  const advice = "Save to another folder, or replace partitions with mode 'overwritePartitions'.";
  throw new BrazierError('OUTPUT_IS_INPUT', `The job reads ${own}, so it cannot overwrite ${folder}. ${advice}`);
}

/** An overwrite would remove the kept records, and a reader of the folder would take them for rows. */
export function refuseBadRecordsInOutput(save: SaveRequest): void {
  const isInOutput = addsToFolder(save) ? isVisibleWithin : isWithin;
  for (const { badRecordsFolder } of save.listings?.() ?? []) {
    if (badRecordsFolder === undefined || !isInOutput(badRecordsFolder, save.folder)) continue;
    const problem = `badRecordsPath ${badRecordsFolder} is within the output folder ${save.folder}.`;
    throw new BrazierError('INVALID_OPTION', `${problem} Choose another folder for the bad records.`);
  }
}

/** Tells whether a file or folder is one of those that saves keep in their folder until they end. */
export function isSaveInProgress(folder: string, { path }: Pick<Entry, 'path'>): boolean {
  return isWithin(path, controlFolderOf(folder)) || isStaging(path, folder);
}

async function refuseRootOrWorkingFolder(fileSystem: FileSystem, folder: string): Promise<void> {
  const isRoot = segmentsOf(folder).segments.length === 0;
  if (!isRoot && !isWithin(process.cwd(), await fileSystem.canonical(folder))) return;
  const problem = `Overwriting ${folder} would empty a whole bucket, or the working folder.`;
  throw new BrazierError('INVALID_PATH', `${problem} Save to a folder within it.`);
}

function emptyOutputExists(folder: string): BrazierError {
  const problem = `Output folder ${folder} already exists, and is empty. A killed save can leave such a folder.`;
  return new BrazierError('OUTPUT_EXISTS', `${problem} Set mode to 'overwrite', or run: brazier recover ${folder}`);
}

function outputExists(folder: string): BrazierError {
  const advice = "Choose another path, or set mode to 'overwrite', 'append' or 'overwritePartitions'.";
  return new BrazierError('OUTPUT_EXISTS', `Output folder ${folder} already exists. ${advice}`);
}
