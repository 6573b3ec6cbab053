import { ENV } from './environment.js';

/** Names what a user raises to give executors more memory. In a pod, `sparkConf` refuses `spark.executor.memory`. */
export function executorMemoryName(): string {
  const isInPod = process.env[ENV.program] !== undefined;
  return isInPod ? 'spec.executor.memory' : 'spark.executor.memory';
}
