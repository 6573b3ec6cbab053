import { BrazierError, hasCode } from '../../errors.js';
import { explainDeniedWrite } from '../../file-systems/local-errors.js';

/** Explains a full disk. Any other error comes back as it is. */
export function explainFullOutput(error: unknown, folder: string): unknown {
  return hasCode(error, 'ENOSPC') || hasCode(error, 'EDQUOT') ? fullOutputError(folder) : error;
}

export function fullOutputError(folder: string): BrazierError {
  const problem = `The disk is full: there is no space left to save to ${folder}.`;
  return new BrazierError('DISK_FULL', `${problem} Free some space, or save to a larger disk.`);
}

/** Explains why a task could not write into the staging folder of a local save. */
export function explainStagingFailure(error: unknown, folder: string): unknown {
  if (!hasCode(error, 'ENOENT')) return explainFullOutput(explainDeniedWrite(error), folder);
  const advice = 'Pods share no disk: save to S3, or to a volume that the driver and the executors all mount.';
  return new BrazierError('OUTPUT_NOT_SHARED', `An executor does not see the folder ${folder}. ${advice}`);
}
