// A save with a commitId publishes one more file, which shows later saves that this id is committed.
import { createHash } from 'node:crypto';
import type { FileInfo, Staging } from '../../shared/file-systems/file-system.js';
import { childOf, nameOf } from '../../shared/file-systems/paths.js';
import { SAVE_FORMAT } from '../../shared/file-systems/save-intent.js';

export const COMMIT_RECORD_PREFIX = '_brazier-commit-';
const HASH_DIGITS = 32;

export type CommitId = string | number;

export function isCommitRecord(path: string): boolean {
  return nameOf(path).startsWith(COMMIT_RECORD_PREFIX);
}

export function isCommitted(folder: string, files: FileInfo[], commitId: CommitId): boolean {
  const start = recordPathStart(folder, commitId);
  return files.some(({ path }) => path.startsWith(start));
}

/** The name ends with the save's id, so that a late removal of one attempt's record cannot hit another's. */
export function commitRecordOf({ folder, id }: Staging, commitId: CommitId): { path: string; content: string } {
  const content = JSON.stringify({ format: SAVE_FORMAT, commitId: String(commitId) });
  return { path: recordPathStart(folder, commitId) + id, content };
}

function recordPathStart(folder: string, commitId: CommitId): string {
  const hash = createHash('sha256').update(String(commitId)).digest('hex').slice(0, HASH_DIGITS);
  return childOf(folder, `${COMMIT_RECORD_PREFIX}${hash}-`);
}
