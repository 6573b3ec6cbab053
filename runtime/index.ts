export { SparkContext } from './context/spark-context.js';
export type { SparkContextOptions } from './context/configuration.js';
export { BrazierError } from './errors.js';
export { StorageLevel } from './plan/storage-level.js';
export type { RDD } from './rdd/rdd.js';
export type { CsvReadOptions, CsvRow, CsvSaveOptions } from './io/table-options.js';
export type { JsonReadOptions, ParquetReadOptions, SaveOptions, TextReadOptions } from './io/options.js';
export type { ParquetSaveOptions, ParquetSchema } from './io/parquet/schema.js';
