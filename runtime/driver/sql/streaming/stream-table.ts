import { BrazierError } from '../../../shared/errors.js';
import { checkOptions, invalidOption } from '../../../shared/file-options/options.js';
import type { InputFile } from '../../../shared/file-systems/partition-folders.js';
import { resolvePath } from '../../../shared/file-systems/paths.js';
import { findByName } from '../../../shared/sql/files/names.js';
import { emptySelect } from '../../../shared/sql/schema/empty-select.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { fieldsOfSchema } from '../../../shared/sql/values/type-names.js';
import { PlannedTable } from '../execution/tables/planned-table.js';
import type { FileContext } from '../files/listing/context.js';
import {
  fieldsOfCsvColumns,
  fieldsOfPartitionColumns,
  READ_SHAPES,
  type AnyTableOptions,
  type CsvTableOptions,
  type ParquetTableOptions,
  type TableFormat,
} from '../files/options/read-options.js';
import { tableOfFiles } from '../files/table-of-files.js';
import type { Query } from '../query/query.js';
import type { TableDescription } from '../query/table.js';
import { streamReadShape, type StreamReadOptions } from './options.js';

/** DuckDB needs an estimate to bind a query. Each batch is planned by the sizes of its own files. */
const ESTIMATED_ROWS = 1_000_000;

/** This table stands for the files of every batch. It has columns, and each batch puts its own rows in its place. */
export class StreamTable extends PlannedTable {
  readonly label: string;
  /** This is a folder or a glob, in the form that `resolvePath` gives. */
  readonly path: string;
  readonly base = process.cwd();
  readonly fields: Field[];
  readonly streamOptions: StreamReadOptions;
  private readonly readOptions: AnyTableOptions;

  constructor(
    private readonly context: FileContext,
    private readonly format: TableFormat,
    path: string,
    options: AnyTableOptions & StreamReadOptions,
  ) {
    super();
    checkOptions(`readStream.${format}`, options, { ...READ_SHAPES[format], ...streamReadShape });
    const { maxFilesPerTrigger, ignoreMissingFiles, ...readOptions } = structuredClone(options);
    this.path = resolvePath(path);
    this.label = `${format} ${this.path}`;
    this.streamOptions = { maxFilesPerTrigger, ignoreMissingFiles };
    this.readOptions = readOptions;
    // Making a table checks the values of the options, so that a mistake does not wait for the first file.
    tableOfFiles(context, format, this.path, readOptions, []);
    const stored = storedFieldsOf(format, readOptions);
    const fromFolders = fieldsOfPartitionColumns(readOptions.partitionColumns);
    this.fields = [...stored, ...fromFolders.filter(({ name }) => !findByName(stored, name))];
  }

  async describe(): Promise<TableDescription> {
    return { fields: this.fields, estimatedRows: ESTIMATED_ROWS };
  }

  async plan(): Promise<never> {
    const problem = `The rows of the stream ${this.label} can be read only by writeStream.`;
    const schemas = 'On a stream, map, flatMap, mapPartitions and mapAsync need a schema.';
    const advice = 'For actions, pivot, cache, checkpoint and rdd, use writeStream.foreachBatch.';
    throw new BrazierError('UNSUPPORTED_ON_STREAM', `${problem} ${schemas} ${advice}`);
  }

  /** Gives the rows of some files, with exactly this table's columns. */
  queryOf(files: InputFile[]): Query {
    if (files.length === 0) return { sql: emptySelect(this.fields), tables: [], functions: [] };
    const table = tableOfFiles(this.context, this.format, this.path, this.readOptions, files);
    table.madeBy = this.madeBy;
    const columns = this.fields.map(({ name }) => `${quoteName(name)} AS ${quoteName(name)}`);
    return { sql: `SELECT ${columns.join(', ')} FROM ${table.sql}`, tables: [table], functions: [] };
  }
}

function storedFieldsOf(format: TableFormat, options: AnyTableOptions): Field[] {
  if (format === 'text') return [{ name: 'value', type: 'VARCHAR' }];
  const { schema } = options as ParquetTableOptions;
  if (schema !== undefined) return fieldsOfSchema(schema);
  const { columns } = options as CsvTableOptions;
  if (format === 'csv' && columns) return fieldsOfCsvColumns(columns);
  const advice = `To take it from the files that are there, pass schema: await spark.read.${format}(path).schema().`;
  throw invalidOption(`readStream.${format} needs a schema, so that every batch has the same columns. ${advice}`);
}
