// The table `brazier_batches` holds the last batch that each streaming query has published to each table of its schema.
// It is a stored format, which docs/postgres.md describes.
import { BrazierError } from '../../../../shared/errors.js';
import type { Connection } from '../../../../shared/sql/postgres/connection.js';
import { findTable, qualifiedName, type TableName } from '../server/table-name.js';
import { lockName } from './lock-name.js';

const FORMAT = 1;

const DEFINITION = `(
  query_id text, table_name text, batch_id bigint NOT NULL, format integer NOT NULL, PRIMARY KEY (query_id, table_name)
)`;

export interface Batch {
  queryId: string;
  batchId: number;
}

function batchesBeside({ schema }: TableName): string {
  return qualifiedName(schema, 'brazier_batches');
}

async function hasBatches(connection: Connection, table: TableName): Promise<boolean> {
  const [{ found }] = await connection.rows('SELECT to_regclass($1) AS found', [batchesBeside(table)]);
  return found !== null;
}

/** Gives the last batch that each query has published to a table, by the query's id. */
export async function readLastBatchIds(connection: Connection, name: string): Promise<Map<string, number>> {
  const table = await findTable(connection, name);
  if (!(await hasBatches(connection, table))) return new Map();
  const rows = await connection.rows(`SELECT * FROM ${batchesBeside(table)} WHERE table_name = $1`, [table.name]);
  return new Map(rows.map((row) => [row.query_id, Number(row.batch_id)]));
}

/** Creates the table of batches if it is missing. IF NOT EXISTS alone would need the right to create it each time. */
export async function prepareBatches(connection: Connection, table: TableName): Promise<void> {
  if (await hasBatches(connection, table)) return;
  const batches = batchesBeside(table);
  await lockName(connection, batches);
  await connection.query(`CREATE TABLE IF NOT EXISTS ${batches} ${DEFINITION}`);
}

export async function isPublished(connection: Connection, table: TableName, batch: Batch): Promise<boolean> {
  const select = `SELECT * FROM ${batchesBeside(table)} WHERE query_id = $1 AND table_name = $2`;
  const [last] = await connection.rows(select, [batch.queryId, table.name]);
  if (!last) return false;
  if (Number(last.format) <= FORMAT) return Number(last.batch_id) >= batch.batchId;
  const problem = `A later version of Brazier recorded this query's batches in ${batchesBeside(table)}.`;
  throw new BrazierError('CHECKPOINT_TOO_NEW', `${problem} Upgrade Brazier.`);
}

/** Gives false if the batch is recorded already. It waits for another transaction that is recording it. */
export async function recordBatch(connection: Connection, table: TableName, batch: Batch): Promise<boolean> {
  const { rowCount } = await connection.query(
    `INSERT INTO ${batchesBeside(table)} AS last (query_id, table_name, batch_id, format) VALUES ($1, $2, $3, $4)
     ON CONFLICT (query_id, table_name) DO UPDATE SET batch_id = excluded.batch_id
     WHERE last.batch_id < excluded.batch_id`,
    [batch.queryId, table.name, batch.batchId, FORMAT],
  );
  return rowCount === 1;
}
