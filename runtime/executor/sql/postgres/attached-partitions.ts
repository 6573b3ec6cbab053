// ATTACH PARTITION and INHERIT do not wait for the parent's readers, and Postgres plans with a table's present parts,
// whatever the snapshot. So later tasks would see rows that earlier ones did not.
import { BrazierError } from '../../../shared/errors.js';
import type { Connection } from '../../../shared/sql/postgres/connection.js';

/** This gives the tables that the transaction has used, those that its snapshot has, and their links in the snapshot. */
const AS_OF_SNAPSHOT = `
  WITH locked AS (SELECT array_agg(relation) AS used FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation')
  SELECT used, ARRAY(SELECT oid FROM pg_class WHERE oid = ANY(used)) AS existing,
    ARRAY(SELECT inhrelid || ' ' || inhparent FROM pg_inherits WHERE inhrelid = ANY(used)) AS links
  FROM locked`;

/** A table that is newer than the snapshot shows no rows in it, unless it is a foreign table. */
const ATTACHED_SINCE = `
  SELECT inhrelid::regclass AS name FROM pg_inherits JOIN pg_class ON pg_class.oid = inhrelid
  WHERE inhrelid = ANY($1::oid[]) AND inhparent = ANY($1::oid[]) AND inhrelid || ' ' || inhparent <> ALL($3::text[])
    AND (relkind = 'f' OR relkind IN ('r', 'p') AND inhrelid = ANY($2::oid[]))`;

/** Ends the connection's transaction, and fails if it has read a part that its table did not have in the snapshot. */
export async function refuseAttachedPartitions(connection: Connection): Promise<void> {
  const [{ used, existing, links }] = await connection.rows(AS_OF_SNAPSHOT);
  await connection.query('COMMIT');
  const [attached] = await connection.rows(ATTACHED_SINCE, [used, existing, links]);
  if (!attached) return;
  const problem = `The partition ${attached.name} was attached while its table was being read.`;
  throw new BrazierError('POSTGRES_ERROR', `${problem} Run the job again.`);
}
