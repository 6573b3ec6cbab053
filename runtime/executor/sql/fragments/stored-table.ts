// A partition of a cached or checkpointed table is a header, and then the pieces of a Parquet file.
import { BrazierError } from '../../../shared/errors.js';
import { MIB } from '../../../shared/settings/units.js';
import type { TableHeader } from '../../../shared/sql/fragments/fragment.js';
import { piecesOfFiles, type FileAssembler } from './pieces.js';

export function* storedTable(header: TableHeader, paths: string[]): Generator<unknown[]> {
  yield [header];
  for (const piece of piecesOfFiles(paths, MIB)) yield [piece];
}

export async function readStoredTable(batches: AsyncIterable<unknown[]>, expected: TableHeader, files: FileAssembler) {
  let hasHeader = false;
  for await (const records of batches) {
    for (const record of records) {
      if (hasHeader) files.add(record as Uint8Array);
      else checkHeader(record as Partial<TableHeader> | null, expected);
      hasHeader = true;
    }
  }
}

/** A checkpoint with a `version` is reused whatever the query is now. Its values must not land in other columns. */
function checkHeader(found: Partial<TableHeader> | null, expected: TableHeader): void {
  if ((found?.tableFormat ?? 0) > expected.tableFormat) {
    const problem = 'A later version of Brazier wrote the checkpoint of this DataFrame.';
    throw new BrazierError('CHECKPOINT_TOO_NEW', `${problem} Upgrade Brazier, or delete the checkpoint.`);
  }
  const stored = found?.tableFormat === undefined ? 'the records of an RDD' : describeColumns(found as TableHeader);
  if (stored === describeColumns(expected)) return;
  const problem = `The checkpoint holds ${stored}, and the DataFrame has ${describeColumns(expected)}.`;
  throw new BrazierError('SQL_ERROR', `${problem} Give the checkpoint a new version.`);
}

function describeColumns({ columns }: TableHeader): string {
  return `the columns ${columns.map(({ name, type }) => `${name} ${type}`).join(', ')}`;
}
