import type { InputListing } from '../../../shared/file-systems/list-inputs.js';
import type { ScannedFiles } from '../../events/query-events.js';
import { Table } from './table.js';

export interface ScanRequest {
  /** The query uses these columns, which are in the table's order. `count(*)` uses none. */
  columns: string[];
  /**
   * Every row in the result meets these SQL conditions. Each comes with the columns that it names. The scan may use
   * them to skip folders and row groups. The query still applies them.
   */
  filters: { sql: string; columns: string[] }[];
  /** This many tasks can run at once. */
  cores: number;
}

/** This tells which values of one integer column a row group may hold. */
export interface KeySpan {
  lowest: bigint;
  highest: bigint;
  mayHaveNulls: boolean;
}

export interface SizedKeySpan extends KeySpan {
  /** This is the row group's share of the scan's decoded size. */
  bytes: number;
}

export interface KeyedRowGroups {
  /** Each row group of the scan has one. */
  spans: SizedKeySpan[];
  /** Gives the split that reads the row groups at these places, which are in rising order. */
  splitOf: (places: number[]) => unknown;
}

/** The source and the splits are plain data for tasks. `Source` is what all tasks share. */
export interface FileScan<Source> {
  source: Source;
  /** Each task reads one split. There is none if no file can match. */
  splits: unknown[];
  /** All the splits as one, if DuckDB can read that by itself on many threads. It lets a query run as one task. */
  wholeSplit?: unknown;
  /** This is set for Parquet, whose splits are lists. `canMerge` says whether one task may read several. */
  parquet?: { canMerge: boolean };
  /** Gives undefined unless the files' statistics tell each row group's values of that column. */
  rowGroupsOf?: (column: string) => KeyedRowGroups | undefined;
  /** The requested columns take about this many bytes once they are decoded. */
  bytes: number;
  /** `explain()` and the Web UI show these counts. */
  files?: ScannedFiles;
  /** The files to read hold this many rows, if their format tells. */
  rows?: number;
  /** This has all the table's files, also those that the scan leaves out. It stays on the driver. */
  listing?: InputListing;
}

/** This is a table whose rows tasks read from files. */
export abstract class FileTable<Source = unknown> extends Table {
  abstract scan(request: ScanRequest): Promise<FileScan<Source>>;
}
