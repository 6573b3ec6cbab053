/// <reference types="node" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />
export type { SparkContextOptions } from './context/configuration.js';
export type { JobOptions } from './context/job-scopes.js';
export { SparkContext } from './context/spark-context.js';
export { BrazierError } from './errors.js';
export type { JsonReadOptions, ParquetReadOptions, SaveOptions, TextReadOptions } from './io/options.js';
export type { ParquetSaveOptions, ParquetSchema } from './io/parquet/schema.js';
export type { CsvReadOptions, CsvRow, CsvSaveOptions } from './io/table-options.js';
export { StorageLevel } from './plan/storage-level.js';
export type { CheckpointOptions } from './rdd/checkpointing.js';
export { HashPartitioner, RangePartitioner, type Partitioner } from './rdd/partitioners.js';
export type { RDD } from './rdd/rdd.js';
export type { Stats } from './rdd/statistics.js';
export type { Accumulator, NumberAccumulator } from './task/accumulator.js';
export type { Broadcast } from './task/broadcast.js';
export { executorLocal, type ExecutorLocal } from './task/executor-local.js';
export type { MapAsyncOptions } from './task/map-async.js';
export { TaskContext } from './task/task-context.js';
