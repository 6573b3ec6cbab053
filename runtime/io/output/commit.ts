// The driver's side of a save. Tasks only stage files, and the scheduler gives one result for each partition. So one
// attempt of each is published, whenever the others end, and even if its executor is gone by then.
import { randomBytes } from 'node:crypto';
import { BrazierError, messageOf } from '../../errors.js';
import { concurrently } from '../places/concurrently.js';
import type { FileSystem, StagedFile, Staging } from '../places/file-system.js';
import { childOf, isStaging, isWithin, parentOf, segmentsOf } from '../places/paths.js';

export type SaveMode = 'error' | 'overwrite' | 'append' | 'overwritePartitions';

export interface Save {
  fileSystem: FileSystem;
  folder: string;
  mode: SaveMode;
  extension: string;
  /** The files that the job reads. */
  inputs: string[];
  /** Runs the job, and resolves to the files of the attempts that count. */
  run(staging: Staging): Promise<StagedFile[]>;
  warn(message: string): void;
}

export async function saveAndCommit(save: Save): Promise<void> {
  const { fileSystem, folder, mode, extension } = save;
  const existed = await checkTarget(save);
  const id = randomBytes(6).toString('hex');
  const addsToOthers = mode === 'append' || mode === 'overwritePartitions';
  const staging = { folder, id, suffix: addsToOthers ? `-${id}${extension}` : extension };
  await fileSystem.openStaging(staging);
  try {
    await commit(save, await save.run(staging));
  } finally {
    await fileSystem.closeStaging(staging).catch((error: unknown) => {
      save.warn(`Unfinished files may be left, hidden, in ${folder}: ${messageOf(error)}`);
    });
    // A folder left by a failed job would make the next one fail.
    if (!existed) await fileSystem.pruneFolders(parentOf(folder), [childOf(folder, id)]);
  }
}

/** Resolves to whether the folder exists. */
async function checkTarget(save: Save): Promise<boolean> {
  const { fileSystem, folder, mode } = save;
  const found = await fileSystem.stat(folder);
  if (!found) return false;
  if (!found.isFolder) throw new BrazierError('OUTPUT_EXISTS', `${folder} is a file. A save makes a folder of files.`);
  if (mode === 'error') {
    // A driver that was killed leaves its staging folder, and its next run must not fail for that.
    const entries = await fileSystem.list(folder);
    if (entries.length > 0 && entries.every(({ path }) => isStaging(path, folder))) return true;
    const advice = "Choose another path, or set mode to 'overwrite', 'append' or 'overwritePartitions'.";
    throw new BrazierError('OUTPUT_EXISTS', `Output folder ${folder} already exists. ${advice}`);
  }
  if (mode === 'overwrite') {
    await refuseOwnInput(save, [folder]);
    if (segmentsOf(folder).segments.length === 0 || isWithin(process.cwd(), await fileSystem.canonical(folder))) {
      const problem = `Overwriting ${folder} would empty a whole bucket, or the working folder.`;
      throw new BrazierError('INVALID_PATH', `${problem} Save to a folder within it.`);
    }
  }
  return true;
}

async function commit(save: Save, files: StagedFile[]): Promise<void> {
  const { fileSystem, folder } = save;
  const marker = childOf(folder, '_SUCCESS');
  const kept = new Set([marker, ...files.map(({ path }) => path)]);
  const earlier = await concurrently(await replacedFolders(save, files), (replaced) => fileSystem.listAll(replaced));
  const replaced = earlier.flat().flatMap(({ path }) => (kept.has(path) ? [] : [path]));
  const stale = replaced.filter((path) => !isStaging(path, folder));
  await fileSystem.remove([marker]);
  await concurrently(files, (file) => fileSystem.publish(file));
  await fileSystem.remove(stale);
  await fileSystem.pruneFolders(folder, stale);
  await fileSystem.write(marker, '');
}

async function replacedFolders(save: Save, files: StagedFile[]): Promise<string[]> {
  if (save.mode === 'overwrite') return [save.folder];
  if (save.mode !== 'overwritePartitions') return [];
  const written = [...new Set(files.map(({ path }) => parentOf(path)))];
  await refuseOwnInput(save, written);
  return written;
}

async function refuseOwnInput({ fileSystem, inputs }: Save, folders: string[]): Promise<void> {
  const canonical = (paths: string[]) => concurrently(paths, (path) => fileSystem.canonical(path));
  const replaced = new Set([...folders, ...(await canonical(folders))]);
  for (const input of [...inputs, ...(await canonical(inputs))]) {
    for (let folder = parentOf(input); folder !== '/'; folder = parentOf(folder)) {
      if (!replaced.has(folder)) continue;
      const problem = `The job reads ${input}, so it cannot overwrite ${folder}.`;
      throw new BrazierError('OUTPUT_IS_INPUT', `${problem} Save to another folder.`);
    }
  }
}
