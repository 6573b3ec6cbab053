// These are the options of `spark.read`. Those that the RDD readers have too mean the same there.
import {
  checkOptions,
  invalidOption,
  lineShape,
  parquetReadShape,
  recordShape,
  type ColumnType as RecordColumnType,
  type LineReadOptions,
  type ReadOptions,
  type RecordReadOptions,
} from '../../../../shared/file-options/options.js';
import { csvReadShape, type CsvDialect } from '../../../../shared/file-options/table-options.js';
import * as z from '../../../../shared/settings/zod.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { fieldsOfSchema, type Schema } from '../../../../shared/sql/values/type-names.js';

export type TableFormat = 'parquet' | 'csv' | 'json' | 'text';

interface TableReadOptions extends ReadOptions {
  /**
   * This gives the columns and their types, such as `{ id: 'bigint', total: 'decimal(12,2)' }` or
   * `'id bigint, name string'`.
   */
  schema?: Schema | string;
  /**
   * This gives the types of the columns that `key=value` folders add. By default each has the type that all its values
   * fit.
   */
  partitionColumns?: Schema;
}

export interface ParquetTableOptions extends TableReadOptions {
  /** Keeps only these columns. */
  columns?: readonly string[];
  /** Gives null for a column of `schema` or `columns` that no file has. By default that is an error. */
  allowMissingColumns?: boolean;
  /** `false` takes the columns from the first file alone, which saves reading the footer of every file. */
  mergeSchema?: boolean;
}

export interface JsonTableOptions extends TableReadOptions, Omit<RecordReadOptions, 'partitionColumns'> {
  /** This many bytes are read to find the columns' types. `Infinity` reads them all. */
  sampleBytes?: number;
}

export interface CsvTableOptions extends JsonTableOptions, CsvDialect {
  /** Finds the columns' types from their values. By default, without a schema, every column is a string. */
  inferSchema?: boolean;
}

export interface TextTableOptions extends LineReadOptions, Pick<TableReadOptions, 'partitionColumns'> {}

export type AnyTableOptions = ParquetTableOptions | CsvTableOptions | TextTableOptions;

const partitionShape = { partitionColumns: z.record(z.string(), z.string()) };
const tableShape = { ...partitionShape, schema: z.string().or(z.looseObject({})) };
const sampleShape = { sampleBytes: z.int().min(1).or(z.literal(Infinity)) };
const { minPartitions, columns, allowMissingColumns } = parquetReadShape;

export const READ_SHAPES: Record<TableFormat, Record<string, z.ZodType>> = {
  parquet: { minPartitions, columns, allowMissingColumns, ...tableShape, mergeSchema: z.boolean() },
  csv: { ...csvReadShape, ...tableShape, ...sampleShape, inferSchema: z.boolean() },
  json: { ...recordShape, ...tableShape, ...sampleShape },
  text: { ...lineShape, ...partitionShape },
};

export function checkTableOptions(format: TableFormat, options: AnyTableOptions): void {
  checkOptions(`read.${format}`, options, READ_SHAPES[format]);
  const { schema, columns } = options as CsvTableOptions;
  if (schema !== undefined && columns !== undefined) {
    throw invalidOption(`In read.${format}, give either schema or columns.`);
  }
}

/** In the RDD readers, a decimal has any scale and a date may have a time of day. These types hold the same values. */
const WIDE_TYPES: Partial<Record<RecordColumnType, string>> = { decimal: 'decimal(38,18)', date: 'timestamp' };

/** Gives the fields of the `columns` option of the RDD reader of CSV. */
export function fieldsOfCsvColumns(columns: Record<string, RecordColumnType>): Field[] {
  const entries = Object.entries(columns).map(([name, type]) => [name, WIDE_TYPES[type] ?? type]);
  return fieldsOfSchema(Object.fromEntries(entries));
}

export function fieldsOfPartitionColumns(columns: Schema = {}): Field[] {
  const entries = Object.entries(columns).map(([name, type]) => [name, type === 'decimal' ? WIDE_TYPES.decimal : type]);
  return entries.length === 0 ? [] : fieldsOfSchema(Object.fromEntries(entries));
}
