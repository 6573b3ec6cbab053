/** A launcher (the operator, `brazier run` or a driver) passes these variables to the process that it starts. */
export const ENV = {
  /** This overrides the program's own master, so that a program runs unchanged in a pod. */
  master: 'BRAZIER_MASTER',
  /** This holds settings as a JSON object. The program's own settings override them. */
  conf: 'BRAZIER_CONF',
  /** The id is the same in every attempt, and never the same for two applications. */
  applicationId: 'BRAZIER_APPLICATION_ID',
  attempt: 'BRAZIER_ATTEMPT',
  secret: 'BRAZIER_SECRET',
  /** This overrides `spark.redis.url`. It is kept apart from the settings because it holds a password. */
  redisUrl: 'BRAZIER_REDIS_URL',
  /** The application's shuffle blocks may take this fraction of Redis's `maxmemory`. Unset, they may take it all. */
  redisShare: 'BRAZIER_REDIS_SHARE',
  /** With the value `tls`, the process accepts only encrypted links. */
  encryption: 'BRAZIER_ENCRYPTION',
  /** The Web UI also answers under this path, for an Ingress that passes the path on unchanged. */
  uiPathPrefix: 'BRAZIER_UI_PATH_PREFIX',
  /** The process listens on this address and gives it to peers. The default is loopback. */
  host: 'BRAZIER_HOST',
  driverUrl: 'BRAZIER_DRIVER_URL',
  executorId: 'BRAZIER_EXECUTOR_ID',
  executorCores: 'BRAZIER_EXECUTOR_CORES',
  /** An executor keeps its spills and blocks in this folder. It overrides `spark.local.dir`. */
  localDir: 'BRAZIER_LOCAL_DIR',
  /** In a pod, this is the path of the program's main file or archive. */
  program: 'BRAZIER_PROGRAM',
  /** In a scheduled run, this is the time for which the run was due. The user's program reads it. */
  scheduledTime: 'BRAZIER_SCHEDULED_TIME',
} as const;

export const DRIVER_PORT = 7078;
/** A driver pod has this as its container port named `ui`, unless `spark.ui.port` is set. */
export const DEFAULT_UI_PORT = 4040;
export const LOOPBACK = '127.0.0.1';
