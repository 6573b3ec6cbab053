import { BrazierError, hasCode } from '../errors.js';

/** Turns a full disk's error into one with advice, and returns any other as it is. `setting` chose the folder. */
export function explainFullDisk(error: unknown, folder: string, setting = 'spark.local.dir'): unknown {
  if (!hasCode(error, 'ENOSPC') && !hasCode(error, 'EDQUOT')) return error;
  const advice = `Free some space, or set ${setting} to a larger disk.`;
  return new BrazierError('DISK_FULL', `The disk is full: there is no space left in ${folder}. ${advice}`);
}
