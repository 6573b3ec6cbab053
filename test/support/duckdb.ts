import { DuckDBInstance } from '@duckdb/node-api';

/** Runs statements in a fresh database, and gives the rows of the last. */
export async function duckdb(sql) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowObjectsJS();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
