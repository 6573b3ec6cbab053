// Gives the SQL that reads some Parquet files, or some of their row groups, with DuckDB's own reader.
import { statSync, symlinkSync } from 'node:fs';
import { BrazierError } from '../../../../shared/errors.js';
import { missingInput } from '../../../../shared/file-systems/local-errors.js';
import { isS3 } from '../../../../shared/file-systems/paths.js';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import {
  INT96_IN_PARTS,
  type ParquetPart,
  type ParquetSource,
  type ScanColumn,
  type StoredColumn,
} from '../../../../shared/sql/files/plans.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import { TIMESTAMP } from '../../../../shared/sql/values/data-type.js';
import type { TaskDatabase } from '../../database/task-database.js';
import { selectListOf, unionOf } from '../select/select-list.js';
import { verifyPart } from './checksums.js';
import { downloadParts } from './download.js';
import { withInt96Joined } from './int96.js';
import { inGregorianCalendar } from './legacy-calendar.js';

export function openParquet(source: ParquetSource, parts: ParquetPart[], db: TaskDatabase, task: FileTask): string {
  const remoteParts = parts.filter(({ path }) => isS3(path));
  for (const { path, footerBytes, columnBytes } of parts) {
    if (!isS3(path)) task.count('localParquetBytes', footerBytes + columnBytes);
  }
  const downloaded = downloadParts(source, remoteParts, db, task);
  const localParts = parts.flatMap((part) =>
    isS3(part.path) ? downloaded[remoteParts.indexOf(part)] : openLocal(source, part, db, task),
  );
  const selects = runsOf(localParts).map((run) => selectFrom(run, source));
  return unionOf(selects, source.columns);
}

function openLocal(source: ParquetSource, part: ParquetPart, db: TaskDatabase, task: FileTask): ParquetPart[] {
  const path = localPathOf(part, db, task);
  return part.hasChecksums ? verifyPart(source, part, path, db) : [{ ...part, path }];
}

function localPathOf(part: ParquetPart, db: TaskDatabase, task: FileTask): string {
  const { path } = part;
  refuseChangedFile(part);
  // DuckDB opens the file later, and an overwrite may have replaced it by then.
  task.onEnd((error) => {
    if (error === undefined) refuseChangedFile(part);
  });
  if (!/[*?[]/.test(path)) return path;
  // DuckDB would take the path for a pattern.
  const link = db.scratchPath();
  symlinkSync(path, link);
  return link;
}

function refuseChangedFile({ path, size, version }: ParquetPart): void {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw missingInput(path);
  if (found.size !== size || String(found.mtimeMs) !== version) {
    throw new BrazierError('INPUT_CHANGED', `${path} has changed since it was listed. Read it again with spark.read.`);
  }
}

/** Groups the parts that one call of `read_parquet` can read: whole files of one schema that follow each other. */
function runsOf(parts: ParquetPart[]): ParquetPart[][] {
  const runs: ParquetPart[][] = [];
  for (const part of parts) {
    const run = runs.at(-1);
    if (run && !run[0].rows && !part.rows && run[0].schemaIndex === part.schemaIndex) run.push(part);
    else runs.push([part]);
  }
  return runs;
}

function selectFrom(run: ParquetPart[], { columns, schemas }: ParquetSource): string {
  const [{ schemaIndex, rows }] = run;
  const schema = schemas[schemaIndex];
  const selectList = selectListOf(columns, run, (column) => storedValueOf(column, schema));
  const paths = run.map(({ path }) => quoteText(path)).join(', ');
  // Statistics leave NaN out, so without `can_have_nan` a filter could skip the row groups that hold it.
  const reader = `read_parquet([${paths}], hive_partitioning = false, can_have_nan = true, ${INT96_IN_PARTS})`;
  // The columns are renamed by their places, so that none hides `file_index` or `file_row_number`.
  const names = schema.map((_, index) => `c${index}`).join(', ');
  const where = rows ? ` WHERE file_row_number >= ${rows.start} AND file_row_number < ${rows.end}` : '';
  return `SELECT ${selectList} FROM ${reader} AS file(${names})${where}`;
}

function storedValueOf({ name, type }: ScanColumn, schema: StoredColumn[]): string | undefined {
  const stored = findByName(schema, name);
  if (!stored) return undefined;
  const value = inGregorianCalendar(withInt96Joined(`file.c${schema.indexOf(stored)}`, stored), stored);
  if (stored.type === type) return value;
  const cast = `CAST(${value} AS ${type})`;
  if (type !== TIMESTAMP || !stored.type.startsWith('TIMESTAMP')) return cast;
  // The stored time is that of UTC, and a cast would take it for that of the session's zone.
  const instant = `make_timestamptz(epoch_us(${value}))`;
  // An INT96 is never infinite, and its value is too costly to compute twice.
  return stored.isInt96 ? instant : `CASE WHEN isfinite(${value}) THEN ${instant} ELSE ${cast} END`;
}
