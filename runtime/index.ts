export { SparkContext } from './context/spark-context.js';
export type { SparkContextOptions } from './context/configuration.js';
export { BrazierError } from './errors.js';
export { StorageLevel } from './plan/storage-level.js';
export type { RDD } from './rdd/rdd.js';
