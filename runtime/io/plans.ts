import type { Captured } from '../closure/captured.js';
import type { CsvDialect, CsvOutput } from './table-options.js';
import type { StructType } from './parquet/schema.js';
import type { FileInfo, Staging } from './places/file-system.js';

/** Present when bad records are skipped. */
export interface Skipping {
  /** Names the input for the driver's count, and is the same in every run. */
  sourceId: string;
  max: number;
}

/** How the tasks of a file source read. Encodings have their WHATWG names. */
export type ScanPlan =
  | { format: 'text'; encoding: string }
  | { format: 'wholeText'; encoding: string }
  | { format: 'binary' }
  | { format: 'object' }
  | { format: 'csv'; encoding: string; dialect: CsvDialect; skipping?: Skipping }
  | { format: 'json'; encoding: string; parse?: Captured<(value: unknown) => unknown>; skipping?: Skipping }
  | { format: 'parquet'; columns?: string[]; timestamps: 'date' | 'bigint' };

export type ScanOf<Format> = Extract<ScanPlan, { format: Format }>;

/** Part of a file. A partition's split is a list of these. */
export interface FileRange extends FileInfo {
  start: number;
  /** WHOLE_FILE if the file cannot be cut. */
  end: number;
}

export const WHOLE_FILE = Number.MAX_SAFE_INTEGER;

export type OutputFormat =
  | { format: 'text' }
  | { format: 'json' }
  | { format: 'object' }
  | ({ format: 'csv' } & CsvOutput)
  | { format: 'parquet'; schema: StructType; codec: 'SNAPPY' | 'GZIP' | 'UNCOMPRESSED' };

export type FilesPlan = OutputFormat & { staging: Staging; gzip: boolean; partitionBy: string[] };

/** How the tasks of a save write. `parquetSchema` writes nothing, and gives the type of the partition's records. */
export type WritePlan = FilesPlan | { format: 'parquetSchema'; partitionBy: string[] };
