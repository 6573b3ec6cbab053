import { count, duration, period, flag, fraction, oneOf, positiveCount, positiveNumber, text } from './kinds.js';

export const schedulingSettings = {
  'spark.task.maxFailures': positiveCount(4, 'Failures of one task that fail its job.'),
  'spark.stage.maxConsecutiveAttempts': positiveCount(4, 'Attempts of a stage that may end in fetch failures.'),
  'spark.executor.heartbeatInterval': period('10s', 'Time between the heartbeats of an executor.'),
  'spark.network.timeout': period('120s', 'Silence after which an executor is lost.'),

  'spark.scheduler.mode': oneOf('FIFO', 'FAIR')('FIFO', 'Whether the oldest job goes first, or pools share the slots.'),
  'spark.scheduler.pools': text(
    undefined,
    'The pools of FAIR mode, as JSON: `{"urgent": {"weight": 3, "minShare": 2, "schedulingMode": "FIFO"}}`.',
  ),
  'spark.locality.wait': duration('3s', 'How long a task waits for the executor that has its partition cached.'),

  'spark.speculation': flag(false, 'Whether a slow task gets a second copy on another executor.'),
  'spark.speculation.interval': duration('100ms', 'Time between looks for slow tasks.'),
  'spark.speculation.quantile': fraction(0.9, "The share of a stage's tasks that must be done before any is slow."),
  'spark.speculation.multiplier': positiveNumber(3, 'How many times slower than the median a slow task is.'),
  'spark.speculation.minTaskRuntime': duration('100ms', 'The least time that a slow task has run.'),

  'spark.excludeOnFailure.enabled': flag(false, 'Whether tasks avoid executors on which tasks have failed.'),
  'spark.excludeOnFailure.timeout': duration('1h', 'How long an executor is excluded from the whole application.'),
  'spark.excludeOnFailure.task.maxTaskAttemptsPerExecutor': positiveCount(
    1,
    'Failures of a task on one executor that exclude the executor for that task.',
  ),
  'spark.excludeOnFailure.stage.maxFailedTasksPerExecutor': positiveCount(
    2,
    'Different tasks of a stage whose failure on one executor excludes it for that stage.',
  ),
  'spark.excludeOnFailure.application.maxFailedTasksPerExecutor': positiveCount(
    2,
    'Different tasks, of stages that then succeeded, whose failure on one executor excludes it for the application.',
  ),

  'spark.dynamicAllocation.enabled': flag(false, 'Whether the number of executors follows the backlog of tasks.'),
  'spark.dynamicAllocation.minExecutors': count(0, 'The fewest executors to keep.'),
  'spark.dynamicAllocation.maxExecutors': positiveCount(
    undefined,
    'The most executors to ask for. Unset, it is E on `local-cluster[E,C,MB]`.',
  ),
  'spark.dynamicAllocation.initialExecutors': count(undefined, 'Executors to start with. Unset, it is the minimum.'),
  'spark.dynamicAllocation.executorIdleTimeout': duration('60s', 'Idle time after which an executor is released.'),
  'spark.dynamicAllocation.cachedExecutorIdleTimeout': duration(
    undefined,
    'Idle time after which an executor with cached blocks is released. Unset, it is kept.',
  ),
  'spark.dynamicAllocation.schedulerBacklogTimeout': duration(
    '1s',
    'How long tasks wait for a slot before each request for more executors.',
  ),

  'spark.cleaner.periodicGC.interval': period(
    '30min',
    'The longest time between the garbage collections that find shuffles and caches which the program has dropped.',
  ),
};
