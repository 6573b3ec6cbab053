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
} as const;

export const DRIVER_PORT = 7078;
export const LOOPBACK = '127.0.0.1';
