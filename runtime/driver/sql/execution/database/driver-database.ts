// The driver's DuckDB binds and optimizes queries. It knows the columns of their tables, and never reads a row.
import { createHash } from 'node:crypto';
import {
  ANY,
  DuckDBScalarFunction,
  DuckDBTableFunction,
  VARCHAR,
  type DuckDBConnection,
  type DuckDBInstance,
  type DuckDBType,
} from '@duckdb/node-api';
import { BoundedCache } from '../../../../shared/bounded-cache.js';
import { BrazierError, hasCode, messageOf } from '../../../../shared/errors.js';
import { sqlErrorOf } from '../../../../shared/sql/database/errors.js';
import { openDatabase } from '../../../../shared/sql/database/open-database.js';
import { emptySelect } from '../../../../shared/sql/schema/empty-select.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import { duckDbTypeOf } from '../../../../shared/sql/values/write-chunk.js';
import type { Query } from '../../query/query.js';
import type { TableDescription } from '../../query/table.js';
import type { UserFunction } from '../../query/user-function.js';
import { INPUT_FUNCTION } from '../../translate/translation.js';

/** What these optimizers give holds only for one read of the data, or cannot be written as SQL. Tasks still use them. */
const DISABLED_OPTIMIZERS = [
  'statistics_propagation',
  'compressed_materialization',
  'late_materialization',
  'row_group_pruner',
  'in_clause',
  'grouping_sets',
  'top_n_window_elimination',
  'window_self_join',
  'partial_aggregate_pushdown',
];

const STATE_TYPE = 'AGGREGATE_STATE';

export class DriverDatabase {
  private instance?: Promise<DuckDBInstance>;
  private registered = new WeakSet<UserFunction>();
  /** These are the tables of the statements that are being bound now. */
  private readonly bindings = new Set<ReadonlyMap<string, TableDescription>>();
  /** This maps the SQL of each type that a table has had to the library's object for it. */
  private readonly types = new Map<string, DuckDBType>();
  /** Several steps of one action ask for the columns of the same SQL, which takes DuckDB milliseconds each time. */
  private readonly descriptions = new BoundedCache<string, { fields?: Field[] }>(200);
  /** DuckDB's optimizers are set for all connections, so queries take turns to be optimized. */
  private lastTurn: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(private readonly timeZone: string) {}

  async withConnection<T>(use: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    this.refuseIfClosed();
    this.instance ??= this.open();
    const connection = await (await this.instance).connect();
    try {
      return await use(connection);
    } catch (thrown) {
      const error = sqlErrorOf(thrown);
      if (hasCode(error, 'SQL_ENGINE_FAILED')) this.discardInstance();
      throw error;
    } finally {
      connection.closeSync();
    }
  }

  /** Gives `use` a connection, and the query's SQL with its tables defined. */
  async withQuery<T>(query: Query, use: (connection: DuckDBConnection, sql: string) => Promise<T>): Promise<T> {
    const described = [...new Set(query.tables)].map(async (table) => [table.name, await table.describe()] as const);
    const tables = new Map(await Promise.all(described));
    const definitions = [...tables.keys()].map(
      (name) => `${name} AS NOT MATERIALIZED (FROM ${INPUT_FUNCTION}(${quoteText(name)}))`,
    );
    const prefix = definitions.length === 0 ? '' : `WITH ${definitions.join(', ')} `;
    this.bindings.add(tables);
    try {
      return await this.withConnection(async (connection) => {
        await this.learnTypes([...tables.values()], connection);
        for (const each of query.functions) this.register(each, connection);
        return use(connection, `${prefix}SELECT * FROM (${query.sql}\n)`);
      });
    } finally {
      this.bindings.delete(tables);
    }
  }

  /** While `optimize` runs, these optimizers are off too. */
  withoutOptimizers<T>(names: string[], connection: DuckDBConnection, optimize: () => Promise<T>): Promise<T> {
    const disable = (all: string[]) => connection.run(`SET disabled_optimizers = '${all.join(',')}'`);
    const turn = this.lastTurn.then(async () => {
      if (names.length === 0) return optimize();
      await disable([...DISABLED_OPTIMIZERS, ...names]);
      return optimize().finally(() => disable(DISABLED_OPTIMIZERS));
    });
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  /** Gives the query's columns. A name that repeats gets a suffix. */
  async describe(query: Query): Promise<Field[]> {
    this.refuseIfClosed();
    const tables = await Promise.all(query.tables.map((table) => table.describe()));
    const key = createHash('sha256')
      .update(JSON.stringify([query.sql, tables.map(({ fields }) => fields)]))
      .digest('hex');
    const known = this.descriptions.get(key, () => ({}));
    known.fields ??= await this.bind(query);
    return known.fields;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const instance = await this.instance?.catch(() => undefined);
    instance?.closeSync();
  }

  private refuseIfClosed(): void {
    if (this.isClosed) throw new BrazierError('CONTEXT_STOPPED', 'The SparkSession was stopped.');
  }

  private bind(query: Query): Promise<Field[]> {
    return this.withQuery(query, async (connection, sql) => {
      const rows = (await connection.runAndReadAll(`DESCRIBE ${sql}`)).getRows();
      const fields = rows.map(([name, type]) => ({ name: String(name), type: String(type) }));
      if (!fields.some(({ type }) => type === STATE_TYPE)) return fields;
      // DESCRIBE does not say what the state of an aggregate consists of.
      const statement = await connection.prepare(sql);
      return fields.map((field, index) =>
        field.type === STATE_TYPE ? { ...field, type: statement.columnType(index).toString() } : field,
      );
    });
  }

  private async learnTypes(tables: TableDescription[], connection: DuckDBConnection): Promise<void> {
    const all = new Set(tables.flatMap(({ fields }) => fields.map(({ type }) => type)));
    const unknown = [...all].filter((type) => !this.types.has(type));
    if (unknown.length === 0) return;
    const result = await connection.run(emptySelect(unknown.map((type) => ({ name: 'value', type }))));
    for (const [index, type] of unknown.entries()) {
      // The library cannot build every type that it can describe, VARIANT for one, so it is handed DuckDB's own.
      const logicalType = result.columnLogicalType(index);
      const own = Object.create(result.columnType(index)) as DuckDBType;
      this.types.set(type, Object.assign(own, { toLogicalType: () => logicalType }));
    }
  }

  /** After an internal error, DuckDB refuses every statement. */
  private discardInstance(): void {
    this.instance = undefined;
    this.registered = new WeakSet();
  }

  private async open(): Promise<DuckDBInstance> {
    const settings = { disabled_optimizers: DISABLED_OPTIMIZERS.join(',') };
    const instance = await openDatabase(this.timeZone, settings).catch((error: unknown) => {
      if (!messageOf(error).includes('TimeZone')) throw error;
      const problem = `spark.sql.session.timeZone is "${this.timeZone}"`;
      throw new BrazierError('INVALID_SETTING', `${problem}: expected a zone such as UTC or Europe/Oslo.`);
    });
    const connection = await instance.connect();
    connection.registerTableFunction(this.inputFunction());
    connection.closeSync();
    return instance;
  }

  private inputFunction(): DuckDBTableFunction {
    return DuckDBTableFunction.create({
      name: INPUT_FUNCTION,
      parameterTypes: [VARCHAR],
      bindFunction: (info) => {
        const name = String(info.getParameter(0));
        const table = [...this.bindings].find((tables) => tables.has(name))?.get(name);
        if (!table) return info.setError(`There is no table ${name}.`);
        for (const field of table.fields) info.addResultColumn(field.name, this.types.get(field.type)!);
        info.setCardinality(Math.ceil(table.estimatedRows), false);
      },
      initFunction: (info) => info.setError('The driver cannot read a table.'),
      mainFunction: () => {},
    });
  }

  private register(userFunction: UserFunction, connection: DuckDBConnection): void {
    if (this.registered.has(userFunction)) return;
    const scalarFunction = DuckDBScalarFunction.create({
      name: userFunction.name,
      returnType: duckDbTypeOf(userFunction.returnType),
      varArgsType: ANY,
      // DuckDB then neither calls it while it plans, nor more often than the query says.
      volatile: true,
      specialHandling: true,
      mainFunction: (info) => info.setError('A udf cannot be called where a constant is needed.'),
    });
    connection.registerScalarFunction(scalarFunction);
    this.registered.add(userFunction);
  }
}
