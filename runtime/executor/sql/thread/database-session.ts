import { setImmediate, setTimeout } from 'node:timers/promises';
import {
  ANY,
  DuckDBPendingResultState,
  DuckDBScalarFunction,
  type DuckDBConnection,
  type DuckDBInstance,
  type DuckDBResult,
} from '@duckdb/node-api';
import { openDatabase } from '../../../shared/sql/database/open-database.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { columnsOfChunk } from '../../../shared/sql/values/read-chunk.js';
import { chunkOfColumns, duckDbTypeOf, fillVector } from '../../../shared/sql/values/write-chunk.js';
import type { Columns, DatabaseOptions } from './protocol.js';

/** Gives a value for each row, or nothing if the function failed or the task was killed. */
type CallInSlot = (name: string, rowCount: number, columns: unknown[][]) => unknown[] | undefined;

/** Node runs each statement on a thread of its pool, which also serves the file system, and by default has four. */
const POOL_THREADS = Number(process.env.UV_THREADPOOL_SIZE ?? 4);
/** This optimizer is off, since the driver has ordered the joins from better estimates than a task has. */
const JOIN_ORDER = 'join_order';

/** A session is the DuckDB of one slot. Its public methods are what the slot can ask. */
export class DatabaseSession {
  /** Each statement that is under way has its own connection, so that one query's rows can feed another's table. */
  private readonly connections = new Set<DuckDBConnection>();
  private readonly streams = new Map<string, { result: DuckDBResult; connection: DuckDBConnection }>();
  private readonly registeredFunctions = new Set<string>();
  private callsFunctions = false;
  private threads = 1;
  private disabled = JOIN_ORDER;

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly options: DatabaseOptions,
    private readonly callInSlot: CallInSlot,
  ) {}

  static async open(options: DatabaseOptions, callInSlot: CallInSlot): Promise<DatabaseSession> {
    const instance = await openDatabase(options.timeZone, {
      memory_limit: `${options.memoryBytes}B`,
      temp_directory: options.spillFolder,
      allocator_bulk_deallocation_flush_threshold: `${Math.floor(options.memoryBytes / 4)}B`,
      parquet_metadata_cache: 'true',
      disabled_optimizers: JOIN_ORDER,
    });
    return new DatabaseSession(instance, options, callInSlot);
  }

  /** A query that runs whole gets the memory of all its cores, and DuckDB orders its joins. */
  async configure(threads: number, disabledOptimizers: string[]): Promise<void> {
    const disabled = (threads > 1 ? disabledOptimizers : [...disabledOptimizers, JOIN_ORDER]).join(',');
    if (threads === this.threads && disabled === this.disabled) return;
    await this.run(`
      SET threads = ${threads};
      SET memory_limit = '${threads * this.options.memoryBytes}B';
      SET disabled_optimizers = '${disabled}'`);
    this.threads = threads;
    this.disabled = disabled;
  }

  async useFunction(name: string, returnType: string): Promise<void> {
    this.callsFunctions = true;
    if (this.registeredFunctions.has(name)) return;
    const type = duckDbTypeOf(returnType);
    const scalarFunction = DuckDBScalarFunction.create({
      name,
      returnType: type,
      varArgsType: ANY,
      volatile: true,
      specialHandling: true,
      mainFunction: (info, input, output) => {
        const values = this.callInSlot(name, input.rowCount, columnsOfChunk(input));
        if (values) fillVector(output, type, values, 'returned by a udf');
        else info.setError('The function did not finish.');
      },
    });
    await this.withConnection(async (connection) => connection.registerScalarFunction(scalarFunction));
    this.registeredFunctions.add(name);
  }

  run(sql: string): Promise<Columns[]> {
    return this.withConnection(async (connection) => {
      const result = await this.execute(connection, sql, false);
      const names = result.columnNames();
      return (await result.fetchAllChunks()).map((chunk) => ({ names, columns: columnsOfChunk(chunk) }));
    });
  }

  async openStream(name: string, sql: string): Promise<void> {
    const connection = await this.connect();
    this.streams.set(name, { connection, result: await this.execute(connection, sql, true) });
  }

  async readStream(name: string): Promise<Columns | undefined> {
    const { result, connection } = this.streams.get(name)!;
    const chunk = await result.fetchChunk();
    if (chunk && chunk.rowCount > 0) return { names: result.columnNames(), columns: columnsOfChunk(chunk) };
    this.streams.delete(name);
    this.disconnect(connection);
    return undefined;
  }

  /** Each batch has the columns of up to 2,048 rows. */
  append(table: string, fields: Field[], batches: unknown[][][]): Promise<void> {
    const types = fields.map(({ type }) => duckDbTypeOf(type));
    const names = fields.map(({ name }) => name);
    return this.withConnection(async (connection) => {
      const appender = await connection.createAppender(table);
      try {
        for (const columns of batches) appender.appendDataChunk(chunkOfColumns(types, columns, names));
      } finally {
        appender.closeSync();
      }
    });
  }

  async endTask(tables: string[]): Promise<void> {
    this.disconnectAll();
    this.callsFunctions = false;
    if (tables.length > 0) await this.run(tables.map((name) => `DROP TABLE IF EXISTS ${quoteName(name)}`).join(';'));
  }

  interrupt(): void {
    for (const connection of this.connections) connection.interrupt();
  }

  close(): void {
    this.disconnectAll();
    this.instance.closeSync();
  }

  /**
   * With more slots than the pool has threads, this thread does the work itself, a step at a time. That notices a kill
   * only between steps, and cannot call a user's function, so the pool is preferred.
   */
  private async execute(connection: DuckDBConnection, sql: string, streams: boolean): Promise<DuckDBResult> {
    if (this.options.slots < POOL_THREADS || this.callsFunctions || this.threads > 1) {
      return streams ? connection.stream(sql) : connection.run(sql);
    }
    const pending = await (streams ? connection.startStream(sql) : connection.start(sql));
    for (let state = pending.runTask(); state !== DuckDBPendingResultState.RESULT_READY; state = pending.runTask()) {
      await (state === DuckDBPendingResultState.NO_TASKS_AVAILABLE ? setTimeout(1) : setImmediate());
    }
    return pending.getResult();
  }

  private async withConnection<T>(use: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const connection = await this.connect();
    try {
      return await use(connection);
    } finally {
      this.disconnect(connection);
    }
  }

  private async connect(): Promise<DuckDBConnection> {
    const connection = await this.instance.connect();
    this.connections.add(connection);
    return connection;
  }

  private disconnect(connection: DuckDBConnection): void {
    this.connections.delete(connection);
    connection.closeSync();
  }

  private disconnectAll(): void {
    this.streams.clear();
    for (const connection of this.connections) this.disconnect(connection);
  }
}
