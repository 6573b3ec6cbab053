import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { SparkSession } from 'brazier/sql';

function startSession(conf) {
  const quiet = { 'spark.ui.enabled': false, 'spark.log.level': 'warn', 'spark.task.maxFailures': 1 };
  return SparkSession.create({ master: 'local[2]', conf: { ...quiet, ...conf } });
}

/** Gives a function that returns the session which the tests of one file share. */
export function sharedSession(conf = {}) {
  let spark;
  beforeAll(async () => {
    spark = await startSession(conf);
  });
  afterAll(() => spark.stop());
  return () => spark;
}

export async function sessionForTest(conf = {}) {
  const spark = await startSession(conf);
  onTestFinished(() => spark.stop());
  return spark;
}

/** A task hands blocks to DuckDB's readers only if it has this much to read. */
export const ENOUGH_FOR_DUCKDB = 300 * 1024;
