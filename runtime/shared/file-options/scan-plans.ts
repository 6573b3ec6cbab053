// These functions turn a reader's checked options into its plan. Checkpoints hash the plan, so an option that the user
// did not give must stay undefined in it. Otherwise the checkpoints of earlier releases would be discarded.
import { encodingNamed } from './encoding-names.js';
import { invalidOption, type LineReadOptions, type ParquetReadOptions, type RecordReadOptions } from './options.js';
import type { ScanOf } from './plans.js';
import type { CsvColumns, CsvReadOptions } from './table-options.js';

export function textScan({ encoding, lineSep }: LineReadOptions): ScanOf<'text'> {
  return { format: 'text', encoding: encodingNamed(encoding), lineSep };
}

export function csvScan(options: CsvReadOptions): ScanOf<'csv'> {
  const { delimiter, quote, escape } = options;
  if (quote === '' && escape !== undefined) throw invalidOption("In csvFile, escape has no meaning with quote: ''.");
  if (delimiter !== undefined && (delimiter === quote || delimiter === escape)) {
    throw invalidOption('In csvFile, delimiter must differ from quote and escape.');
  }
  // The order of these fields is part of the id that counts skipped records, which checkpoints hash too.
  const dialect = {
    columns: copyOf(options.columns),
    delimiter,
    header: options.header,
    skipRows: options.skipRows,
    decimal: options.decimal,
    dateFormat: options.dateFormat,
    multiLine: options.multiLine,
    quote,
    escape,
    nullValue: options.nullValue === undefined ? undefined : [options.nullValue].flat(),
    allowMissingColumns: options.allowMissingColumns,
  };
  const partitionColumns = copyOf(options.partitionColumns);
  return { format: 'csv', encoding: encodingNamed(options.encoding), dialect, partitionColumns };
}

export function jsonScan({ encoding, partitionColumns }: RecordReadOptions): ScanOf<'json'> {
  return { format: 'json', encoding: encodingNamed(encoding), partitionColumns: copyOf(partitionColumns) };
}

/** The plan is used at the first action, and the user's object may have changed by then. */
function copyOf(columns: CsvColumns | undefined): CsvColumns | undefined {
  return columns && { ...columns };
}

export function parquetScan(options: ParquetReadOptions): ScanOf<'parquet'> {
  const { timestamps = 'date', allowMissingColumns, partitionColumns } = options;
  const columns = options.columns && [...options.columns, ...Object.keys(partitionColumns ?? {})];
  return {
    format: 'parquet',
    columns,
    timestamps,
    allowMissingColumns,
    partitionColumns: copyOf(partitionColumns),
  };
}
