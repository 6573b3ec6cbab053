// DuckDB writes a task's rows to local files, which are then staged for the driver's commit like those of any save.
import { createReadStream, createWriteStream, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { StagedFile } from '../../../shared/file-systems/file-system.js';
import { folderNameOf } from '../../../shared/file-systems/partition-folders.js';
import type { FileTask } from '../../../shared/formats/access/file-task.js';
import { csvWarnings } from '../../../shared/formats/csv/warnings.js';
import { outputPathOf } from '../../../shared/formats/output/output-path.js';
import { stageLocalFile } from '../../../shared/formats/output/stage-local-file.js';
import type { FileSink } from '../../../shared/sql/files/plans.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import type { TaskDatabase } from '../database/task-database.js';
import { copyStatement } from './output/copy.js';
import { findEscapedFormula } from './output/formulas.js';
import { scalarText } from '../../../shared/table-formats/output-values.js';

interface Output {
  sink: FileSink;
  db: TaskDatabase;
  task: FileTask;
}

/** Runs the SELECT once, and gives the files that the driver is to commit. It runs in a slot. */
export async function writeFiles(
  sink: FileSink,
  select: string,
  db: TaskDatabase,
  task: FileTask,
): Promise<StagedFile[]> {
  const output = { sink, db, task };
  const columns = sink.fields.map(({ name }, index) => `result.${quoteName(name)} AS c${index}`).join(', ');
  if (sink.partitionFields.length > 0) return writePartitions(columns, select, output);
  // The first task writes a file even if it has no rows, so that the columns of an empty table are kept.
  const keepsEmpty = task.task.partition === 0;
  return writeFile(`(SELECT ${columns} FROM (${select}) AS result) AS source`, '', keepsEmpty, output);
}

/**
 * Sorts the rows by their folders into a table, which can spill, and writes one folder at a time. DuckDB's own
 * PARTITION_BY would lose the order of the rows within a folder.
 */
async function writePartitions(columns: string, select: string, output: Output): Promise<StagedFile[]> {
  const { sink, db } = output;
  const keys = sink.partitionFields.map((_, index) => `key${index}`);
  // As in Spark, an empty string and a null share one folder.
  const keyValues = sink.partitionFields.map(
    ({ name, type }, index) =>
      `nullif(${scalarText(`result.${quoteName(name)}`, parseType(type))}, '') AS ${keys[index]}`,
  );
  const table = db.tableName();
  db.run(`CREATE TABLE ${table} AS
    SELECT * EXCLUDE (place)
    FROM (SELECT ${columns}, ${keyValues.join(', ')}, row_number() OVER () AS place FROM (${select}) AS result)
    ORDER BY ${keys.join(', ')}, place`);
  const folders = db.run(
    `SELECT ${keys.join(', ')}, min(rowid) AS first, max(rowid) AS last FROM ${table} GROUP BY ALL`,
  );
  const staged: StagedFile[] = [];
  for (const folder of folders) {
    const names = sink.partitionFields.map(({ name }, index) =>
      folderNameOf(name, folder[keys[index]] as string | null),
    );
    const from = `${table} AS source WHERE source.rowid BETWEEN ${folder.first} AND ${folder.last}`;
    staged.push(...(await writeFile(from, `${names.join('/')}/`, false, output)));
  }
  return staged;
}

async function writeFile(from: string, folder: string, keepsEmpty: boolean, output: Output): Promise<StagedFile[]> {
  const { sink, db, task } = output;
  const written = db.scratchPath();
  const [{ Count: count }] = db.run(copyStatement(sink, from, written));
  const rows = Number(count);
  if (rows === 0 && !keepsEmpty) return [];
  if (sink.format === 'csv' && sink.escapeFormulas === undefined) {
    const formula = await findEscapedFormula(written, sink.delimiter ?? ',');
    if (formula !== undefined) csvWarnings(task).formulaIsEscaped(formula);
  }
  const columnTypes = sink.format === 'parquet' ? await columnTypesOf(written) : undefined;
  const finished = sink.format !== 'parquet' && sink.gzip ? await gzipped(written, db) : written;
  const file = stageLocalFile(finished, outputPathOf(sink.staging, folder, task.task.partition), sink.staging, task);
  task.count('outputRecords', rows);
  task.count('outputBytes', file.size);
  return [{ ...file, columnTypes }];
}

async function columnTypesOf(path: string): Promise<StagedFile['columnTypes']> {
  const { columnTypesOfLocalFile } = await import('../../../shared/formats/output/column-types.js');
  return columnTypesOfLocalFile(path);
}

async function gzipped(path: string, db: TaskDatabase): Promise<string> {
  const packed = db.scratchPath();
  await pipeline(createReadStream(path), createGzip(), createWriteStream(packed));
  rmSync(path);
  return packed;
}
