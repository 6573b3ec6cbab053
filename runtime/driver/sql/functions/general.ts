// These functions make columns, constants, conditions, sort orders and random values, and handle nulls.
import { check, checkInteger } from '../../arguments.js';
import type {
  AnyColumn,
  ColumnIn,
  ColumnOrName,
  ColumnOrValue,
  CommonOf,
  NameOfColumn,
  NotNull,
  Reference,
  TypeOf,
  TypeOfValue,
  UsesOf,
} from '../columns/column-types.js';
import {
  Column,
  columnExpression,
  columnOf,
  conditionExpression,
  valueExpression,
  type Computed,
} from '../columns/column.js';
import { call, type Template } from '../expressions/call.js';
import { asDouble, asText, unify } from '../expressions/cast.js';
import { precompute, Typed, type Expression } from '../expressions/expression.js';
import { caseWhen, compare } from '../expressions/logic.js';
import { pickByOrder } from '../expressions/nested-order.js';
import { seededDraws } from '../expressions/seeded-draw.js';
import { asDraw } from '../expressions/shared-draws.js';
import { typedAs, type Sql } from '../expressions/snippets.js';
import { withSortOrder } from '../expressions/sort-keys.js';
import { sqlExpression } from '../expressions/sql-expression.js';
import { isNaNSql } from '../expressions/strings.js';
import { BIGINT, DOUBLE, STRING, typeMismatch } from '../expressions/types.js';
import { constant, scalar, variadic } from './define.js';

/**
 * Names a column. Case does not count. `a.b` is the field `b` of a struct, or the column `b` of the DataFrame with the
 * alias `a`. Put a name that holds a dot in backticks.
 * @example
 * await spark.range(1).select(col('id').add(1).alias('next')).first(); // => { next: 1n }
 */
export function col<Name extends string>(name: Name): Column<Reference<Name>, UsesOf<Name>, NameOfColumn<Name>> {
  return columnOf(columnExpression(name));
}

/**
 * Makes a constant. A whole number is an `int`, or a `bigint` if it is too large, and a `Date` is a timestamp.
 * @example
 * await spark.range(1).select({ x: lit('north') }).first(); // => { x: 'north' }
 */
export function lit<A extends ColumnOrValue>(value: A): Computed<TypeOfValue<A>, ColumnIn<A>> {
  return columnOf(valueExpression(value));
}

/**
 * Reads an expression in DuckDB's SQL, which reaches all of DuckDB's functions.
 * @example
 * await spark.range(1).select({ x: expr('gcd(12, 18)') }).first(); // => { x: 6n }
 */
export function expr<T = unknown>(sql: string): Column<T, never> {
  check(typeof sql === 'string', 'An expression', 'a string', sql);
  return columnOf(sqlExpression(sql));
}

/**
 * Gives the opposite of a condition. The opposite of null is null.
 * @example
 * await spark.range(1).select({ x: not(lit(true)) }).first(); // => { x: false }
 */
export function not<A extends ColumnOrName>(condition: A): Computed<boolean | null, A> {
  return columnOf(columnOf(columnExpression(condition)).not().expression);
}

/**
 * Gives `value` where the condition holds. Go on with `.when` and `.otherwise`. Only the chosen branch is computed.
 * @example
 * await spark.range(1).select({ x: when(col('id').eq(0), 'zero').otherwise('other') }).first(); // => { x: 'zero' }
 */
export function when<C extends AnyColumn, V extends ColumnOrValue>(
  condition: C,
  value: V,
): Computed<TypeOfValue<V> | null, C | ColumnIn<V>> {
  return columnOf(caseWhen([conditionExpression(condition), valueExpression(value)]));
}

function ofCommonType(name: string): Template {
  return (...operands) => {
    if (operands.length === 0) throw typeMismatch('It needs an argument.');
    const unified = unify(operands);
    const callOf = (values: Sql[]) => `${name}(${values.join(', ')})`;
    const goesByOrder = name === 'greatest' || name === 'least';
    return new Typed(goesByOrder ? pickByOrder(unified, callOf) : callOf(unified), unified[0].type);
  };
}

/**
 * Gives the first value that is not null.
 * @example
 * await spark.range(1).select({ x: coalesce(lit(null), lit(2)) }).first(); // => { x: 2 }
 */
export function coalesce<A extends ColumnOrName[]>(...columns: A): Computed<CommonOf<TypeOf<A[number]>>, A[number]> {
  return variadic('coalesce', columns, ofCommonType('coalesce'));
}

/**
 * Gives the second value where the first is null.
 * @example
 * await spark.range(1).select({ x: nvl(lit(null), lit(2)) }).first(); // => { x: 2 }
 */
export function nvl<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  fallback: B,
): Computed<CommonOf<NotNull<TypeOf<A>> | TypeOf<B>>, A | B> {
  return scalar('nvl', [column, fallback], ofCommonType('coalesce'));
}

/**
 * Gives the second value where the first is null, as `nvl` does.
 * @example
 * await spark.range(1).select({ x: ifNull(lit(1), lit(2)) }).first(); // => { x: 1 }
 */
export function ifNull<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  fallback: B,
): Computed<CommonOf<NotNull<TypeOf<A>> | TypeOf<B>>, A | B> {
  return scalar('ifnull', [column, fallback], ofCommonType('coalesce'));
}

/**
 * Gives the second value where the first is not null, and the third where it is.
 * @example
 * await spark.range(1).select({ x: nvl2(lit(null), lit('some'), lit('none')) }).first(); // => { x: 'none' }
 */
export function nvl2<A extends ColumnOrName, B extends ColumnOrName, C extends ColumnOrName>(
  column: A,
  ifPresent: B,
  ifAbsent: C,
): Computed<CommonOf<TypeOf<B> | TypeOf<C>> | null, A | B | C> {
  return scalar(
    'nvl2',
    [column, ifPresent, ifAbsent],
    (tested, ...results) => `if(${tested} IS NOT NULL, ${unify(results).join(', ')})`,
  );
}

/**
 * Gives null where the two values are equal, and otherwise the first.
 * @example
 * await spark.range(1).select({ x: nullIf(lit(0), lit(0)) }).first(); // => { x: null }
 */
export function nullIf<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  other: B,
): Computed<TypeOf<A> | null, A | B> {
  return scalar('nullif', [column, other], (a, b) => `if(${compare(a, '=', b)}, NULL, ${a})`);
}

/**
 * Gives the second value where the first is NaN.
 * @example
 * await spark.range(1).select({ x: nanvl(lit(NaN), lit(0)) }).first(); // => { x: 0 }
 */
export function nanvl<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  fallback: B,
): Computed<number | null, A | B> {
  return scalar('nanvl', [column, fallback], (a, b) => `if(${isNaNSql(a)}, ${asDouble(b)}, ${asDouble(a)})`);
}

/**
 * Tests for null.
 * @example
 * await spark.range(1).select({ x: isNull(lit(null)) }).first(); // => { x: true }
 */
export function isNull<A extends ColumnOrName>(column: A): Computed<boolean, A> {
  return columnOf(columnOf(columnExpression(column)).isNull().expression);
}

/**
 * Tests for any value but null.
 * @example
 * await spark.range(1).select({ x: isNotNull(lit(null)) }).first(); // => { x: false }
 */
export function isNotNull<A extends ColumnOrName>(column: A): Computed<boolean, A> {
  return columnOf(columnOf(columnExpression(column)).isNotNull().expression);
}

/**
 * Tests for NaN. Null is not NaN.
 * @example
 * await spark.range(1).select({ x: isnan(lit(NaN)) }).first(); // => { x: true }
 */
export function isnan<A extends ColumnOrName>(column: A): Computed<boolean, A> {
  return scalar('isnan', [column], isNaNSql);
}

/**
 * Gives the greatest of the values that are not null.
 * @example
 * await spark.range(1).select({ x: greatest(lit(1), lit(null), lit(3)) }).first(); // => { x: 3 }
 */
export function greatest<A extends ColumnOrName[]>(...columns: A): Computed<CommonOf<TypeOf<A[number]>>, A[number]> {
  return variadic('greatest', columns, ofCommonType('greatest'));
}

/**
 * Gives the least of the values that are not null.
 * @example
 * await spark.range(1).select({ x: least(lit(1), lit(null), lit(3)) }).first(); // => { x: 1 }
 */
export function least<A extends ColumnOrName[]>(...columns: A): Computed<CommonOf<TypeOf<A[number]>>, A[number]> {
  return variadic('least', columns, ofCommonType('least'));
}

/**
 * Fails the query with a message, if any row comes to it.
 * @example
 * await spark.range(1).select({ x: when(col('id').gt(5), raiseError('too large')).otherwise('fine') }).first();
 * // => { x: 'fine' }
 */
export function raiseError<A extends AnyColumn | string>(message: A): Computed<null, ColumnIn<A>> {
  return scalar('raise_error', [constant(message)], (text) => `error(${asText(text)})`);
}

function sortedBy(column: unknown, descending: boolean, nullsFirst: boolean) {
  return columnOf(withSortOrder(columnExpression(column), { descending, nullsFirst }));
}

/**
 * Sorts from the least value, with nulls first.
 * @example
 * await spark.range(3).orderBy(asc('id')).first(); // => { id: 0n }
 */
export function asc<A extends ColumnOrName>(column: A): Computed<TypeOf<A>, A> {
  return sortedBy(column, false, true);
}

/**
 * Sorts from the least value, with nulls first, as `asc` does.
 * @example
 * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
 * await df.orderBy(ascNullsFirst('n')).first(); // => { n: null }
 */
export function ascNullsFirst<A extends ColumnOrName>(column: A): Computed<TypeOf<A>, A> {
  return sortedBy(column, false, true);
}

/**
 * Sorts from the least value, with nulls last.
 * @example
 * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
 * await df.orderBy(ascNullsLast('n')).first(); // => { n: 1 }
 */
export function ascNullsLast<A extends ColumnOrName>(column: A): Computed<TypeOf<A>, A> {
  return sortedBy(column, false, false);
}

/**
 * Sorts from the greatest value, with nulls last.
 * @example
 * await spark.range(3).orderBy(desc('id')).first(); // => { id: 2n }
 */
export function desc<A extends ColumnOrName>(column: A): Computed<TypeOf<A>, A> {
  return sortedBy(column, true, false);
}

/**
 * Sorts from the greatest value, with nulls first.
 * @example
 * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
 * await df.orderBy(descNullsFirst('n')).first(); // => { n: null }
 */
export function descNullsFirst<A extends ColumnOrName>(column: A): Computed<TypeOf<A>, A> {
  return sortedBy(column, true, true);
}

/**
 * Sorts from the greatest value, with nulls last, as `desc` does.
 * @example
 * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
 * await df.orderBy(descNullsLast('n')).first(); // => { n: 1 }
 */
export function descNullsLast<A extends ColumnOrName>(column: A): Computed<TypeOf<A>, A> {
  return sortedBy(column, true, false);
}

function randomColumn(name: string, seed: number | undefined, sqlOf: (first: string, second: string) => string) {
  if (seed !== undefined) checkInteger('A seed', seed);
  const expression: Expression = {
    async resolve(scope) {
      const [first, second] = seed === undefined ? ['random()', 'random()'] : await seededDraws(seed, 2, scope);
      const sql = sqlOf(first, second);
      const value = { sql, type: DOUBLE, name: `${name}(${seed ?? ''})`, traits: { isVolatile: true } };
      return seed === undefined ? value : precompute({ ...value, traits: { isWindow: true } }, scope);
    },
  };
  return columnOf(seed === undefined ? asDraw(expression) : expression);
}

/**
 * Draws a number from 0 up to 1 for each row. With a seed the same rows get the same numbers every time, which costs a
 * shuffle. They are not the numbers that Spark draws. A later step with the same seed draws other numbers, and so
 * does a table with more or fewer rows.
 * @example
 * await spark.range(1).select({ x: rand(7).between(0, 1) }).first(); // => { x: true }
 */
export function rand(seed?: number): Computed<number, never> {
  return randomColumn('rand', seed, (draw) => draw);
}

/**
 * Draws a number from the standard normal distribution for each row. A seed works as for `rand`.
 * @example
 * await spark.range(1).select({ x: randn().between(-10, 10) }).first(); // => { x: true }
 */
export function randn(seed?: number): Computed<number, never> {
  return randomColumn('randn', seed, (first, second) => `(sqrt(-2 * ln(1 - ${first})) * cos(2 * pi() * ${second}))`);
}

/**
 * Makes a random UUID for each row.
 * @example
 * await spark.range(1).select({ x: length(uuid()) }).first(); // => { x: 36 }
 */
export function uuid(): Computed<string, never> {
  return columnOf(asDraw(call('uuid', [], () => typedAs('uuid()', STRING), { isVolatile: true })));
}

/**
 * Numbers the rows from 0, in the DataFrame's order if it has one. All rows go through one task for it.
 * @example
 * await spark.range(1).select({ x: monotonicallyIncreasingId() }).first(); // => { x: 0n }
 */
export function monotonicallyIncreasingId(): Computed<bigint, never> {
  return columnOf({
    async resolve(scope) {
      const sql = `(row_number() OVER (${scope.order ? `ORDER BY ${scope.order}` : ''}) - 1)`;
      const traits = { isWindow: true, isVolatile: true };
      return precompute({ sql, type: BIGINT, name: 'monotonically_increasing_id()', traits }, scope);
    },
  });
}
