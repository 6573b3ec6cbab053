// Mode `error` refuses an empty folder, so a recovery or a failed save removes the one that it leaves. That takes two
// steps on a disk: first the lock goes, and then the folder. A hidden file beside the folder covers a kill between them.
import type { FileSystem } from '../../shared/file-systems/file-system.js';
import { childOf, isS3, nameOf, parentOf } from '../../shared/file-systems/paths.js';
import type { LockedFolder } from './locked-folder.js';

function markerOf(folder: string): string {
  return childOf(parentOf(folder), `.${nameOf(folder)}.brazier-removing`);
}

/** Says that the folder is to go if it is empty once its lock is released. */
export async function markForRemoval({ fileSystem, folder }: LockedFolder): Promise<void> {
  if (isS3(folder)) return;
  // The parent may be full or read-only, which is no reason for a recovery to fail.
  await fileSystem.create(markerOf(folder), '').catch(() => {});
}

export async function removeEmptyFolder(fileSystem: FileSystem, folder: string): Promise<void> {
  if (isS3(folder)) return;
  await fileSystem.removeIfEmpty(folder);
  await fileSystem.remove([markerOf(folder)]).catch(() => {});
}

/** Finishes the removal that a killed process has begun, if there is one. */
export async function finishRemoval(fileSystem: FileSystem, folder: string): Promise<void> {
  if (isS3(folder)) return;
  const marker = await fileSystem.statFile(markerOf(folder)).catch(() => undefined);
  if (marker) await removeEmptyFolder(fileSystem, folder);
}
