/** The variables through which a launcher (the operator, `brazier run`, a driver) talks to what it starts. */
export const ENV = {
  /** Outranks the program's own master, so that a program runs unchanged in a pod. */
  master: 'BRAZIER_MASTER',
  /** Settings as a JSON object. The program's own outrank them. */
  conf: 'BRAZIER_CONF',
  /** The same in every attempt, and never the same for two applications. */
  applicationId: 'BRAZIER_APPLICATION_ID',
  attempt: 'BRAZIER_ATTEMPT',
  secret: 'BRAZIER_SECRET',
  /** Outranks `spark.redis.url`. It is apart from the settings because it holds a password. */
  redisUrl: 'BRAZIER_REDIS_URL',
  /** The address to listen on and to give to peers. Unset, it is loopback. */
  host: 'BRAZIER_HOST',
  driverUrl: 'BRAZIER_DRIVER_URL',
  executorId: 'BRAZIER_EXECUTOR_ID',
  executorCores: 'BRAZIER_EXECUTOR_CORES',
  /** An executor's own folder for spills and blocks. It outranks `spark.local.dir`. */
  localDir: 'BRAZIER_LOCAL_DIR',
  /** In pods, the path of the program's main file or archive. */
  program: 'BRAZIER_PROGRAM',
  /** In a run of a schedule, the time for which it was due. The program reads it. */
  scheduledTime: 'BRAZIER_SCHEDULED_TIME',
} as const;

export const DRIVER_PORT = 7078;
/** The container port named `ui` on a driver pod, unless `spark.ui.port` moves it. */
export const DEFAULT_UI_PORT = 4040;
export const LOOPBACK = '127.0.0.1';
