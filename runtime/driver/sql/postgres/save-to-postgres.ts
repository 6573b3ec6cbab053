import type { Connection } from '../../../shared/sql/postgres/connection.js';
import type { Call } from '../../engine/engine.js';
import type { QueryEngine } from '../execution/query-engine.js';
import type { Query } from '../query/query.js';
import { serverOf, type PostgresWriteOptions } from './options.js';
import { findTable } from './server/table-name.js';
import type { Batch } from './write/batches.js';

interface PostgresSave {
  /** They have been checked. */
  options: PostgresWriteOptions;
  call: Call;
  /** The save does nothing if this batch of a streaming query, or a later one, is in the table already. */
  batch?: Batch;
}

/** Saves a query's rows in a table of Postgres, all or none. It loads `pg`. */
export async function saveToPostgres(engine: QueryEngine, query: Query, save: PostgresSave): Promise<void> {
  const { options, call, batch } = save;
  const { table, mode = batch ? 'append' : 'error', key = [], stagingSchema } = options;
  const server = serverOf(options, engine.settings);
  const { driver, scopes } = engine.rddEngine;
  let isPublished = false;
  try {
    await scopes.perform(async (scope) => {
      const { stageAndPublish } = await import('./write/save.js');
      const request = { table, mode, key: [key].flat(), stagingSchema, batch, fields: await engine.describe(query) };
      const signal = AbortSignal.any([scope.signal, driver.stopSignal]);
      await stageAndPublish({ engine, query, call, server, signal }, request);
      isPublished = true;
    });
  } catch (error) {
    // A cancellation that comes too late must not make a published save look failed, or a rerun would double it.
    if (!isPublished) throw error;
  }
}

/** Gives the last batch that each streaming query has saved in the table, by the query's id. It loads `pg`. */
export async function lastBatchIdsInPostgres(
  engine: QueryEngine,
  options: PostgresWriteOptions,
): Promise<Map<string, number>> {
  const { readLastBatchIds } = await import('./write/batches.js');
  return withConnection(engine, options, (connection) => readLastBatchIds(connection, options.table));
}

/** Says whether the table exists. It loads `pg`. */
export async function existsInPostgres(engine: QueryEngine, options: PostgresWriteOptions): Promise<boolean> {
  const table = await withConnection(engine, options, (connection) => findTable(connection, options.table));
  return table.exists;
}

async function withConnection<T>(
  engine: QueryEngine,
  options: PostgresWriteOptions,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const { driver } = engine.rddEngine;
  const { Connections } = await import('./server/connections.js');
  return Connections.of(driver).use(serverOf(options, engine.settings), driver.stopSignal, work);
}
