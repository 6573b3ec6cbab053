import { BrazierError } from '../../../shared/errors.js';
import { csvScan, jsonScan, textScan } from '../../../shared/file-options/scan-plans.js';
import type { InputFile } from '../../../shared/file-systems/partition-folders.js';
import { compileDateFormat } from '../../../shared/formats/cells/dates.js';
import { cellReader } from '../../../shared/table-formats/cell-reader.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import { sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import { fieldsOfSchema } from '../../../shared/sql/values/type-names.js';
import { skipOptionsOf } from '../../files/bad-record-files.js';
import type { Table } from '../query/table.js';
import type { FileContext } from './listing/context.js';
import { ParquetTable } from './parquet/parquet-table.js';
import {
  checkTableOptions,
  fieldsOfCsvColumns,
  type AnyTableOptions,
  type CsvTableOptions,
  type JsonTableOptions,
  type ParquetTableOptions,
  type TableFormat,
} from './options/read-options.js';
import { TextTable } from './text/text-table.js';

type Paths = string | readonly string[];

/** Gives the table of some files. It checks the options, and looks at no file until a query needs one. */
export function tableOfFiles(
  context: FileContext,
  format: TableFormat,
  given: Paths,
  options: AnyTableOptions,
  listed?: InputFile[],
): Table {
  checkTableOptions(format, options);
  const paths = typeof given === 'string' ? given : [...given];
  const { minPartitions, partitionColumns, schema } = options as CsvTableOptions;
  const input = {
    format,
    paths,
    listed,
    minPartitions,
    partitionColumns,
    declared: schema === undefined ? undefined : fieldsOfSchema(schema),
  };
  switch (format) {
    case 'parquet': {
      const { columns, allowMissingColumns, mergeSchema = true } = options as ParquetTableOptions;
      return new ParquetTable(context, { ...input, picked: columns && [...columns], allowMissingColumns }, mergeSchema);
    }
    case 'csv':
      return new TextTable(context, { ...input, ...csvInputOf(options as CsvTableOptions, input.declared) });
    case 'json':
      return new TextTable(context, { ...input, ...jsonInputOf(options as JsonTableOptions, input.declared) });
    case 'text':
      return new TextTable(context, { ...input, scan: textScan(options) });
  }
}

function csvInputOf(options: CsvTableOptions, schemaFields: Field[] | undefined) {
  const { columns, dateFormat, inferSchema = false, sampleBytes } = options;
  const declared = columns ? fieldsOfCsvColumns(columns) : schemaFields;
  if (dateFormat) compileDateFormat(dateFormat);
  for (const { type } of declared ?? []) cellReader(parseType(type));
  // The header is matched with these names. The types are the table's own.
  const names = declared && Object.fromEntries(declared.map(({ name }) => [name, 'string'] as const));
  const scan = csvScan({ ...options, columns: names, partitionColumns: undefined });
  const picked = columns && Object.keys({ ...columns, ...options.partitionColumns });
  return { scan, declared, picked, infersTypes: inferSchema, sampleBytes, skip: skipOptionsOf(options) };
}

function jsonInputOf(options: JsonTableOptions, declared: Field[] | undefined) {
  for (const { type } of declared ?? []) checkJsonType(parseType(type));
  const scan = jsonScan({ encoding: options.encoding });
  return { scan, infersTypes: true, sampleBytes: options.sampleBytes, skip: skipOptionsOf(options) };
}

function checkJsonType(type: DataType): void {
  if (type.kind === 'list') return checkJsonType(type.item);
  if (type.kind === 'struct') return type.fields.forEach((field) => checkJsonType(field.type));
  if (type.kind !== 'map') {
    // Making the reader throws if the type cannot be read from text.
    cellReader(type);
    return;
  }
  if (sqlOfType(type.key) !== 'VARCHAR') {
    throw new BrazierError('INVALID_TYPE', 'The keys of a map in JSON are strings.');
  }
  checkJsonType(type.value);
}
