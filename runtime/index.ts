/// <reference types="node" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />
export type { SparkContextOptions } from './driver/application/configuration.js';
export type { JobOptions } from './driver/jobs/job-scopes.js';
export { SparkContext } from './driver/api/spark-context.js';
export { BrazierError } from './shared/errors.js';
export type {
  JsonReadOptions,
  ParquetReadOptions,
  SaveOptions,
  TextReadOptions,
} from './shared/file-options/options.js';
export type { ParquetSaveOptions, ParquetSchema } from './shared/file-options/parquet-schema.js';
export type { CsvReadOptions, CsvRow, CsvSaveOptions } from './shared/file-options/table-options.js';
export { StorageLevel } from './shared/plan/storage-level.js';
export type { CheckpointOptions } from './driver/checkpoint/options.js';
export { RangePartitioner } from './driver/api/range-partitioner.js';
export { HashPartitioner, type Partitioner } from './driver/operators/partitioners.js';
export type { RDD } from './driver/api/rdd.js';
export type { Stats } from './driver/operators/statistics.js';
export type { Accumulator, NumberAccumulator } from './shared/variables/accumulator.js';
export type { Broadcast } from './shared/variables/broadcast.js';
export { executorLocal, type ExecutorLocal } from './shared/variables/executor-local.js';
export type { MapAsyncOptions } from './shared/async-calls/options.js';
export { TaskContext } from './shared/task/task-context.js';
