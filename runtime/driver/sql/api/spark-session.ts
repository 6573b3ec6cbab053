import { staysOnDriver } from '../../../shared/closure/by-name.js';
import { BrazierError } from '../../../shared/errors.js';
import type { Row } from '../../../shared/sql/schema/field.js';
import type { ColumnType } from '../../../shared/sql/values/type-names.js';
import { RDD, recipeOf } from '../../api/rdd.js';
import { SparkContext } from '../../api/spark-context.js';
import type { SparkContextOptions } from '../../application/configuration.js';
import { check, checkOptions, checkPartitions } from '../../arguments.js';
import type { ValueOfType } from '../columns/column-types.js';
import { checkName } from '../columns/column.js';
import { QueryEngine } from '../execution/query-engine.js';
import { definitionOf, udf, type UserCode, type UserDefinedFunction } from '../functions/udf.js';
import type { StreamRun } from '../streaming/stream-run.js';
import type { Catalog } from '../text/context.js';
import { statementOf } from '../text/statements.js';
import { unknownView } from '../text/tables.js';
import { DataFrame, planOfFrame } from './data-frame.js';
import { planOfRdd, planOfRecords, type SchemaOrNames } from './from-records.js';
import { DataFrameReader } from './reader.js';
import type { RowsOf } from './row-types.js';
import { bindValues, planOfQuery, planOfViewNames } from './sql-text.js';
import { DataStreamReader } from './stream-reader.js';

/** A session takes the options of a SparkContext, which it starts, or a context that is running. */
type SparkSessionOptions = SparkContextOptions | { sparkContext: SparkContext };

/** This holds the oldest session of each context that has one. */
const sessions = new WeakMap<SparkContext, SparkSession>();

/**
 * A SparkSession makes DataFrames and runs SQL, on the executors of a SparkContext.
 * @example
 * const session = await SparkSession.create({ appName: 'example', master: 'local[1]' });
 * await session.sql('select 1 + 1 as two').first(); // => { two: 2 }
 * await session.stop();
 */
export class SparkSession {
  /** @internal */
  readonly engine: QueryEngine;
  /**
   * It is replaced at each change, so that a DataFrame keeps the views that there were when it was made.
   * @internal
   */
  catalog: Catalog = { views: new Map(), functions: new Map() };
  /** @internal */
  readonly activeStreams = new Set<StreamRun>();
  /** @internal */
  private readonly viewFrames = new Map<string, DataFrame>();

  private constructor(
    /** @internal */ private readonly context: SparkContext,
    /** @internal */ private readonly ownsContext: boolean,
  ) {
    this.engine = new QueryEngine(context.engine);
    if (!sessions.has(context)) sessions.set(context, this);
  }

  /**
   * Starts a session, and a SparkContext for it unless the options give one.
   * @example
   * const session = await SparkSession.create({ sparkContext: sc });
   * await session.range(3).count(); // => 3
   * await session.stop();
   */
  static async create(options: SparkSessionOptions = {}): Promise<SparkSession> {
    if (!('sparkContext' in options)) return new SparkSession(await SparkContext.create(options), true);
    checkOptions('SparkSession.create with a sparkContext', options, ['sparkContext']);
    check(options.sparkContext instanceof SparkContext, 'sparkContext', 'a SparkContext', options.sparkContext);
    return new SparkSession(options.sparkContext, false);
  }

  /**
   * Gives the session of the oldest running SparkContext. Only if there is no context does it start one with the
   * options.
   * @example
   * (await SparkSession.getOrCreate()) === spark; // => true
   */
  static async getOrCreate(options: SparkContextOptions = {}): Promise<SparkSession> {
    const context = await SparkContext.getOrCreate(options);
    return sessions.get(context) ?? new SparkSession(context, true);
  }

  /** @internal */
  static of(context: SparkContext): SparkSession {
    return sessions.get(context) ?? new SparkSession(context, false);
  }

  /**
   * This is the context that runs the session's jobs, and makes RDDs.
   * @example
   * await spark.sparkContext.range(3).count(); // => 3
   */
  get sparkContext(): SparkContext {
    return this.context;
  }

  /**
   * This reads Parquet, CSV, JSON and text files as DataFrames.
   * @example
   * await spark.range(3).write.parquet('ids');
   * await spark.read.parquet('ids').count(); // => 3
   */
  get read(): DataFrameReader {
    return new DataFrameReader(this);
  }

  /**
   * This reads the files that arrive in a folder, each once. `writeStream` starts the work.
   * @example
   * await spark.range(3).write.json('in');
   * await spark.readStream.json('in', { schema: { id: 'int' } }).columns(); // => ['id']
   */
  get readStream(): DataStreamReader {
    return new DataStreamReader(this);
  }

  /**
   * Runs a query in DuckDB's SQL. Values go in as `$name` or `?`, or in a template, and are never taken for SQL. A
   * DataFrame among them is a table. So is a view, and a path in single quotes.
   * @example
   * await spark.sql('select $n * 2 as twice', { n: 21 }).collect(); // => [{ twice: 42 }]
   * await spark.sql`select * from ${spark.range(9)} where id > ${7}`.collect(); // => [{ id: 8n }]
   */
  sql<R = Row>(text: string, values?: Record<string, unknown> | readonly unknown[]): DataFrame<R>;
  sql<R = Row>(template: TemplateStringsArray, ...values: unknown[]): DataFrame<R>;
  sql(given: unknown, ...values: unknown[]): DataFrame {
    const planOfValue = (value: unknown) => (value instanceof DataFrame ? planOfFrame(value, this, 'sql') : undefined);
    const bound = bindValues(given, values, planOfValue);
    const statement = statementOf(bound.text);
    switch (statement.kind) {
      case 'createView':
        this.addView(
          statement.name,
          new DataFrame(this, planOfQuery(this, 'query', statement.query, bound)),
          statement.replaces,
        );
        return new DataFrame(this, planOfViewNames(this, []));
      case 'dropView':
        if (!this.dropTempView(statement.name) && statement.mustExist) {
          throw unknownView(statement.name, this.viewFrames);
        }
        return new DataFrame(this, planOfViewNames(this, []));
      case 'showViews':
        return new DataFrame(this, planOfViewNames(this, [...this.viewFrames.keys()].sort()));
      default:
        return new DataFrame(this, planOfQuery(this, statement.kind, statement.query, bound));
    }
  }

  /**
   * Makes a DataFrame of an array of objects, or of an RDD of them. Without a schema the types are inferred from all
   * records: a `number` is a double, and a `Date` is a timestamp. With a schema or a list of names, rows may be arrays.
   * @example
   * await spark.createDataFrame([{ id: 1, price: '9.50' }], { id: 'int', price: 'decimal(8,2)' }).collect();
   * // => [{ id: 1, price: '9.5' }]
   * await spark.createDataFrame([['a', 1]], ['key', 'n']).collect(); // => [{ key: 'a', n: 1 }]
   */
  createDataFrame<T extends object, const S extends SchemaOrNames | undefined = undefined>(
    records: Iterable<T> | RDD<T>,
    schema?: S,
  ): DataFrame<RowsOf<T, S>> {
    if (!(records instanceof RDD)) return new DataFrame(this, planOfRecords(this, this.context, records, schema));
    recipeOf(records, this.context, 'createDataFrame');
    return new DataFrame(this, planOfRdd(this, 'createDataFrame', records, schema));
  }

  /**
   * Makes a DataFrame whose column `id` runs from `start` up to `end`, which is left out. Given one number, it runs
   * from 0 up to that.
   * @example
   * await spark.range(0, 10, 5).collect(); // => [{ id: 0n }, { id: 5n }]
   */
  range(
    start: number | bigint,
    end?: number | bigint,
    step: number | bigint = 1,
    numPartitions?: number,
  ): DataFrame<{ id: bigint }> {
    if (end === undefined) return this.range(0, start, step, numPartitions);
    for (const bound of [start, end, step]) {
      const fits = typeof bound === 'bigint' ? BigInt.asIntN(64, bound) === bound : Number.isSafeInteger(bound);
      check(fits, 'Each number of a range', 'a whole number of up to 64 bits', bound);
    }
    check(BigInt(step) !== 0n, 'The step', 'a whole number other than 0', step);
    if (numPartitions !== undefined) checkPartitions(numPartitions);
    return DataFrame.ofTable(this, this.engine.range(BigInt(start), BigInt(end), BigInt(step), numPartitions), 'range');
  }

  /**
   * Gives the DataFrame of a view.
   * @example
   * spark.range(3).createOrReplaceTempView('numbers');
   * await spark.table('numbers').count(); // => 3
   * spark.dropTempView('numbers');
   */
  table<R = Row>(name: string): DataFrame<R> {
    checkName(name);
    const frame = this.viewFrames.get(name.toLowerCase());
    if (!frame) throw unknownView(name, this.viewFrames);
    return frame as DataFrame<R>;
  }

  /**
   * Forgets a view, and tells whether there was one.
   * @example
   * spark.dropTempView('nothing'); // => false
   */
  dropTempView(name: string): boolean {
    const existed = this.viewFrames.delete(name.toLowerCase());
    this.refreshViews();
    return existed;
  }

  /**
   * `udf.register` names a TypeScript function for SQL. It takes a function and its type, or what `udf` gave.
   * @example
   * spark.udf.register('shout', (text: string) => `${text}!`, 'string');
   * await spark.sql("select shout('hey') as loud").first(); // => { loud: 'hey!' }
   */
  get udf(): {
    register<const Type extends ColumnType = 'string'>(
      name: string,
      f: UserCode,
      returnType?: Type,
    ): UserDefinedFunction<ValueOfType<Type>>;
  } {
    return {
      register: (name, f, returnType) => {
        checkName(name);
        const registered = definitionOf(f) ? f : udf(f, returnType);
        const functions = new Map(this.catalog.functions).set(name.toLowerCase(), definitionOf(registered)!);
        this.catalog = { ...this.catalog, functions };
        return registered as UserDefinedFunction<never>;
      },
    };
  }

  /**
   * Ends the session and its streaming queries, and stops its SparkContext unless that was given to `create`.
   * `await using` calls it too.
   * @example
   * const session = await SparkSession.create({ master: 'local[1]' });
   * await session.stop();
   * session.sparkContext.isStopped; // => true
   */
  async stop(): Promise<void> {
    if (sessions.get(this.context) === this) sessions.delete(this.context);
    if (this.activeStreams.size > 0) await Promise.all(Array.from(this.activeStreams, (stream) => stream.stop()));
    if (this.ownsContext) await this.context.stop();
    await this.engine.close();
  }

  /**
   * Stops the session at the end of the block that declared it with `await using`.
   * @example
   * const session = await SparkSession.create({ master: 'local[1]' });
   * await session[Symbol.asyncDispose]();
   * session.sparkContext.isStopped; // => true
   */
  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** @internal */
  addView<R>(name: string, frame: DataFrame<R>, replaces: boolean): void {
    check(typeof name === 'string' && name !== '', "A view's name", 'a string that is not empty', name);
    if (!replaces && this.viewFrames.has(name.toLowerCase())) {
      throw new BrazierError('VIEW_EXISTS', `There is a view named ${name}. Replace it with createOrReplaceTempView.`);
    }
    this.viewFrames.set(name.toLowerCase(), frame as DataFrame);
    this.refreshViews();
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `SparkSession (${this.context.appName} on ${this.context.master})`;
  }

  /**
   * Takes in the views as they are now. `cache` calls it, since it changes the plan of a DataFrame that may be a view.
   * @internal
   */
  refreshViews(): void {
    const views = new Map(Array.from(this.viewFrames, ([name, { plan }]) => [name, () => plan.view()] as const));
    this.catalog = { ...this.catalog, views };
  }
}

staysOnDriver(
  SparkSession,
  'Only the driver can make DataFrames: read what the function needs first, and broadcast it.',
);
