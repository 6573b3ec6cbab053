import { types as builtIns } from 'node:util';
import type { MapAsyncOptions } from '../../../shared/async-calls/options.js';
import { staysOnDriver } from '../../../shared/closure/by-name.js';
import { formatSite } from '../../../shared/closure/call-site.js';
import type { StorageLevel } from '../../../shared/plan/storage-level.js';
import type { Row } from '../../../shared/sql/schema/field.js';
import { isRecord } from '../../../shared/sql/values/records.js';
import { columnTypeOf, nameOfType, type Schema } from '../../../shared/sql/values/type-names.js';
import { RDD } from '../../api/rdd.js';
import { check, checkFunction, checkInteger, checkOptions, checkPartitions, invalidArgument } from '../../arguments.js';
import type { CheckpointOptions } from '../../checkpoint/options.js';
import type { Records } from '../../operators/transformations.js';
import type { ColumnUsing, Evaluate, NameOfColumn, Reference } from '../columns/column-types.js';
import { checkName, Column, columnExpression, columnExpressions, columnOf } from '../columns/column.js';
import { boundReference, reference } from '../expressions/references.js';
import { sqlExpression } from '../expressions/sql-expression.js';
import { percentileApprox } from '../functions/aggregates.js';
import { when } from '../functions/general.js';
import type { Query } from '../query/query.js';
import { Table } from '../query/table.js';
import * as grouping from '../relations/aggregate.js';
import * as joins from '../relations/join.js';
import * as missing from '../relations/missing-values.js';
import * as ordering from '../relations/order.js';
import { throughKeyedTable, throughOrderedTable } from '../relations/partitions.js';
import * as pivots from '../relations/pivot.js';
import { orderedByPosition } from '../relations/positions.js';
import * as projection from '../relations/project.js';
import { relationOfTable, type Relation } from '../relations/relation.js';
import { sampleBetween, sampleWithReplacement } from '../relations/sample.js';
import * as sets from '../relations/set-operations.js';
import * as statistics from '../relations/statistics.js';
import type { Context } from '../text/context.js';
import * as actions from './actions.js';
import {
  dropNullsOptionsOf,
  filterExpression,
  joinOnOf,
  namedExpressions,
  namesIn,
  partitioningOf,
  rangesOfWeights,
  renaming,
  replacementsOf,
  sampleOptionsOf,
  selectionExpressions,
  type SampleOptions,
} from './arguments.js';
import { planOfRdd } from './from-records.js';
import { GroupedData } from './grouped-data.js';
import { Plan, type Step } from './plan.js';
import type {
  ColumnOf,
  Columns,
  Evaluated,
  JoinCondition,
  Joined,
  JoinHow,
  NamedColumns,
  NameIn,
  Nullable,
  Plain,
  Renamed,
  RowsOf,
  Selected,
  Selection,
  Simplify,
  United,
  With,
  Without,
} from './row-types.js';
import { schemaText, type ShowOptions } from './show.js';
import type { SparkSession } from './spark-session.js';
import * as storage from './storage.js';
import { DataStreamWriter } from './stream-writer.js';
import { DataFrameWriter } from './writer.js';

/**
 * A DataFrame is a table with named, typed columns, split into partitions. A transformation, such as `where`, returns a
 * new DataFrame at once and computes nothing. An action, such as `collect`, runs the query and returns a promise. `R`
 * is the type of its rows, by which the compiler checks the names of columns.
 * @example
 * const df = spark.createDataFrame([{ shop: 'a', total: 2 }, { shop: 'b', total: 9 }]);
 * await df.where(col('total').gt(5)).select('shop').collect(); // => [{ shop: 'b' }]
 */
export class DataFrame<
  /** @ts-expect-error A typed DataFrame may stand for a plain one, which the compiler cannot prove of its methods. */
  out R = Row,
> {
  /**
   * `cache` and `checkpoint` replace the plan. A DataFrame that was made from this one keeps the plan that it saw.
   * @internal
   */
  plan: Plan;
  /** @internal */
  private cached?: storage.Cached;
  /** @internal */
  private rows?: { plan: Plan; rdd: RDD<Plain<R>> };

  /** @internal */
  constructor(
    /** @internal */ readonly session: SparkSession,
    plan: Plan,
  ) {
    this.plan = plan;
  }

  /** @internal */
  static ofTable<R = Row>(session: SparkSession, table: Table, operator = 'read'): DataFrame<R> {
    return new DataFrame(session, new Plan(session, operator, () => relationOfTable(table)));
  }

  /**
   * This is the session that made the DataFrame.
   * @example
   * spark.range(1).sparkSession === spark; // => true
   */
  get sparkSession(): SparkSession {
    return this.session;
  }

  // Columns

  /**
   * Computes new columns in the place of all that there are. Each is a name, a Column, or an object that names Columns.
   * `'*'` stands for all columns.
   * @example
   * await spark.range(1).select('id', { next: col('id').add(1) }).collect(); // => [{ id: 0n, next: 1n }]
   */
  select<const C extends Selection<R>[]>(...columns: C): DataFrame<Selected<C[number], R>> {
    const expressions = selectionExpressions(columns);
    return this.next('select', (relation, context) => projection.select(relation, expressions, context));
  }

  /**
   * Works like `select`, with each column in SQL.
   * @example
   * await spark.range(1).selectExpr('id + 1 as next').collect(); // => [{ next: 1n }]
   */
  selectExpr<Result = Row>(...expressions: (string | readonly string[])[]): DataFrame<Result> {
    const parsed = namesIn(expressions).map(sqlExpression);
    return this.next('selectExpr', (relation, context) => projection.select(relation, parsed, context));
  }

  /**
   * Adds a column, or replaces the one of that name in its place.
   * @example
   * await spark.range(1).withColumn('next', col('id').add(1)).collect(); // => [{ id: 0n, next: 1n }]
   */
  withColumn<Name extends string, C extends ColumnUsing<NameIn<R>>>(
    name: Name,
    column: C,
  ): DataFrame<With<R, Evaluated<Record<Name, C>, R>>> {
    checkName(name);
    const expressions = namedExpressions({ [name]: column });
    return this.next('withColumn', (relation, context) => projection.withColumns(relation, expressions, context));
  }

  /**
   * Adds or replaces several columns. Each is computed from the columns as they were before.
   * @example
   * const df = spark.createDataFrame([{ a: 1, b: 2 }]);
   * await df.withColumns({ a: col('b'), b: col('a') }).collect(); // => [{ a: 2, b: 1 }]
   */
  withColumns<Named extends NamedColumns<R>>(columns: Named): DataFrame<With<R, Evaluated<Named, R>>> {
    const expressions = namedExpressions(columns);
    return this.next('withColumns', (relation, context) => projection.withColumns(relation, expressions, context));
  }

  /**
   * Renames a column. If there is none of that name, nothing changes.
   * @example
   * await spark.range(1).withColumnRenamed('id', 'key').columns(); // => ['key']
   */
  withColumnRenamed<From extends keyof R & string, To extends string>(
    from: From,
    to: To,
  ): DataFrame<Renamed<R, Record<From, To>>> {
    return this.next('withColumnRenamed', renaming([[from, to]]));
  }

  /**
   * Renames columns, one after another in the order of the object's keys.
   * @example
   * const df = spark.createDataFrame([{ a: 1, b: 2 }]);
   * await df.withColumnsRenamed({ a: 'x', b: 'y' }).columns(); // => ['x', 'y']
   */
  withColumnsRenamed<const Names extends Partial<Record<keyof R & string, string>>>(
    names: Names,
  ): DataFrame<Renamed<R, Names>> {
    return this.next('withColumnsRenamed', renaming(Object.entries(names) as [string, string][]));
  }

  /**
   * Gives every column a new name, in order.
   * @example
   * const df = spark.createDataFrame([{ a: 1, b: 2 }]);
   * await df.toDF('x', 'y').collect(); // => [{ x: 1, y: 2 }]
   */
  toDF<Name extends string>(...names: Name[]): DataFrame<Record<Name, unknown>> {
    const all = namesIn(names);
    return this.next('toDF', (relation) => {
      check(
        all.length === relation.columns.length,
        'The names',
        `as many as the ${relation.columns.length} columns`,
        all,
      );
      return projection.rename(relation, (_, index) => all[index]);
    });
  }

  /**
   * Takes columns out. A name drops every column that has it, and `col('a.name')` only that of one side of a join. A
   * column that is not there is ignored.
   * @example
   * const df = spark.createDataFrame([{ a: 1, b: 2 }]);
   * await df.drop('a').collect(); // => [{ b: 2 }]
   */
  drop<C extends ColumnOf<R>[]>(
    ...columns: C
  ): DataFrame<Simplify<Without<R, string extends C[number] ? never : C[number]>>> {
    const targets = columns.flat().map((column) => (typeof column === 'string' ? column : columnExpression(column)));
    return this.next('drop', (relation, context) => projection.drop(relation, targets, context));
  }

  /**
   * Names a column of this very DataFrame, which tells it from one of the same name on the other side of a join.
   * @example
   * const [a, b] = [spark.range(3), spark.range(2, 5)];
   * await a.join(b, a.col('id').eq(b.col('id'))).select(a.col('id')).collect(); // => [{ id: 2n }]
   */
  col<Name extends NameIn<R>>(name: Name): Column<Evaluate<Reference<Name>, R>, never, NameOfColumn<Name>> {
    checkName(name);
    const { plan } = this;
    return columnOf(boundReference(name, async () => (await plan.relation()).columns));
  }

  /**
   * Names the DataFrame, so that `col('name.column')` finds its columns after a join.
   * @example
   * const pairs = spark.range(2).alias('a').join(spark.range(2).alias('b'), col('a.id').lt(col('b.id')));
   * await pairs.select({ low: col('a.id'), high: col('b.id') }).collect(); // => [{ low: 0n, high: 1n }]
   */
  alias(name: string): DataFrame<R> {
    checkName(name);
    return this.next('alias', (relation) => projection.qualify(relation, name));
  }

  /**
   * Calls a function with this DataFrame, so that a step of your own can stand in a chain.
   * @example
   * await spark.range(9).transform((df) => df.limit(2)).count(); // => 2
   */
  transform<Result, Arguments extends unknown[]>(
    f: (frame: this, ...rest: Arguments) => Result,
    ...rest: Arguments
  ): Result {
    checkFunction('transform', f);
    return f(this, ...rest);
  }

  // Rows

  /**
   * Keeps the rows for which a condition is true. It is a Column, or SQL.
   * @example
   * await spark.range(5).where(col('id').gt(1)).where('id % 2 = 1').collect(); // => [{ id: 3n }]
   */
  where(condition: ColumnUsing<NameIn<R>> | string): DataFrame<R> {
    const expression = filterExpression(condition);
    return this.next('where', (relation, context) => projection.where(relation, expression, context));
  }

  /**
   * Keeps the rows for which a condition is true, as `where` does.
   * @example
   * await spark.range(5).filter('id < 2').count(); // => 2
   */
  filter(condition: ColumnUsing<NameIn<R>> | string): DataFrame<R> {
    return this.where(condition);
  }

  /**
   * Keeps one of each row.
   * @example
   * const df = spark.createDataFrame([{ a: 1 }, { a: 1 }]);
   * await df.distinct().count(); // => 1
   */
  distinct(): DataFrame<R> {
    return this.next('distinct', grouping.distinct);
  }

  /**
   * Keeps one row for each value of the named columns: the first, if the DataFrame is ordered. With no names it is
   * `distinct`.
   * @example
   * const df = spark.createDataFrame([{ a: 1, b: 1 }, { a: 1, b: 2 }]);
   * await df.orderBy(desc('b')).dropDuplicates('a').collect(); // => [{ a: 1, b: 2 }]
   */
  dropDuplicates(...names: (NameIn<R> | readonly NameIn<R>[])[]): DataFrame<R> {
    if (names.length === 0) return this.distinct();
    const keys = namesIn(names);
    return this.next('dropDuplicates', (relation, context) => ordering.firstOfEach(relation, keys, context));
  }

  /**
   * Sorts the rows. Nulls are the least values. The order lasts through steps that work on each row alone.
   * @example
   * await spark.range(3).orderBy(desc('id')).take(2); // => [{ id: 2n }, { id: 1n }]
   */
  orderBy(...columns: Columns<R>): DataFrame<R> {
    const keys = columnExpressions(columns);
    check(keys.length > 0, 'What orderBy takes', 'at least one column', columns);
    return this.next('orderBy', (relation, context) => ordering.orderBy(relation, keys, context));
  }

  /**
   * Sorts the rows, as `orderBy` does.
   * @example
   * await spark.range(3).sort('id').first(); // => { id: 0n }
   */
  sort(...columns: Columns<R>): DataFrame<R> {
    return this.orderBy(...columns);
  }

  /**
   * Keeps the first rows. With no order, they may be any.
   * @example
   * await spark.range(9).limit(2).count(); // => 2
   */
  limit(count: number): DataFrame<R> {
    checkInteger('The limit', count, 0);
    return this.next('limit', (relation) => ordering.limitRows(relation, 'LIMIT', count));
  }

  /**
   * Skips the first rows.
   * @example
   * await spark.range(3).orderBy('id').offset(2).collect(); // => [{ id: 2n }]
   */
  offset(count: number): DataFrame<R> {
    checkInteger('The offset', count, 0);
    return this.next('offset', (relation) => ordering.limitRows(relation, 'OFFSET', count));
  }

  /**
   * Keeps each row by chance, so the size is only about the fraction. With a seed, the same rows give the same sample
   * however they are partitioned, which costs a shuffle.
   * @example
   * const tenth = spark.range(1000).sample(0.1, 7);
   * (await tenth.count()) === (await tenth.count()); // => true
   */
  sample(fraction: number, seed?: number): DataFrame<R>;
  sample(withReplacement: boolean, fraction: number, seed?: number): DataFrame<R>;
  sample(options: SampleOptions): DataFrame<R>;
  sample(...given: unknown[]): DataFrame<R> {
    const { fraction, withReplacement, seed } = sampleOptionsOf(given);
    return this.next('sample', (relation, context) => {
      return withReplacement
        ? sampleWithReplacement(relation, fraction, seed, context)
        : sampleBetween(relation, 0, fraction, seed, context);
    });
  }

  /**
   * Deals the rows into parts whose sizes are about in the ratio of the weights. Each row is in exactly one.
   * @example
   * const [train, test] = spark.range(100).randomSplit([4, 1], 7);
   * (await train.count()) + (await test.count()); // => 100
   */
  randomSplit(weights: readonly number[], seed = Math.floor(Math.random() * 2 ** 31)): DataFrame<R>[] {
    return rangesOfWeights(weights).map(([lower, upper]) => {
      return this.next('randomSplit', (relation, context) => sampleBetween(relation, lower, upper, seed, context));
    });
  }

  // Missing values

  /**
   * Drops the rows that have a null or a NaN.
   * @example
   * const df = spark.createDataFrame([{ a: 1, b: null }, { a: null, b: 2 }]);
   * await df.dropna({ subset: ['a'] }).collect(); // => [{ a: 1, b: null }]
   */
  dropna(options: missing.DropNullsOptions<NameIn<R>> | 'any' | 'all' = {}): DataFrame<R> {
    const checked = dropNullsOptionsOf(options);
    return this.next('dropna', (relation, context) => missing.dropNulls(relation, checked, context));
  }

  /**
   * Replaces nulls and NaNs. One value fills the columns of its kind, such as all numeric ones, and an object gives a
   * value for each named column.
   * @example
   * const df = spark.createDataFrame([{ a: 1, b: 'x' }, { a: null, b: null }]);
   * await df.fillna({ a: 0 }).orderBy('a').first(); // => { a: 0, b: null }
   */
  fillna(
    value: missing.Replaceable | { [Name in keyof R]?: missing.Replaceable | Date },
    subset?: NameIn<R> | readonly NameIn<R>[],
  ): DataFrame<R> {
    if (isRecord(value)) {
      const entries = Object.entries(value);
      return this.next('fillna', (relation, context) => missing.fillNullsByName(relation, entries, context));
    }
    check(
      ['string', 'number', 'bigint', 'boolean'].includes(typeof value),
      'What fillna takes',
      'a plain value or an object',
      value,
    );
    return this.next('fillna', (relation, context) =>
      missing.fillNulls(relation, value as missing.Replaceable, subset, context),
    );
  }

  /**
   * Replaces whole values, in the columns of their kind. Give a value and its replacement, two arrays, or an object of
   * values and their replacements. In `{ 10: 11 }` the key is a number, and in `{ 10: 'ten' }` it is text.
   * @example
   * const df = spark.createDataFrame([{ town: 'n/a' }]);
   * await df.replace('n/a', null).collect(); // => [{ town: null }]
   */
  replace(
    from: missing.Replaceable | object,
    to?: missing.Replaceable | null | readonly unknown[],
    subset?: NameIn<R> | readonly NameIn<R>[],
  ): DataFrame<R> {
    const pairs = replacementsOf(from, to);
    // After an object of pairs, the names may come second.
    const takesNamesSecond = (isRecord(from) || builtIns.isMap(from)) && subset === undefined && to;
    const names = takesNamesSecond ? namesIn([to]) : subset;
    return this.next('replace', (relation, context) => missing.replaceValues(relation, pairs, names, context));
  }

  /**
   * This has `dropna`, `fillna` and `replace` under Spark's other names for them.
   * @example
   * const df = spark.createDataFrame([{ a: 1 }, { a: null }]);
   * await df.na.drop().count(); // => 1
   */
  get na(): { drop: DataFrame<R>['dropna']; fill: DataFrame<R>['fillna']; replace: DataFrame<R>['replace'] } {
    return { drop: this.dropna.bind(this), fill: this.fillna.bind(this), replace: this.replace.bind(this) };
  }

  // Groups

  /**
   * Groups the rows by the values of columns. Nulls make a group too.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a' }, { shop: 'a' }]);
   * await df.groupBy('shop').count().collect(); // => [{ shop: 'a', count: 2n }]
   */
  groupBy<const C extends Selection<R>[]>(...columns: C): GroupedData<R, Selected<C[number], R>> {
    return this.grouped('groupBy', columns);
  }

  /**
   * Groups by all the keys, by all but the last, and so on down to a grand total. A key that is totalled over is null.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a' }]);
   * await df.rollup('shop').count().collect();
   * // => in any order: [{ shop: 'a', count: 1n }, { shop: null, count: 1n }]
   */
  rollup<const C extends Selection<R>[]>(...columns: C): GroupedData<R, Nullable<Selected<C[number], R>>> {
    return this.grouped('rollup', columns);
  }

  /**
   * Groups by every combination of the keys. A key that is totalled over is null.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', item: 'nut' }]);
   * await df.cube('shop', 'item').count().count(); // => 4
   */
  cube<const C extends Selection<R>[]>(...columns: C): GroupedData<R, Nullable<Selected<C[number], R>>> {
    return this.grouped('cube', columns);
  }

  /**
   * Computes aggregates of all rows, as one row.
   * @example
   * await spark.range(4).agg({ total: sum('id'), rows: count() }).collect(); // => [{ total: 6n, rows: 4n }]
   */
  agg<const C extends Selection<R>[]>(...columns: C): DataFrame<Selected<C[number], R>> {
    const expressions = selectionExpressions(columns);
    return this.next('agg', (relation, context) =>
      grouping.aggregate(relation, { kind: 'groupBy', keys: [] }, expressions, context),
    );
  }

  /**
   * Turns columns into rows, each with the ids, a column's name and its value. With null for `values`, those are all
   * columns but the ids.
   * @example
   * const df = spark.createDataFrame([{ id: 1, q1: 5, q2: 7 }]);
   * await df.unpivot('id', ['q1', 'q2'], 'quarter', 'sales').collect();
   * // => in any order: [{ id: 1, quarter: 'q1', sales: 5 }, { id: 1, quarter: 'q2', sales: 7 }]
   */
  unpivot<const Ids extends Columns<R>[number], Name extends string, Value extends string>(
    ids: Ids,
    values: Columns<R>[number] | null,
    nameColumn: Name,
    valueColumn: Value,
  ): DataFrame<Simplify<Selected<Ids, R> & Record<Name, string> & Record<Value, unknown>>> {
    [nameColumn, valueColumn].forEach(checkName);
    const parts = {
      ids: columnExpressions([ids]),
      values: values ? columnExpressions([values]) : undefined,
      nameColumn,
      valueColumn,
    };
    return this.next('unpivot', (relation, context) => pivots.unpivot(relation, parts, context));
  }

  /**
   * Turns columns into rows, as `unpivot` does.
   * @example
   * const df = spark.createDataFrame([{ id: 1, q1: 5 }]);
   * await df.melt('id', null, 'quarter', 'sales').collect(); // => [{ id: 1, quarter: 'q1', sales: 5 }]
   */
  melt<const Ids extends Columns<R>[number], Name extends string, Value extends string>(
    ids: Ids,
    values: Columns<R>[number] | null,
    nameColumn: Name,
    valueColumn: Value,
  ): DataFrame<Simplify<Selected<Ids, R> & Record<Name, string> & Record<Value, unknown>>> {
    return this.unpivot(ids, values, nameColumn, valueColumn);
  }

  // Joins and sets

  /**
   * Joins by columns that both sides have, which are then in the result once, or by a condition. `how` is `'inner'` by
   * default, or `'left'`, `'right'`, `'full'`, `'semi'`, `'anti'` or `'cross'`. A null key matches nothing.
   * @example
   * const shops = spark.createDataFrame([{ shop: 1, town: 'Oslo' }]);
   * const df = spark.createDataFrame([{ shop: 1 }, { shop: 2 }]);
   * await df.join(shops, 'shop', 'left').orderBy('shop').collect();
   * // => [{ shop: 1, town: 'Oslo' }, { shop: 2, town: null }]
   */
  join<Other, const On extends JoinCondition<R, Other> = null, How extends JoinHow = 'inner'>(
    other: DataFrame<Other>,
    on?: On,
    how?: How,
  ): DataFrame<Joined<R, Other, On extends readonly (infer Key)[] ? Key : On, How>> {
    const [matching, kind] = [joinOnOf(on), joins.joinKindOf(how ?? 'inner')];
    return this.combined('join', other, (left, right, context) => joins.join(left, right, matching, kind, context));
  }

  /**
   * Pairs every row with every row of the other side.
   * @example
   * await spark.range(2).crossJoin(spark.range(3)).count(); // => 6
   */
  crossJoin<Other>(other: DataFrame<Other>): DataFrame<Joined<R, Other, never, 'inner'>> {
    return this.combined('crossJoin', other, (left, right, context) =>
      joins.join(left, right, { names: [] }, 'INNER', context),
    );
  }

  /**
   * Gives the planner a hint. `'broadcast'` sends this side of a join to every task. As in Spark, others are ignored.
   * @example
   * await spark.range(9).join(spark.range(2).hint('broadcast'), 'id').count(); // => 2
   */
  hint(name: string, ..._parameters: unknown[]): DataFrame<R> {
    if (!/^(broadcast|broadcastjoin|mapjoin)$/i.test(name)) return this;
    return this.next('hint', (relation, { engine }) =>
      throughOrderedTable(relation, (query) => engine.broadcastHint(query)),
    );
  }

  /**
   * Gives the rows of both, with any repeats. Columns match by position, not by name.
   * @example
   * await spark.range(2).union(spark.range(3)).count(); // => 5
   */
  union<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.setOperation('union', 'UNION ALL', other);
  }

  /**
   * Gives the rows of both, as `union` does.
   * @example
   * await spark.range(2).unionAll(spark.range(2)).count(); // => 4
   */
  unionAll<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.union(other);
  }

  /**
   * Gives the rows of both, and matches columns by name. With `allowMissingColumns`, one that a side lacks is null.
   * @example
   * const other = spark.createDataFrame([{ b: 2 }]);
   * const df = spark.createDataFrame([{ a: 1 }]);
   * await df.unionByName(other, { allowMissingColumns: true }).collect();
   * // => in any order: [{ a: 1, b: null }, { a: null, b: 2 }]
   */
  unionByName<Other>(
    other: DataFrame<Other>,
    options: { allowMissingColumns?: boolean } | boolean = {},
  ): DataFrame<United<R, Other>> {
    if (typeof options !== 'boolean') checkOptions('unionByName', options, ['allowMissingColumns']);
    const allowsMissing = typeof options === 'boolean' ? options : options.allowMissingColumns === true;
    return this.combined('unionByName', other, (left, right) => sets.unionByName(left, right, allowsMissing));
  }

  /**
   * Gives the distinct rows that are in both.
   * @example
   * await spark.range(3).intersect(spark.range(2, 5)).collect(); // => [{ id: 2n }]
   */
  intersect<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.setOperation('intersect', 'INTERSECT', other);
  }

  /**
   * Gives the rows that are in both, as often as they are in each.
   * @example
   * const df = spark.createDataFrame([{ a: 1 }, { a: 1 }]);
   * await df.intersectAll(df).count(); // => 2
   */
  intersectAll<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.setOperation('intersectAll', 'INTERSECT ALL', other);
  }

  /**
   * Gives the distinct rows that the other lacks.
   * @example
   * await spark.range(3).subtract(spark.range(2)).collect(); // => [{ id: 2n }]
   */
  subtract<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.setOperation('subtract', 'EXCEPT', other);
  }

  /**
   * Gives the distinct rows that the other lacks, as `subtract` does.
   * @example
   * await spark.range(3).except(spark.range(1)).count(); // => 2
   */
  except<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.subtract(other);
  }

  /**
   * Takes out one row for each equal row of the other.
   * @example
   * const df = spark.createDataFrame([{ a: 1 }, { a: 1 }]);
   * await df.exceptAll(df.limit(1)).count(); // => 1
   */
  exceptAll<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.setOperation('exceptAll', 'EXCEPT ALL', other);
  }

  // Partitions and storage

  /**
   * Shuffles the rows into a number of partitions, by the values of columns, or both.
   * @example
   * await spark.range(9).repartition(3).rdd.getNumPartitions(); // => 3
   */
  repartition(...countAndColumns: [count: number, ...columns: Columns<R>] | Columns<R>): DataFrame<R> {
    const { count, keys } = partitioningOf(countAndColumns);
    return this.next('repartition', (relation, context) => {
      return throughKeyedTable(relation, keys, context, (query, named) => {
        return context.engine.repartition(query, {
          count,
          keys: named.length > 0 ? named.map((key) => key.name) : undefined,
        });
      });
    });
  }

  /**
   * Puts the rows into partitions that each hold a range of the columns' values. There are at most `count` of them.
   * @example
   * await spark.range(9).repartitionByRange(2, 'id').count(); // => 9
   */
  repartitionByRange(...countAndColumns: [count: number, ...columns: Columns<R>] | Columns<R>): DataFrame<R> {
    const { count, keys } = partitioningOf(countAndColumns);
    const sorted = this.orderBy(...keys.map(columnOf));
    return count === undefined ? sorted : sorted.coalesce(count);
  }

  /**
   * Merges partitions, with no shuffle, until there are at most this many.
   * @example
   * await spark.range(0, 9, 1, 4).coalesce(1).rdd.getNumPartitions(); // => 1
   */
  coalesce(count: number): DataFrame<R> {
    checkPartitions(count);
    return this.next('coalesce', (relation, { engine }) =>
      throughOrderedTable(relation, (query) => engine.coalesce(query, count)),
    );
  }

  /**
   * Sorts each partition by itself, as before a save.
   * @example
   * await spark.range(3).coalesce(1).sortWithinPartitions(desc('id')).collect();
   * // => [{ id: 2n }, { id: 1n }, { id: 0n }]
   */
  sortWithinPartitions(...columns: Columns<R>): DataFrame<R> {
    const keys = columnExpressions(columns);
    return this.next('sortWithinPartitions', async (relation, context) => {
      const sorted = await throughKeyedTable(relation, keys, context, (query, named) => {
        return context.engine.sortWithinPartitions(
          query,
          named.map(({ name, direction }) => `${name} ${direction}`).join(', '),
        );
      });
      return orderedByPosition(sorted);
    });
  }

  /**
   * Keeps the rows on the executors once they are computed, for this DataFrame and those that are made from it later.
   * @example
   * const draws = spark.range(3).select({ draw: rand() }).persist('DISK_ONLY');
   * await draws.exceptAll(draws).count(); // => 0
   */
  persist(level: StorageLevel = 'MEMORY_AND_DISK'): this {
    this.cached = storage.cache(this.plan, level, this.cached);
    return this.replacePlan(this.cached.plan);
  }

  /**
   * Keeps the rows in memory, and on disk where that is full. It is `persist('MEMORY_AND_DISK')`.
   * @example
   * spark.range(3).cache().isCached; // => true
   */
  cache(): this {
    return this.cached ? this : this.persist();
  }

  /**
   * Frees the kept rows.
   * @example
   * spark.range(3).cache().unpersist().isCached; // => false
   */
  unpersist(): this {
    if (this.cached?.plan === this.plan) this.replacePlan(this.cached.original);
    this.cached?.free();
    this.cached = undefined;
    return this;
  }

  /**
   * Tells whether `cache` or `persist` has been called.
   * @example
   * spark.range(3).isCached; // => false
   */
  get isCached(): boolean {
    return this.cached !== undefined;
  }

  /**
   * Stores the rows outside the executors at the next action, and reads them from there afterwards. The options are
   * those of an RDD's checkpoint, so a named one outlives the application.
   * @example
   * await spark.range(3).checkpoint().count(); // => 3
   */
  checkpoint(options: CheckpointOptions = {}): this {
    return this.replacePlan(storage.checkpoint(this.plan, options));
  }

  /**
   * Cuts the query behind the executors' caches. It is faster than `checkpoint`, but is lost with an executor.
   * @example
   * await spark.range(3).localCheckpoint().count(); // => 3
   */
  localCheckpoint(): this {
    return this.replacePlan(storage.localCheckpoint(this.plan));
  }

  /**
   * Names the DataFrame for SQL and for `spark.table`, in the place of any view of that name.
   * @example
   * spark.range(3).createOrReplaceTempView('numbers');
   * await spark.sql('select max(id) as top from numbers').first(); // => { top: 2n }
   * spark.dropTempView('numbers');
   */
  createOrReplaceTempView(name: string): void {
    this.session.addView(name, this, true);
  }

  /**
   * Names the DataFrame for SQL and for `spark.table`. It is an error if a view has that name.
   * @example
   * spark.range(3).createTempView('taken');
   * spark.range(3).createTempView('taken'); // throws VIEW_EXISTS
   * spark.dropTempView('taken');
   */
  createTempView(name: string): void {
    this.session.addView(name, this, false);
  }

  /**
   * This saves the rows as Parquet, CSV, JSON or text files.
   * @example
   * await spark.range(3).write.json('ids');
   * await spark.read.json('ids').count(); // => 3
   */
  get write(): DataFrameWriter {
    return new DataFrameWriter(this.plan);
  }

  /**
   * This starts a query that passes on the rows of new files, for a DataFrame that comes from `spark.readStream`.
   * @example
   * await spark.range(3).write.json('in');
   * const ids = spark.readStream.json('in', { schema: { id: 'int' } });
   * const query = await ids.writeStream.parquet('out', { checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * await spark.read.parquet('out').count(); // => 3
   */
  get writeStream(): DataStreamWriter<R> {
    return new DataStreamWriter(this.session, this.plan, (plan) => new DataFrame(this.session, plan));
  }

  // TypeScript in the middle

  /**
   * This is the rows as an RDD of plain objects.
   * @example
   * await spark.range(4).rdd.map((row) => Number(row.id)).sum(); // => 6
   */
  get rdd(): RDD<Plain<R>> {
    const { plan, session } = this;
    if (this.rows?.plan !== plan) {
      this.rows = { plan, rdd: new RDD(session.sparkContext, actions.recipeOfRows(plan, 'rdd')) };
    }
    return this.rows.rdd;
  }

  /**
   * Makes a new row of each row with a TypeScript function. With a schema the rows stream. Without one, they are stored
   * first, since the columns are inferred from all of them.
   * @example
   * await spark.range(1).map((row) => ({ hex: row.id.toString(16) }), { hex: 'string' }).collect();
   * // => [{ hex: '0' }]
   */
  map<U extends object, const S extends Schema | string | undefined = undefined>(
    f: (row: Plain<R>) => U,
    schema?: S,
  ): DataFrame<RowsOf<U, S>> {
    return this.throughRdd('map', (rdd) => rdd.map(f), schema);
  }

  /**
   * Makes any number of rows of each row. The schema works as for `map`.
   * @example
   * const df = spark.createDataFrame([{ line: 'a b' }]);
   * await df.flatMap((row) => row.line.split(' ').map((word) => ({ word }))).count(); // => 2
   */
  flatMap<U extends object, const S extends Schema | string | undefined = undefined>(
    f: (row: Plain<R>) => Iterable<U>,
    schema?: S,
  ): DataFrame<RowsOf<U, S>> {
    return this.throughRdd('flatMap', (rdd) => rdd.flatMap(f), schema);
  }

  /**
   * Makes new rows of each partition's. The function may be a generator, async, or both. The schema works as for `map`.
   * @example
   * await spark.range(0, 4, 1, 2).mapPartitions((rows) => [{ size: [...rows].length }]).collect();
   * // => [{ size: 2 }, { size: 2 }]
   */
  mapPartitions<U extends object, const S extends Schema | string | undefined = undefined>(
    f: (rows: IterableIterator<Plain<R>>) => Records<U>,
    schema?: S,
  ): DataFrame<RowsOf<U, S>> {
    return this.throughRdd('mapPartitions', (rdd) => rdd.mapPartitions(f), schema);
  }

  /**
   * Makes a new row of each row with an async function, such as a call of a service. The options are those of an RDD's
   * `mapAsync`, and `schema`, which works as for `map`.
   * @example
   * const looked = spark.range(1).mapAsync(async ({ id }) => ({ name: `user ${id}` }), { concurrency: 4 });
   * await looked.collect(); // => [{ name: 'user 0' }]
   */
  mapAsync<U extends object, const S extends Schema | string | undefined = undefined>(
    f: (row: Plain<R>, call: { signal: AbortSignal }) => U | PromiseLike<U>,
    options: MapAsyncOptions<Plain<R>, U> & { schema?: S } = {},
  ): DataFrame<RowsOf<U, S>> {
    const { schema, ...limits } = options;
    return this.throughRdd('mapAsync', (rdd) => rdd.mapAsync(f, limits), schema);
  }

  /**
   * Calls a function for each row, on the executors.
   * @example
   * const seen = sc.longAccumulator();
   * await spark.range(3).foreach(() => seen.add(1));
   * seen.value; // => 3
   */
  foreach(f: (row: Plain<R>) => unknown): Promise<void> {
    return this.rdd.foreach(f);
  }

  /**
   * Calls a function for each partition's rows, on the executors. It may be async.
   * @example
   * const seen = sc.longAccumulator();
   * await spark.range(3).foreachPartition((rows) => seen.add([...rows].length));
   * seen.value; // => 3
   */
  foreachPartition(f: (rows: IterableIterator<Plain<R>>) => unknown): Promise<void> {
    return this.rdd.foreachPartition(f);
  }

  // Actions

  /**
   * Brings all rows to the driver, as plain objects. A name that repeats gets a suffix, as in `id_1`.
   * @example
   * await spark.range(2).collect(); // => [{ id: 0n }, { id: 1n }]
   */
  collect(): Promise<Plain<R>[]> {
    return actions.collectRows(this.plan, 'collect') as Promise<Plain<R>[]>;
  }

  /**
   * Gives the first rows.
   * @example
   * await spark.range(9).orderBy('id').take(1); // => [{ id: 0n }]
   */
  async take(count: number): Promise<Plain<R>[]> {
    return (await actions.takeRows(this.plan, 'take', count)) as Plain<R>[];
  }

  /**
   * Gives the first row, or undefined if there is none.
   * @example
   * await spark.range(0).first(); // => undefined
   */
  async first(): Promise<Plain<R> | undefined> {
    const [row] = await actions.takeRows(this.plan, 'first', 1);
    return row as Plain<R> | undefined;
  }

  /**
   * Works like `take`, or `first` if there is no count.
   * @example
   * await spark.range(1).head(); // => { id: 0n }
   */
  head(): Promise<Plain<R> | undefined>;
  head(count: number): Promise<Plain<R>[]>;
  head(count?: number): Promise<unknown> {
    return count === undefined ? this.first() : this.take(count);
  }

  /**
   * Gives the last rows. All rows pass through the driver for it.
   * @example
   * await spark.range(9).orderBy('id').tail(1); // => [{ id: 8n }]
   */
  async tail(count: number): Promise<Plain<R>[]> {
    checkInteger('The number of rows', count, 0);
    return actions.lastRows(this.toLocalIterator(), count);
  }

  /**
   * Gives the rows one by one. The driver holds one partition at a time.
   * @example
   * let total = 0n;
   * for await (const row of spark.range(4).toLocalIterator()) total += row.id;
   * total; // => 6n
   */
  toLocalIterator(): AsyncIterableIterator<Plain<R>> {
    return new RDD<Plain<R>>(
      this.session.sparkContext,
      actions.recipeOfRows(this.plan, 'toLocalIterator'),
    ).toLocalIterator();
  }

  /**
   * Counts the rows.
   * @example
   * await spark.range(1000).count(); // => 1000
   */
  count(): Promise<number> {
    return actions.countRows(this.plan);
  }

  /**
   * Tells whether there is no row.
   * @example
   * await spark.range(0).isEmpty(); // => true
   */
  async isEmpty(): Promise<boolean> {
    return (await this.limit(1).count()) === 0;
  }

  /**
   * Prints the first rows as a table. In the place of the options, a flag or a width is `truncate`.
   * @example
   * await spark.range(1).show(); // prints: |  0|
   */
  async show(count = 20, options: ShowOptions | boolean | number = {}): Promise<void> {
    console.log(await this.showString(count, typeof options === 'object' ? options : { truncate: options }));
  }

  /**
   * Gives the names of the columns, in order.
   * @example
   * const df = spark.createDataFrame([{ b: 1, a: 2 }]);
   * await df.columns(); // => ['b', 'a']
   */
  async columns(): Promise<(keyof R & string)[]> {
    return (await actions.fieldsOf(this.plan, 'columns')).map((field) => field.name as keyof R & string);
  }

  /**
   * Gives the type of each column, as a schema that other methods take.
   * @example
   * const df = spark.createDataFrame([{ id: 1n, tags: ['a'] }]);
   * await df.schema(); // => { id: 'bigint', tags: ['string'] }
   */
  async schema(): Promise<Schema> {
    return columnTypeOf({ kind: 'struct', fields: await actions.fieldsOf(this.plan, 'schema') }) as Schema;
  }

  /**
   * Gives the name of each column with its type as text, in order.
   * @example
   * const df = spark.createDataFrame([{ tags: ['a'] }]);
   * await df.dtypes(); // => [['tags', 'array<string>']]
   */
  async dtypes(): Promise<[name: string, type: string][]> {
    return (await actions.fieldsOf(this.plan, 'dtypes')).map(({ name, type }) => [name, nameOfType(type)]);
  }

  /**
   * Prints the columns and their types as a tree.
   * @example
   * await spark.range(1).printSchema(); // prints: |-- id: bigint
   */
  async printSchema(): Promise<void> {
    console.log(schemaText(await actions.fieldsOf(this.plan, 'printSchema')));
  }

  /**
   * Prints how the query would be cut into stages, and gives that text.
   * @example
   * typeof (await spark.range(9).groupBy('id').count().explain()); // => 'string'
   */
  async explain(): Promise<string> {
    const text = await actions.explainText(this.plan);
    console.log(text);
    return text;
  }

  // Statistics

  /**
   * Gives the count, mean, standard deviation, least and greatest value of the named columns, or of all numbers and
   * texts. Each statistic is a row, and its values are text.
   * @example
   * await spark.range(3).describe().take(2); // => [{ summary: 'count', id: '3' }, { summary: 'mean', id: '1.0' }]
   */
  describe(...names: (NameIn<R> | readonly NameIn<R>[])[]): DataFrame<Record<string, string | null>> {
    const chosen = names.flat().length > 0 ? this.select(...names) : this;
    return chosen.next('describe', (relation, context) =>
      statistics.summarize(relation, statistics.DESCRIBED, context),
    );
  }

  /**
   * Works like `describe` with the quartiles too, or with the statistics that are named, such as `'mean'` and `'90%'`.
   * @example
   * await spark.range(3).summary('50%').collect(); // => [{ summary: '50%', id: '1' }]
   */
  summary(...names: (string | readonly string[])[]): DataFrame<Record<string, string | null>> {
    const chosen = names.flat().length > 0 ? namesIn(names) : statistics.SUMMARIZED;
    return this.next('summary', (relation, context) => statistics.summarize(relation, chosen, context));
  }

  /**
   * Counts the rows of each pair of values, with a row for each value of one column and a column for each of the other.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', item: 'nut' }]);
   * await df.crosstab('shop', 'item').collect(); // => [{ shop_item: 'a', nut: 1n }]
   */
  crosstab(rows: NameIn<R>, columns: NameIn<R>): DataFrame {
    return this.next('crosstab', (relation, context) => statistics.crosstab(relation, rows, columns, context));
  }

  /**
   * Gives the values of a numeric column at or below which these fractions of its values lie. They are exact.
   * @example
   * await spark.range(1, 5).approxQuantile('id', [0.5, 1]); // => [2, 4]
   */
  async approxQuantile(name: NameIn<R>, fractions: readonly number[], _relativeError = 0): Promise<number[]> {
    const number = columnOf(reference(name)).cast('number');
    const quantiles = percentileApprox(when(number.isNaN().not(), number), fractions);
    return ((await actions.aggregateAll(this.plan, 'approxQuantile', quantiles)) as number[] | null) ?? [];
  }

  /** @internal */
  showString(count = 20, options: ShowOptions = {}): Promise<string> {
    return actions.showText(this.plan, count, options);
  }

  /** @internal */
  toQuery(): Promise<Query> {
    return this.plan.query();
  }

  /** @internal */
  next<Result>(operator: string, step: Step): DataFrame<Result> {
    return new DataFrame(this.session, this.plan.next(operator, step));
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    const { operator, site } = this.plan.call;
    return `DataFrame (${operator} at ${formatSite(site)})`;
  }

  /** @internal */
  private replacePlan(plan: Plan): this {
    this.plan = plan;
    this.session.refreshViews();
    return this;
  }

  /** @internal */
  private grouped<Keys>(kind: grouping.GroupingKind, columns: unknown[]): GroupedData<R, Keys> {
    return new GroupedData(this, { kind, keys: selectionExpressions(columns) });
  }

  /** @internal */
  private combined<Result>(
    operator: string,
    other: unknown,
    combine: (left: Relation, right: Relation, context: Context) => Relation | Promise<Relation>,
  ): DataFrame<Result> {
    const otherPlan = planOfFrame(other, this.session, operator);
    const step: Step = async (relation, context) => combine(relation, await otherPlan.relation(), context);
    const result = this.next<Result>(operator, step);
    result.plan.call.inputs.push(otherPlan.call);
    return result;
  }

  /** @internal */
  private setOperation(operator: string, sqlOperator: sets.SetOperator, other: unknown): DataFrame<R> {
    return this.combined(operator, other, (left, right) => sets.setOperation(left, sqlOperator, right));
  }

  /** @internal */
  private throughRdd<Result>(
    operator: string,
    change: (rdd: RDD<Plain<R>>) => RDD<object>,
    schema?: Schema | string,
  ): DataFrame<Result> {
    const { session, plan, rdd } = this;
    return new DataFrame(session, planOfRdd(session, operator, change(rdd), schema, { plan, rows: rdd.recipe }));
  }
}

staysOnDriver(
  DataFrame,
  'A DataFrame cannot be used within a task: join the two, or collect it and broadcast the result.',
);

/**
 * Gives the plan of a DataFrame that a method was given.
 * @internal
 */
export function planOfFrame(frame: unknown, session: SparkSession, operator: string): Plan {
  check(frame instanceof DataFrame, `What ${operator} takes`, 'a DataFrame', frame);
  const { plan } = frame as DataFrame;
  if (plan.session !== session) throw invalidArgument(`${operator} was given a DataFrame of another SparkSession.`);
  return plan;
}

/**
 * Marks a DataFrame as small enough to send to every task of a join, whatever its measured size.
 * @example
 * await spark.range(9).join(broadcast(spark.range(2)), 'id').count(); // => 2
 */
export function broadcast<R>(frame: DataFrame<R>): DataFrame<R> {
  check(frame instanceof DataFrame, 'What broadcast takes', 'a DataFrame', frame);
  return frame.hint('broadcast');
}
