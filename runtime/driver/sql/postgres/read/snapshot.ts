import { isDeepStrictEqual } from 'node:util';
import { BrazierError } from '../../../../shared/errors.js';
import { Connection } from '../../../../shared/sql/postgres/connection.js';
import type { Server } from '../../../../shared/sql/postgres/plans.js';
import { columnsOf } from '../server/columns.js';
import type { Connections } from '../server/connections.js';
import type { Source } from './source.js';
import type { SourceColumn } from './values.js';

/** `pg_class` is read as of the snapshot, and the functions tell of the present. */
const REWRITTEN_TABLES = `
  SELECT relation::regclass AS name FROM pg_locks LEFT JOIN pg_class ON pg_class.oid = relation
  WHERE pid = pg_backend_pid() AND locktype = 'relation'
    AND (pg_identify_object('pg_class'::regclass, relation, 0)).type IN ('table', 'materialized view')
    AND (pg_class.oid IS NULL OR relfilenode NOT IN (0, pg_relation_filenode(relation)))`;

/** The driver keeps this transaction open, so that every task of a query can see the database as it does. */
export class Snapshot {
  private constructor(
    readonly connection: Connection,
    readonly accessId: string,
    private readonly connections: Connections,
  ) {}

  /** `first` is a source that is about to be read. */
  static async open(connections: Connections, server: Server, first: Source, signal: AbortSignal): Promise<Snapshot> {
    const connection = await Connection.open(server, signal);
    try {
      // This waits for a TRUNCATE that is under way. To a snapshot from before its commit, the table would be empty.
      await connection.begin('read');
      await connection.query(`SELECT FROM ${first.from} LIMIT 0`);
      await connection.query('COMMIT');
      await connection.begin('read');
      const [{ id }] = await connection.rows('SELECT pg_export_snapshot() AS id');
      return new Snapshot(connection, connections.grant({ ...server, snapshotId: id }), connections);
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  /** Keeps the source's tables from being altered or truncated, and checks that this has not happened already. */
  async lock(source: Source, used: SourceColumn[]): Promise<void> {
    const current = await columnsOf(this.connection, source.from);
    const isUnchanged = ({ name, type, modifier, dimensions }: SourceColumn) =>
      current.some((column) => isDeepStrictEqual(column, { name, type, modifier, dimensions }));
    const changed = used.find((column) => !isUnchanged(column));
    if (changed) {
      const problem = `The column ${changed.name} has changed in Postgres since this DataFrame first read it.`;
      throw new BrazierError('POSTGRES_ERROR', `${problem} Call read.postgres again.`);
    }
    const [rewritten] = await this.connection.rows(REWRITTEN_TABLES);
    if (!rewritten) return;
    const problem = `The table ${rewritten.name} was truncated or rewritten just as the query began.`;
    throw new BrazierError('POSTGRES_UNAVAILABLE', `${problem} Run the query again.`);
  }

  close(): Promise<void> {
    this.connections.revoke(this.accessId);
    return this.connection.close();
  }
}
