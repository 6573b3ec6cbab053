import type { Stats } from 'node:fs';
import { BrazierError, hasCode, messageOf } from '../errors.js';
import type { FileInfo } from './file-system.js';
import { isPartFile } from './paths.js';

export function ignoreMissing(error: unknown): undefined {
  if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].some((code) => hasCode(error, code))) return undefined;
  throw error;
}

/** These are the codes with which the operating system refuses for lack of permission. */
export const DENIAL_CODES = ['EACCES', 'EPERM', 'EROFS'];

/** Adds advice to a refused write, and keeps its code and path, which programs may test. Any other error comes back as it is. */
export function explainDeniedWrite(error: unknown): unknown {
  const code = DENIAL_CODES.find((denial) => hasCode(error, denial));
  if (code === undefined) return error;
  const advice = 'Choose a folder that this user may write to. On Kubernetes, use S3 or a volume that all pods mount.';
  const { errno, path, syscall } = error as NodeJS.ErrnoException;
  return Object.assign(new BrazierError(code, `${messageOf(error)}. ${advice}`), { errno, path, syscall });
}

/** Explains why a task cannot find a file that the driver has listed. */
export function missingInput(path: string): BrazierError {
  const sharing = 'Pods share no disk: put the file on S3, or on a volume that the executors mount too.';
  const removal = isPartFile(path) ? ' If a save has replaced it since, read its folder again.' : '';
  return new BrazierError('INPUT_NOT_FOUND', `The driver saw ${path}, but an executor does not. ${sharing}${removal}`);
}

/** The driver itself has listed the file, so it was there. */
export function removedInput(path: string): BrazierError {
  const problem = `${path} was removed after it was listed: another save may have replaced it.`;
  return new BrazierError('INPUT_CHANGED', `${problem} Read its folder again.`);
}

/**
 * An overwrite reuses the names of part files, so a job that listed them earlier would mix two saves. Other files,
 * such as logs, may grow while they are read.
 */
export function refuseReplacedPart(listed: FileInfo, opened: Stats): void {
  if (!isPartFile(listed.path) || String(opened.mtimeMs) === listed.version) return;
  const problem = `${listed.path} was changed after it was listed: another save may have overwritten its folder.`;
  throw new BrazierError('INPUT_CHANGED', `${problem} Read the folder again.`);
}
