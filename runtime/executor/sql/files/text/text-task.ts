import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import type { BadRecords } from '../../../../shared/formats/input/bad-records.js';
import { warnOnce } from '../../../../shared/formats/input/warnings.js';
import { mayBeStored, type ScanColumn, type TextSource } from '../../../../shared/sql/files/plans.js';
import type { TaskDatabase } from '../../database/task-database.js';
import type { PlainFilter, PlainForm } from '../plain/filter.js';
import type { PlainJson } from '../plain/json.js';
import type { UniformJson } from '../plain/uniform-json.js';

/** The readers of CSV, JSON and text share this within one task. */
export interface TextTask {
  task: FileTask;
  db: TaskDatabase;
  bad: BadRecords;
  /** A task compares a JSON schema with the keys of its first block only. */
  hasCheckedSpelling?: boolean;
  /** These are undefined if the task has so little to read that making a filter would cost more than it saves. */
  plainFilterOf?: (form: PlainForm) => PlainFilter;
  uniformJsonOf?: (form: PlainJson, block: Buffer) => UniformJson | undefined;
}

/** Which rows are skipped must not depend on the query, so then every column is checked. */
export function columnsToRead({ scan, columns, allColumns }: TextSource): ScanColumn[] {
  const skips = 'skipping' in scan && scan.skipping !== undefined;
  return (skips ? allColumns : columns).filter(mayBeStored);
}

export function warnOfCutMicroseconds(task: FileTask): () => void {
  return warnOnce(task, "Timestamps are cut to microseconds. To keep all their digits, read the column as a 'string'.");
}

export const SAMPLE_ADVICE = 'The types were inferred from a sample: give a schema, or set sampleBytes: Infinity.';
