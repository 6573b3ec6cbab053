// These are the options of `df.write`. Those that the saves of RDDs have too mean the same there.
import { checkOptions, invalidOption, saveShape, type SaveOptions } from '../../../../shared/file-options/options.js';
import { csvSaveShape, type CsvSaveOptions } from '../../../../shared/file-options/table-options.js';
import * as z from '../../../../shared/settings/zod.js';
import type { SinkFormat } from '../../../../shared/sql/files/plans.js';
import type { TableFormat } from './read-options.js';

export type ParquetWriteOptions = SaveOptions<'snappy' | 'zstd' | 'gzip' | 'none'>;

export type AnyWriteOptions = ParquetWriteOptions | CsvSaveOptions;

export const WRITE_SHAPES: Record<TableFormat, Record<string, z.ZodType>> = {
  parquet: { ...saveShape, compression: z.enum(['snappy', 'zstd', 'gzip', 'none']) },
  csv: csvSaveShape,
  json: saveShape,
  text: saveShape,
};

export function checkWriteOptions(format: TableFormat, options: AnyWriteOptions): void {
  checkOptions(`write.${format}`, options, WRITE_SHAPES[format]);
  if (options.mode === 'overwritePartitions' && [options.partitionBy ?? []].flat().length === 0) {
    throw invalidOption(`In write.${format}, mode 'overwritePartitions' needs partitionBy.`);
  }
}

export function sinkFormatOf(format: TableFormat, options: AnyWriteOptions): SinkFormat {
  if (format === 'parquet') return { format, compression: options.compression ?? 'snappy' };
  const gzip = options.compression === 'gzip';
  if (format !== 'csv') return { format, gzip };
  const { delimiter, header, escapeFormulas } = options as CsvSaveOptions;
  return { format, gzip, delimiter, header, escapeFormulas };
}
