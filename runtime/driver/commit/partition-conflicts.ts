// A job may replace partitions that it reads. These checks keep such a save from losing or repeating rows.
import { BrazierError, hasCode } from '../../shared/errors.js';
import { concurrently } from '../../shared/file-systems/concurrently.js';
import type { FileInfo, FileSystem, StagedFile } from '../../shared/file-systems/file-system.js';
import { separatePaths } from '../../shared/file-systems/input-paths.js';
import { listInputs, type InputListing } from '../../shared/file-systems/list-inputs.js';
import { isWithin, parentOf } from '../../shared/file-systems/paths.js';
import type { Settings } from '../../shared/settings/settings.js';
import { partitionOf, typedPartitionOf } from './partition-layout.js';

interface PartitionSave {
  fileSystem: FileSystem;
  settings: Settings;
  folder: string;
  /** The save replaces all files in these folders. */
  partitionFolders: string[];
  /** These files hold the folder's rows now. */
  dataFiles: FileInfo[];
  staged: StagedFile[];
}

/** The caller holds the lock, so what is checked here still holds at the commit. */
export async function refusePartitionConflicts(save: PartitionSave, listings: InputListing[]): Promise<void> {
  const { fileSystem } = save;
  const replaced = new Set(await concurrently(save.partitionFolders, (path) => fileSystem.canonical(path)));
  for (const listing of listings) {
    const files = await withCanonicalPaths(fileSystem, listing.files);
    const listed = versionsWithin(replaced, files);
    if (listed.size === 0 && !(await readsFolder(save, listing, files))) continue;
    refuseRespeltPartitions(save);
    const current = versionsWithin(replaced, await withCanonicalPaths(fileSystem, await listAgain(save, listing)));
    const changed = [...current.keys(), ...listed.keys()].find((path) => listed.get(path) !== current.get(path));
    if (changed !== undefined) throw changedSinceListing(parentOf(changed));
  }
}

/** A link may lead to the folder by another path. */
function withCanonicalPaths(fileSystem: FileSystem, files: FileInfo[]): Promise<FileInfo[]> {
  return concurrently(files, async (file) => ({ ...file, path: await fileSystem.canonical(file.path) }));
}

function versionsWithin(folders: Set<string>, files: FileInfo[]): Map<string, string> {
  const isInFolders = (path: string): boolean => path !== '/' && (folders.has(path) || isInFolders(parentOf(path)));
  return new Map(files.filter(({ path }) => isInFolders(path)).map(({ path, version }) => [path, version]));
}

/** The paths count too, because the folder may have had no files when it was listed. */
async function readsFolder(save: PartitionSave, { paths }: InputListing, files: FileInfo[]): Promise<boolean> {
  const { fileSystem, folder, settings } = save;
  const canonicalFolder = await fileSystem.canonical(folder);
  if (files.some(({ path }) => isWithin(path, canonicalFolder))) return true;
  const given = await separatePaths(paths.list, paths.base, settings);
  return given.some((path) => isWithin(path, folder));
}

async function listAgain({ folder, settings, dataFiles }: PartitionSave, { paths }: InputListing): Promise<FileInfo[]> {
  // A reader would take a folder with nothing but this save's staged files for an unfinished one.
  if (dataFiles.length === 0) return [];
  try {
    return await listInputs(paths, settings);
  } catch (error) {
    throw hasCode(error, 'INPUT_NOT_FOUND') ? changedSinceListing(folder) : error;
  }
}

function changedSinceListing(folder: string): BrazierError {
  const problem = `${folder} was changed after this job listed its files, so replacing it could lose rows.`;
  return new BrazierError('INPUT_CHANGED', `${problem} Nothing was saved. Read the folder again, and redo the save.`);
}

/** A job that reads `month=01` as a number writes `month=1`, which would leave the rows in both folders. */
function refuseRespeltPartitions({ folder, dataFiles, staged }: PartitionSave): void {
  const existing = new Set(dataFiles.map(({ path }) => partitionOf(folder, path)));
  const written = new Set(staged.map(({ path }) => partitionOf(folder, path)));
  const added = staged.filter(({ path }) => !existing.has(partitionOf(folder, path)));
  const addedByValue = new Map(added.map(({ path }) => [typedPartitionOf(folder, path), path]));
  for (const { path } of dataFiles) {
    const newPath = addedByValue.get(typedPartitionOf(folder, path));
    if (newPath === undefined || written.has(partitionOf(folder, path))) continue;
    const problem = `The save would add ${parentOf(newPath)} beside ${parentOf(path)}, and not replace it.`;
    const advice = "To keep the folder's spelling, read its column as a 'string' with partitionColumns.";
    throw new BrazierError('PARTITION_LAYOUT_CONFLICT', `${problem} ${advice}`);
  }
}
