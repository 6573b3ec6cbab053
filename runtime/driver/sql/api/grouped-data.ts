import type { Row } from '../../../shared/sql/schema/field.js';
import { check, invalidArgument } from '../../arguments.js';
import type { ColumnOrValue } from '../columns/column-types.js';
import { columnExpression, columnOf } from '../columns/column.js';
import type { Expression } from '../expressions/expression.js';
import * as aggregates from '../functions/aggregates.js';
import { aggregate, ofNumericColumns, type Grouping } from '../relations/aggregate.js';
import { pivot, type Pivot } from '../relations/pivot.js';
import { namesIn, selectionExpressions } from './arguments.js';
import type { DataFrame } from './data-frame.js';
import type { ColumnOf, NameIn, Selected, Selection, Simplify } from './row-types.js';

/**
 * A GroupedData holds the rows of a DataFrame in groups, and comes from `groupBy`, `rollup` or `cube`. Each method but
 * `pivot` makes a DataFrame with a row for each group, and the keys as its first columns.
 * @example
 * await spark.range(4).groupBy(col('id').lt(1).alias('small')).count().orderBy('count').first();
 * // => { small: true, count: 1n }
 */
export class GroupedData<R = Row, Keys = Row, IsPivoted extends boolean = false> {
  /** @internal */
  constructor(
    /** @internal */ private readonly frame: DataFrame<R>,
    /** @internal */ private readonly grouping: Grouping,
    /** @internal */ private readonly pivoting?: Pivot,
  ) {}

  /**
   * Computes aggregates of each group. Name them by the keys of an object, or with `alias`.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', total: 2 }, { shop: 'a', total: 3 }]);
   * await df.groupBy('shop').agg({ revenue: sum('total'), orders: count() }).collect();
   * // => [{ shop: 'a', revenue: 5, orders: 2n }]
   */
  agg<const C extends Selection<R>[]>(...columns: C): DataFrame<Aggregated<Keys, Selected<C[number], R>, IsPivoted>> {
    return this.aggregated('agg', selectionExpressions(columns));
  }

  /**
   * Counts the rows of each group, in the column `count`.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a' }, { shop: 'a' }]);
   * await df.groupBy('shop').count().collect(); // => [{ shop: 'a', count: 2n }]
   */
  count(): DataFrame<Aggregated<Keys, { count: bigint }, IsPivoted>> {
    return this.aggregated('count', [aggregates.count().alias('count').expression]);
  }

  /**
   * Adds up each named column, or every numeric one.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', n: 2 }, { shop: 'a', n: 3 }]);
   * await df.groupBy('shop').sum('n').collect(); // => [{ shop: 'a', 'sum(n)': 5 }]
   */
  sum(...names: NameIn<R>[]): DataFrame<Simplify<Keys & Row>> {
    return this.ofNumbers('sum', names);
  }

  /**
   * Gives the mean of each named column, or of every numeric one.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', n: 2 }, { shop: 'a', n: 3 }]);
   * await df.groupBy('shop').avg().collect(); // => [{ shop: 'a', 'avg(n)': 2.5 }]
   */
  avg(...names: NameIn<R>[]): DataFrame<Simplify<Keys & Row>> {
    return this.ofNumbers('avg', names);
  }

  /**
   * Gives the mean of columns, as `avg` does.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', n: 2 }]);
   * await df.groupBy('shop').mean('n').collect(); // => [{ shop: 'a', 'avg(n)': 2 }]
   */
  mean(...names: NameIn<R>[]): DataFrame<Simplify<Keys & Row>> {
    return this.ofNumbers('avg', names);
  }

  /**
   * Gives the least value of each named column, or of every numeric one.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', n: 2 }, { shop: 'a', n: 3 }]);
   * await df.groupBy('shop').min('n').collect(); // => [{ shop: 'a', 'min(n)': 2 }]
   */
  min(...names: NameIn<R>[]): DataFrame<Simplify<Keys & Row>> {
    return this.ofNumbers('min', names);
  }

  /**
   * Gives the greatest value of each named column, or of every numeric one.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', n: 2 }, { shop: 'a', n: 3 }]);
   * await df.groupBy('shop').max('n').collect(); // => [{ shop: 'a', 'max(n)': 3 }]
   */
  max(...names: NameIn<R>[]): DataFrame<Simplify<Keys & Row>> {
    return this.ofNumbers('max', names);
  }

  /**
   * Makes the aggregates that follow give a column for each value of this one. Without a list of values, a job finds
   * them.
   * @example
   * const df = spark.createDataFrame([{ shop: 'a', item: 'nut', n: 2 }, { shop: 'a', item: 'bolt', n: 3 }]);
   * await df.groupBy('shop').pivot('item').sum('n').collect(); // => [{ shop: 'a', bolt: 3, nut: 2 }]
   */
  pivot(column: ColumnOf<R>, values?: readonly ColumnOrValue[]): GroupedData<R, Keys, true> {
    if (this.pivoting || this.grouping.kind !== 'groupBy') {
      throw invalidArgument('pivot follows groupBy, and only once.');
    }
    check(values === undefined || Array.isArray(values), "A pivot's values", 'an array', values);
    return new GroupedData(this.frame, this.grouping, {
      column: columnExpression(column),
      values: values && [...values],
    });
  }

  /** @internal */
  private ofNumbers<Result>(name: 'sum' | 'avg' | 'min' | 'max', names: string[]): DataFrame<Result> {
    const aggregateOf = (column: Expression) => aggregates[name](columnOf(column)).expression;
    return this.aggregated(name, [ofNumericColumns(namesIn(names), aggregateOf)]);
  }

  /** @internal */
  private aggregated<Result>(operator: string, expressions: Expression[]): DataFrame<Result> {
    const { grouping, pivoting } = this;
    return this.frame.next(operator, (relation, context) => {
      return pivoting
        ? pivot(relation, grouping, pivoting, expressions, context)
        : aggregate(relation, grouping, expressions, context);
    });
  }
}

/** The names of a pivot's columns come from the data. */
type Aggregated<Keys, Results, IsPivoted> = Simplify<Keys & (IsPivoted extends true ? Row : Results)>;
