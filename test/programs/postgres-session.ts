import { afterAll, onTestFinished } from 'vitest';
import { SparkSession } from 'brazier/sql';
import { startPostgres } from '../support/postgres.js';

/** With these defaults, a client that relied on the server's would misread values or lose its snapshot. */
const AWKWARD_SETTINGS = [
  "DateStyle = 'SQL, DMY'",
  "TimeZone = 'Asia/Kathmandu'",
  "IntervalStyle = 'sql_standard'",
  "bytea_output = 'escape'",
  'extra_float_digits = -3',
  "default_transaction_isolation = 'serializable'",
];

/** Starts a server and a session for all the tests of a file. */
export async function startServerAndSession(master, conf = {}) {
  const [server, spark] = await Promise.all([
    startPostgres({ settings: AWKWARD_SETTINGS }),
    SparkSession.create({ master, conf: { 'spark.ui.enabled': false, 'spark.log.level': 'off', ...conf } }),
  ]);
  afterAll(async () => {
    await spark.stop();
    await server.stop();
  });
  const { url, sql } = server;
  await sql("SET DateStyle = 'ISO'; SET TimeZone = 'UTC'; SET extra_float_digits = 3");
  const column = async (text) => (await sql(text)).map((row) => Object.values(row)[0]);
  return {
    server,
    spark,
    url,
    sql,
    column,
    read: (table, options = {}) => spark.read.postgres({ url, table, ...options }),
    stagingTables: () => column("SELECT relname FROM pg_class WHERE relname ~ '^brazier_staging' AND relkind = 'r'"),
    connections: () => column("SELECT state FROM pg_stat_activity WHERE application_name = 'brazier'"),
    /** Gives another connection, which ends with the test. */
    async otherClient() {
      const client = await server.connect();
      onTestFinished(() => client.end());
      return client;
    },
  };
}

/** Resolves to the error of a promise that must fail. */
export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );
}
