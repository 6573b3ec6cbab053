import { duration, positiveCount } from './kinds.js';

export const schedulingSettings = {
  'spark.task.maxFailures': positiveCount(4, 'Failures of one task that fail its job.'),
  'spark.stage.maxConsecutiveAttempts': positiveCount(4, 'Attempts of a stage that may end in fetch failures.'),
  'spark.executor.heartbeatInterval': duration('10s', 'Time between the heartbeats of an executor.'),
  'spark.network.timeout': duration('120s', 'Silence after which an executor is lost.'),
};
