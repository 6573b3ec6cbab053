import { BrazierError } from '../../shared/errors.js';
import { fileSystemFor, type FileSystem } from '../../shared/file-systems/file-system.js';
import { isS3 } from '../../shared/file-systems/paths.js';
import type { LockHost } from '../locks/lock.js';
import { finishRemoval, markForRemoval, removeEmptyFolder } from './empty-folder.js';
import { isLost, lostSaveError, type Recovery } from './recover.js';
import { isSaveInProgress } from './refusals.js';
import { reservedPathsOf } from './reserved-paths.js';
import { withLockedFolder } from './take-over.js';

/** Does what the next save to a folder would do first. It waits for a save that is still running. */
export async function recoverFolder(folder: string, host: LockHost): Promise<Recovery[]> {
  const fileSystem = await fileSystemFor(folder, host.application.settings);
  if (!(await isFolder(fileSystem, folder))) {
    await finishRemoval(fileSystem, folder);
    throw new BrazierError('INPUT_NOT_FOUND', `There is no folder ${folder} to recover.`);
  }
  const recoveries = await withLockedFolder(folder, host, async (taken) => {
    // Reading the reservations removes those of dead drivers.
    await reservedPathsOf(fileSystem, folder);
    if (taken.files.every((file) => isSaveInProgress(folder, file))) await markForRemoval(taken.output);
    return taken.recoveries;
  });
  await removeEmptyFolder(fileSystem, folder);
  if (isLost(recoveries)) throw lostSaveError(folder);
  return recoveries;
}

/** On S3, a killed save of an earlier release leaves uploads and no key. */
async function isFolder(fileSystem: FileSystem, folder: string): Promise<boolean> {
  const found = await fileSystem.stat(folder);
  return found ? found.isFolder : isS3(folder) && (await fileSystem.stager.list(folder)).length > 0;
}
