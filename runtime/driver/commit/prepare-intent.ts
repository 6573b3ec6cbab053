// Works out what a commit will publish and remove, and refuses one that does not fit the folder.
import { concurrently } from '../../shared/file-systems/concurrently.js';
import type { FileInfo, StagedFile, Staging } from '../../shared/file-systems/file-system.js';
import { parentOf } from '../../shared/file-systems/paths.js';
import { thisProcess } from '../../shared/file-systems/process-identity.js';
import { SAVE_FORMAT, successFileOf, type Intent } from '../../shared/file-systems/save-intent.js';
import { commitRecordOf, isCommitRecord } from './commit-ids.js';
import type { LockedFolder } from './locked-folder.js';
import { warnOfOtherFormat } from './other-formats.js';
import { refusePartitionConflicts } from './partition-conflicts.js';
import { dataFilesAmong, partitionOf } from './partition-layout.js';
import { isSaveInProgress, refuseExistingOutput } from './refusals.js';
import { addsToFolder, type SaveRequest } from './save.js';
import { refuseSchemaConflict } from './schema-conflicts.js';
import { innerFoldersWithSaves, recoverInnerFolder } from './take-over.js';

/** This is what a job has left to commit. */
interface FinishedJob {
  staging: Staging;
  staged: StagedFile[];
  /** These files were in the folder before the job ran. */
  earlierFiles: FileInfo[];
}

export async function prepareIntent(output: LockedFolder, save: SaveRequest, job: FinishedJob): Promise<Intent> {
  const { fileSystem, folder } = output;
  const { staging, staged } = job;
  // A tool that takes no lock may have written the folder while the job ran.
  if (save.mode === 'error') await refuseExistingOutput(fileSystem, folder);
  const replaced = await replacedFiles(output, save, job);
  const versions = new Map(replaced.map(({ path, version }) => [path, version]));
  if (addsToFolder(save)) {
    const remaining = dataFilesAmong(folder, job.earlierFiles).filter(({ path }) => !versions.has(path));
    await refuseSchemaConflict(fileSystem, remaining, staged);
    if (staged.length > 0) warnOfOtherFormat(save, remaining);
  }

  const files: StagedFile[] = staged.map((file) => ({ ...file, replaces: versions.get(file.path) }));
  if (save.commitId !== undefined) {
    const { path, content } = commitRecordOf(staging, save.commitId);
    files.push(await output.stage(staging, path, content));
  }
  if (save.batch) {
    const { path, content } = save.batch.stream.recordOf(save.batch.id, staging);
    files.push(await output.stage(staging, path, content));
  }
  const newPaths = new Set(files.map(({ path }) => path));
  return {
    format: SAVE_FORMAT,
    generation: output.lock.generation,
    saveId: staging.id,
    mode: save.mode,
    writer: thisProcess(),
    hadSuccessFile: (await fileSystem.statFile(successFileOf(folder))) !== undefined,
    successFile: await output.stage(staging, successFileOf(folder), ''),
    files,
    removals: [...versions.keys()].filter((path) => !newPaths.has(path)),
  };
}

async function replacedFiles(output: LockedFolder, save: SaveRequest, job: FinishedJob): Promise<FileInfo[]> {
  if (save.mode === 'overwrite') return filesOfWholeFolder(output, save);
  if (save.mode === 'overwritePartitions') return filesOfWrittenPartitions(output, save, job);
  return [];
}

async function filesOfWholeFolder({ fileSystem, folder }: LockedFolder, save: SaveRequest): Promise<FileInfo[]> {
  const listed = await fileSystem.listAll(folder);
  const innerFolders = innerFoldersWithSaves(folder, listed);
  for (const inner of innerFolders) await recoverInnerFolder(inner, save);
  const files = innerFolders.length > 0 ? await fileSystem.listAll(folder) : listed;
  // Commit ids outlive an overwrite, so that a late rerun cannot bring back rows that it has replaced.
  const isKept = (path: string) =>
    path === successFileOf(folder) || (parentOf(path) === folder && isCommitRecord(path));
  return files.filter((file) => !isSaveInProgress(folder, file) && !isKept(file.path));
}

async function filesOfWrittenPartitions(
  output: LockedFolder,
  save: SaveRequest,
  job: FinishedJob,
): Promise<FileInfo[]> {
  const { fileSystem, folder } = output;
  const written = new Set(job.staged.map(({ path }) => partitionOf(folder, path)));
  const isInWrittenPartition = ({ path }: FileInfo) => written.has(partitionOf(folder, path));
  const dataFiles = dataFilesAmong(folder, job.earlierFiles);
  const otherSpellings = dataFiles.filter(isInWrittenPartition);
  const partitionFolders = [...new Set([...job.staged, ...otherSpellings].map(({ path }) => parentOf(path)))];
  const files = await concurrently(partitionFolders, (partitionFolder) => fileSystem.listAll(partitionFolder));
  const { settings } = save.application;
  const partitionSave = { fileSystem, settings, folder, partitionFolders, dataFiles, staged: job.staged };
  // The check comes after the listing, so that no file is removed that it has not seen.
  await refusePartitionConflicts(partitionSave, save.listings?.() ?? []);
  return files.flat();
}
