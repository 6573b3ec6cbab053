// Saves a query's rows as files, through the same commit as the saves of RDDs.
import { BrazierError } from '../../../shared/errors.js';
import { invalidOption } from '../../../shared/file-options/options.js';
import type { CsvSaveOptions } from '../../../shared/file-options/table-options.js';
import type { StagedFile } from '../../../shared/file-systems/file-system.js';
import { resolvePath } from '../../../shared/file-systems/paths.js';
import { findByName } from '../../../shared/sql/files/names.js';
import type { FileSink } from '../../../shared/sql/files/plans.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import { NULL_TYPE, sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import type { StreamBatch } from '../../commit/stream-batches.js';
import type { Call } from '../../engine/engine.js';
import { listingsIn } from '../../engine/listing-tree.js';
import { runAction } from '../../engine/run-action.js';
import { filesReadBy, saveAsAction } from '../../files/save.js';
import type { QueryEngine } from '../execution/query-engine.js';
import type { Query } from '../query/query.js';
import type { TableFormat } from './options/read-options.js';
import { sinkFormatOf, type AnyWriteOptions } from './options/write-options.js';

interface TableSave {
  format: TableFormat;
  path: string;
  /** They have been checked. */
  options: AnyWriteOptions;
  call: Call;
  batch?: StreamBatch;
}

const EXTENSIONS: Record<TableFormat, string> = { parquet: '.parquet', csv: '.csv', json: '.json', text: '.txt' };

export async function saveTable(engine: QueryEngine, query: Query, save: TableSave): Promise<void> {
  const { format, options, call } = save;
  const sinkFormat = sinkFormatOf(format, options);
  const columns = columnsToWrite(await engine.describe(query), save);
  // The commit asks which files the plan reads before it opens the staging, so the sink gets that last.
  const sink = { ...sinkFormat, ...columns } as FileSink;
  await engine.withSink(query, call, { kind: 'files', sink }, (recipe) =>
    saveAsAction(engine.rddEngine, call, {
      folder: resolvePath(save.path),
      mode: options.mode ?? 'error',
      partitionBy: columns.partitionFields.map(({ name }) => name),
      commitId: options.commitId,
      batch: save.batch,
      extension: EXTENSIONS[format] + ('gzip' in sinkFormat && sinkFormat.gzip ? '.gz' : ''),
      inputs: async () => filesReadBy(await recipe.resolve()),
      listings: () => listingsIn(recipe.listings),
      run: async (staging) => {
        sink.staging = staging;
        const results = await runAction<StagedFile>(recipe, { name: call.operator, site: call.site });
        return results.flat();
      },
    }),
  );
}

/** It throws if the format or the options do not fit the columns. */
export function columnsToWrite(
  all: Field[],
  { format, options }: Pick<TableSave, 'format' | 'options'>,
): Pick<FileSink, 'fields' | 'partitionFields'> {
  const named = (option: string, names: readonly string[]) => [
    ...new Set(names.map((name) => fieldNamed(all, name, option))),
  ];
  const partitionFields = named('partitionBy', [options.partitionBy ?? []].flat());
  const { columns } = options as CsvSaveOptions;
  const fields = (columns ? named('columns', columns) : all).filter((field) => !partitionFields.includes(field));
  if (fields.length === 0) throw invalidOption('partitionBy names every column, which leaves none for the files.');
  for (const field of partitionFields) checkFolderType(field);
  if (format === 'parquet') fields.forEach(checkParquetType);
  if (format === 'text' && (fields.length > 1 || !['VARCHAR', 'JSON', NULL_TYPE].includes(fields[0].type))) {
    const has = fields.map(({ name, type }) => `${name} (${nameOfType(parseType(type))})`).join(', ');
    throw new BrazierError('INVALID_TYPE', `write.text needs one column of strings, and the table has ${has}.`);
  }
  return { fields, partitionFields };
}

function fieldNamed(fields: Field[], name: string, option: string): Field {
  const field = findByName(fields, name);
  if (field) return field;
  throw invalidOption(`${option} names ${name}, but the table has only ${fields.map((each) => each.name).join(', ')}.`);
}

function checkFolderType({ name, type: sql }: Field): void {
  const type = parseType(sql);
  if (type.kind === 'decimal' || (type.kind === 'simple' && sql !== 'BLOB')) return;
  throw invalidOption(`partitionBy names ${name}, which is ${nameOfType(type)} and cannot name a folder.`);
}

function checkParquetType({ name, type }: Field): void {
  const lossy = simpleTypesIn(parseType(type)).find((sql) => sql === 'INTERVAL' || sql === 'TIME WITH TIME ZONE');
  if (lossy === undefined) return;
  const problem = `Column ${name} has the type ${lossy.toLowerCase()}, which Parquet does not hold exactly.`;
  throw new BrazierError('INVALID_TYPE', `${problem} Cast it to a string or a number.`);
}

function simpleTypesIn(type: DataType): string[] {
  switch (type.kind) {
    case 'list':
      return simpleTypesIn(type.item);
    case 'map':
      return [type.key, type.value].flatMap(simpleTypesIn);
    case 'struct':
      return type.fields.flatMap((field) => simpleTypesIn(field.type));
    default:
      return [sqlOfType(type)];
  }
}
