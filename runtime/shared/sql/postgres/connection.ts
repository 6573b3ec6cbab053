// Whoever imports this file loads `pg`, so it is reached only through a dynamic import.
import { Client, escapeLiteral, type QueryConfig, type QueryResult, type Submittable } from 'pg';
import { BrazierError, messageOf } from '../../errors.js';
import { postgresErrorOf } from './errors.js';
import type { Server } from './plans.js';

const CONNECT_TIMEOUT_MS = 20_000;
const KEEP_ALIVE_MS = 30_000;

/** Every value stays text, whatever parsers the user's program has registered with `pg`. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

/** They are set for each transaction and not for the session, so that a pooler such as PgBouncer keeps them. */
const SETTINGS = {
  // These fix the text of values, whatever the server's defaults are.
  DateStyle: 'ISO',
  IntervalStyle: 'postgres',
  extra_float_digits: '3',
  bytea_output: 'hex',
  // A LIMIT then gives the same rows each time, whoever else scans the table.
  synchronize_seqscans: 'off',
  // The driver's transactions are idle while tasks work.
  idle_in_transaction_session_timeout: '0',
  // The server notices within two minutes that a node is gone, and releases what it held.
  tcp_keepalives_idle: '60',
  tcp_keepalives_interval: '10',
  tcp_keepalives_count: '6',
};

/** Without this, a statement runs to its end after its task was killed. Some systems do not support it. */
const STOP_WHEN_DISCONNECTED =
  "SELECT set_config('client_connection_check_interval', '1s', true) WHERE version() LIKE '%linux%'";

const TRANSACTIONS = {
  read: 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY',
  write: 'BEGIN ISOLATION LEVEL READ COMMITTED',
};

type TextRow = Record<string, string>;
export type Callback = (error: Error | null | undefined, result: QueryResult) => void;

/** This is one connection. Its statements run in turn, and it is cut when its signal aborts. */
export class Connection {
  private lastStatement: Promise<unknown> = Promise.resolve();
  private failure?: unknown;
  private readonly cut = () => this.destroy();

  private constructor(
    private readonly client: Client,
    readonly server: Server,
    private signal?: AbortSignal,
  ) {
    // An error between statements is kept for the next one. With no listener it would end the process.
    client.on('error', (error) => {
      this.failure ??= error;
    });
    signal?.addEventListener('abort', this.cut);
  }

  static async open(server: Server, signal?: AbortSignal): Promise<Connection> {
    signal?.throwIfAborted();
    const client = clientOf(server);
    const connection = new Connection(client, server, signal);
    try {
      await connection.inTurn(() => client.connect());
      return connection;
    } catch (error) {
      connection.ignoreSignal();
      connection.destroy();
      throw error;
    }
  }

  static async use<T>(server: Server, signal: AbortSignal | undefined, work: (connection: Connection) => Promise<T>) {
    const connection = await Connection.open(server, signal);
    try {
      return await work(connection);
    } finally {
      await connection.close();
    }
  }

  async begin(kind: keyof typeof TRANSACTIONS, snapshotId?: string): Promise<void> {
    const settings = Object.entries({ ...SETTINGS, TimeZone: this.server.timeZone });
    const statements = [
      TRANSACTIONS[kind],
      ...(snapshotId === undefined ? [] : [`SET TRANSACTION SNAPSHOT ${escapeLiteral(snapshotId)}`]),
      ...settings.map(([name, value]) => `SET LOCAL ${name} = ${escapeLiteral(value)}`),
      STOP_WHEN_DISCONNECTED,
    ];
    await this.inTurn(() => this.client.query(statements.join(';')));
  }

  /** The extended protocol takes one statement only, so a user's query cannot end the transaction around it. */
  query(text: string, values: unknown[] = []): Promise<QueryResult<TextRow>> {
    return this.inTurn(() => this.client.query({ text, values, queryMode: 'extended' } as QueryConfig));
  }

  async rows(text: string, values?: unknown[]): Promise<TextRow[]> {
    return (await this.query(text, values)).rows;
  }

  /** Runs a statement that speaks the protocol itself, as COPY does. */
  submit(statementOf: (callback: Callback) => Submittable): Promise<QueryResult> {
    const run = () =>
      new Promise<QueryResult>((resolve, reject) => {
        this.client.query(statementOf((error, result) => (error ? reject(error) : resolve(result))));
      });
    return this.inTurn(run);
  }

  /** From now on, the signal does not cut the connection. */
  ignoreSignal(): void {
    this.signal?.removeEventListener('abort', this.cut);
    this.signal = undefined;
  }

  /** The server rolls back a transaction that is still open. */
  async close(): Promise<void> {
    await this.client.end();
    this.ignoreSignal();
  }

  private destroy(): void {
    this.client.connection.stream.destroy();
  }

  private inTurn<T>(run: () => Promise<T>): Promise<T> {
    const result = this.lastStatement.then(run).catch((error: unknown) => {
      throw this.signal?.aborted ? this.signal.reason : postgresErrorOf(this.failure ?? error);
    });
    this.lastStatement = result.catch(() => {});
    return result;
  }
}

/** `pg` parses the URL here, and reads the certificates that it names. Its messages do not quote the URL. */
function clientOf({ url }: Server): Client {
  try {
    return new Client({
      connectionString: url,
      application_name: 'brazier',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      types: AS_TEXT,
    });
  } catch (error) {
    throw new BrazierError('INVALID_OPTION', `The url of Postgres cannot be used: ${messageOf(error)}`);
  }
}
