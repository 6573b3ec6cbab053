// These types tell tasks about the files that they read and write, as plain data.
import type { FileRange, ScanOf } from '../../file-options/plans.js';
import type { CsvOutput } from '../../file-options/table-options.js';
import type { FileInfo, Staging } from '../../file-systems/file-system.js';
import type { Field } from '../schema/field.js';

/** A scan gives columns of this form. */
export interface ScanColumn extends Field {
  /** It is set if `key=value` folders give values, and is their place in each file's `folderValues`. */
  folderIndex?: number;
  /** The folder's value counts only where the file has no column of this name. */
  prefersFile?: boolean;
}

/** Tells whether a column's values are looked for in the files, and not only in the names of their folders. */
export function mayBeStored({ folderIndex, prefersFile }: ScanColumn): boolean {
  return folderIndex === undefined || prefersFile === true;
}

export interface TableFile extends FileInfo {
  /** This holds the value of each partition column, as text that DuckDB casts to the column's type. */
  folderValues: (string | null)[];
}

/** With this option, `read_parquet` gives each INT96 timestamp as a struct of its `date` and its `time`. */
export const INT96_IN_PARTS = "int96_as = 'struct'";

/** This describes a column as one Parquet file stores it. */
export interface StoredColumn extends Field {
  /** The column has this many chunks in each row group. A struct has one for each of its fields. */
  chunkCount: number;
  /** Spark writes instants in this old form, which DuckDB takes for timestamps without a zone. */
  isInt96: boolean;
  /** If the column or something within it is in that form, this is its type when it is read with `INT96_IN_PARTS`. */
  typeWithInt96Parts?: string;
  /** It has dates or timestamps in Spark's legacy calendar. */
  isLegacy: boolean;
}

/** A filter is a condition that is false for a row group if its statistics show that no row of it can match. */
export interface RowGroupFilter {
  /** It names `lowest."column"` and `highest."column"`, which are null where they are not known. */
  sql: string;
  columns: string[];
}

export interface ParquetSource {
  format: 'parquet';
  columns: ScanColumn[];
  /** These are the different schemas that the files have. */
  schemas: StoredColumn[][];
  /** It spares downloads and the verifying of checksums. DuckDB skips row groups by itself. */
  rowGroupFilter?: RowGroupFilter;
}

export interface RowRange {
  start: number;
  end: number;
}

/** A part is a Parquet file, or some of its row groups that follow each other. A split is a list of these. */
export interface ParquetPart extends TableFile {
  /** This is the place of the file's schema in the source's `schemas`. */
  schemaIndex: number;
  footerBytes: number;
  /** The scan's columns take this many bytes in the file. Some of its row groups get their share, by their rows. */
  columnBytes: number;
  /** It is set for a local file whose pages have checksums. Those of a download are always looked for. */
  hasChecksums?: boolean;
  /** A whole file has none. */
  rows?: RowRange;
}

export type TextScan = ScanOf<'csv' | 'json' | 'text'>;

export interface TextSource<Scan extends TextScan = TextScan> {
  format: 'lines';
  scan: Scan;
  columns: ScanColumn[];
  /** These are all the table's columns, whether or not the query uses them. */
  allColumns: ScanColumn[];
  /** The columns were found in the files, and were not given by the user. */
  isInferred: boolean;
}

/** A part is a range of a CSV, JSON or text file. A split is a list of these. */
export type TextPart = TableFile & FileRange;

/** Its tasks give one row each, whose column `sample` is the JSON of a `Sample`. */
export interface SampleSource {
  format: 'sample';
  scan: ScanOf<'csv' | 'json'>;
  /** With 0, only the headers of CSV files are read. */
  bytesPerFile: number;
  skipsBadRecords: boolean;
}

export type FileSource = ParquetSource | TextSource | SampleSource;

export type SinkFormat =
  | { format: 'parquet'; compression: 'snappy' | 'gzip' | 'zstd' | 'none' }
  | ({ format: 'csv'; gzip: boolean } & CsvOutput)
  | { format: 'json' | 'text'; gzip: boolean };

export type FileSink = SinkFormat & {
  staging: Staging;
  /** These are the columns that go into the files. */
  fields: Field[];
  /** These are the columns that become `key=value` folders. */
  partitionFields: Field[];
};
