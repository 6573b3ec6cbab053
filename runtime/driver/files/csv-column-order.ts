// Without the option `columns`, each CSV file takes its columns from its first record. Readers that go by position, as
// Spark does even under a header, would mix up the columns of files that disagree.
import { BrazierError } from '../../shared/errors.js';
import type { StagedFile } from '../../shared/file-systems/file-system.js';
import { parentOf } from '../../shared/file-systems/paths.js';
import type { Logger } from '../../shared/log/logger.js';

/** Runs `write`, and runs it once more with one order for all if its files have the same columns in different orders. */
export async function withOneColumnOrder(
  hasHeader: boolean,
  log: Pick<Logger, 'warn'>,
  write: (columnOrder?: string[]) => Promise<StagedFile[]>,
): Promise<StagedFile[]> {
  let files = await write();
  const reordered = disagreementAmong(files, (file) => JSON.stringify(file.csvColumns!.toSorted()));
  if (reordered) {
    log.warn(`${reordered} The job runs again, to write them in one order. Set columns to spare that.`);
    files = await write([...new Set(files.flatMap(({ csvColumns }) => csvColumns ?? []))]);
  }
  const differing = disagreementAmong(files, ({ path }) => parentOf(path));
  if (differing && !hasHeader) {
    throw new BrazierError('BAD_RECORD', `${differing} With no header, no reader could tell. Set columns.`);
  }
  if (differing) log.warn(`${differing} Tools that go by position will misread them. Set columns.`);
  return files;
}

/** Describes the first two files of one group whose columns differ. */
function disagreementAmong(files: StagedFile[], groupOf: (file: StagedFile) => string): string | undefined {
  const firstColumns = new Map<string, string>();
  for (const file of files.filter(({ csvColumns }) => csvColumns)) {
    const columns = JSON.stringify(file.csvColumns);
    const first = firstColumns.get(groupOf(file)) ?? columns;
    if (first !== columns) return `One CSV file has the columns ${first}, and ${file.path} has ${columns}.`;
    firstColumns.set(groupOf(file), first);
  }
  return undefined;
}
