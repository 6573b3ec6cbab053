import type { Captured } from '../closure/captured.js';
import type { PartitionReadOptions } from './options.js';
import type { CsvDialect, CsvOutput } from './table-options.js';
import type { StructType } from './parquet-schema.js';
import type { Staging } from '../file-systems/file-system.js';
import type { InputFile } from '../file-systems/partition-folders.js';

/** A plan has this when bad records are skipped. */
export interface Skipping {
  /** Names the input for the driver's count, and is the same in every run. */
  sourceId: string;
  max: number;
  /** The skipped records are kept in this folder. */
  badRecordsFolder?: string;
}

/** This is the kind of value that a Parquet column gives, which decides whether two files agree on it. */
export type ValueKind =
  | 'int'
  | 'bigint'
  | 'float'
  | 'decimal'
  | 'date'
  | 'timestamp'
  | 'string'
  | 'boolean'
  | 'binary'
  | 'time'
  | 'interval'
  | 'geometry'
  | 'variant'
  | 'list'
  | 'map'
  | 'struct'
  | 'null';

interface RecordScan extends PartitionReadOptions {
  encoding: string;
  skipping?: Skipping;
}

interface ParquetScan extends PartitionReadOptions {
  columns?: string[];
  timestamps: 'date' | 'bigint';
  allowMissingColumns?: boolean;
  /** For each column on whose type the files differ, this has its path as JSON and the kind that all are read as. */
  widenedColumns?: [path: string, kind: ValueKind][];
}

/** This says how the tasks of a file source read. Encodings have their WHATWG names. */
export type ScanPlan =
  | { format: 'text'; encoding: string; lineSep?: string }
  | { format: 'wholeText'; encoding: string }
  | { format: 'binary' }
  | { format: 'object' }
  | ({ format: 'csv'; dialect: CsvDialect } & RecordScan)
  | ({ format: 'json'; parse?: Captured<(value: unknown) => unknown> } & RecordScan)
  | ({ format: 'parquet' } & ParquetScan);

export type ScanOf<Format> = Extract<ScanPlan, { format: Format }>;

/** This is part of a file. A partition's split is a list of these. */
export interface FileRange extends InputFile {
  start: number;
  /** This is WHOLE_FILE if the file cannot be cut. */
  end: number;
}

export const WHOLE_FILE = Number.MAX_SAFE_INTEGER;

export interface CsvPlan extends CsvOutput {
  /** Without `columns`, each file puts the fields of its first record in this order. */
  columnOrder?: string[];
}

export type OutputFormat =
  | { format: 'text' }
  | { format: 'json' }
  | { format: 'object' }
  | ({ format: 'csv' } & CsvPlan)
  | { format: 'parquet'; schema: StructType; codec: 'SNAPPY' | 'GZIP' | 'UNCOMPRESSED' };

export type FilesPlan = OutputFormat & { staging: Staging; gzip: boolean; partitionBy: string[] };

/**
 * This says how the tasks of a save write. `parquetSchema` writes nothing, and gives the type of the partition's
 * records.
 */
export type WritePlan = FilesPlan | { format: 'parquetSchema'; partitionBy: string[] };
