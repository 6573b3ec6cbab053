import type { Connection } from '../../../../shared/sql/postgres/connection.js';

/** Makes other saves that lock the same name wait until this transaction ends. The table need not exist. */
export async function lockName(connection: Connection, table: string): Promise<void> {
  await connection.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`brazier ${table}`]);
}
