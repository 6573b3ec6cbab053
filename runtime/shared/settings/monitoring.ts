import { flag, oneOf, port, positiveCount, text } from './kinds.js';

export const monitoringSettings = {
  'spark.ui.enabled': flag(true, 'Whether the driver serves the Web UI, the REST API and `/metrics`.'),
  'spark.ui.port': port(4040, 'The port of the Web UI. If it is taken, the next free one is used. 0 is any free port.'),
  'spark.ui.retainedJobs': positiveCount(1000, 'Finished jobs that the Web UI remembers, and as many queries.'),
  'spark.ui.retainedStages': positiveCount(1000, 'Finished stages that the Web UI remembers.'),
  'spark.ui.retainedTasks': positiveCount(50_000, 'Finished tasks that the Web UI remembers, over all stages.'),
  'spark.ui.retainedDeadExecutors': positiveCount(100, 'Removed executors that the Web UI remembers.'),
  'spark.ui.showConsoleProgress': flag(true, 'Whether running stages show progress bars when stderr is a terminal.'),
  'spark.eventLog.enabled': flag(false, 'Whether the driver writes an event log, for `brazier history`.'),
  'spark.eventLog.dir': text('/tmp/spark-events', 'The folder or `s3://` URL that holds event logs.'),
  'spark.profile.enabled': flag(
    false,
    "Whether tasks sample their CPU, so that a stage's page lists its hottest functions.",
  ),
  'spark.log.level': oneOf(
    'debug',
    'info',
    'warn',
    'error',
    'off',
  )('info', 'The least severe log lines to write: `debug`, `info`, `warn`, `error` or `off`.'),
};
