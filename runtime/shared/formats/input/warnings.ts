import type { FileTask } from '../access/file-task.js';

/**
 * Gives a function that warns at its first call, and costs almost nothing at the later ones. The driver logs only the
 * first warning of each `key`.
 */
export function warnOnce(task: FileTask, message: string, key = message): () => void {
  let hasWarned = false;
  return () => {
    if (!hasWarned) task.warn(key, message);
    hasWarned = true;
  };
}

export function warnOfCutDigits(task: FileTask): () => void {
  return warnOnce(task, "Dates are cut to milliseconds. To keep all their digits, read the column as a 'string'.");
}
