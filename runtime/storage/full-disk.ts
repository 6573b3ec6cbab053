import { BrazierError, hasCode } from '../errors.js';

/** Any other error comes back as it is. `setting` is the one that chose the folder. */
export function explainFullDisk(error: unknown, folder: string, setting = 'spark.local.dir'): unknown {
  if (!hasCode(error, 'ENOSPC') && !hasCode(error, 'EDQUOT')) return error;
  const advice = `Free some space, or set ${setting} to a larger disk.`;
  return new BrazierError('DISK_FULL', `The disk is full: there is no space left in ${folder}. ${advice}`);
}
