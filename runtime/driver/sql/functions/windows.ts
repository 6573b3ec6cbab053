// These are functions of a row's place in its window. Each needs `.over(window)`, with an order.
import type { DataType } from '../../../shared/sql/values/data-type.js';
import { checkInteger } from '../../arguments.js';
import type { ColumnIn, ColumnOrName, ColumnOrValue, Int, TypeOf } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import type { AggregateTemplate, Naming } from '../expressions/call.js';
import { cast } from '../expressions/cast.js';
import { dateBeside } from '../expressions/constants.js';
import { Typed } from '../expressions/expression.js';
import { typedAs } from '../expressions/snippets.js';
import { DOUBLE, INT, isNull, refuseMovedFields } from '../expressions/types.js';
import { aggregateFunction, constant } from './define.js';

const ORDERED = { needsOrderedWindow: true };

function ranking(name: string, type: DataType, naming: Naming = name) {
  return aggregateFunction(naming, [], ({ over }) => typedAs(`${name}() ${over}`, type), ORDERED);
}

/**
 * Numbers the rows of each partition from 1.
 * @example
 * const df = spark.range(3).withColumns({ x: rowNumber().over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [1, 2, 3]
 */
export function rowNumber(): Computed<Int, never> {
  return ranking('row_number', INT);
}

/**
 * Gives each row's place. Ties share a place, and leave a gap after them.
 * @example
 * const df = spark.range(3).withColumns({ x: rank().over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [1, 2, 3]
 */
export function rank(): Computed<Int, never> {
  return ranking('rank', INT, 'RANK');
}

/**
 * Gives each row's place. Ties share a place, and leave no gap.
 * @example
 * const df = spark.range(3).withColumns({ x: denseRank().over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [1, 2, 3]
 */
export function denseRank(): Computed<Int, never> {
  return ranking('dense_rank', INT, 'DENSE_RANK');
}

/**
 * Gives each row's place as a fraction, from 0 for the first to 1 for the last.
 * @example
 * const df = spark.range(3).withColumns({ x: percentRank().over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [0, 0.5, 1]
 */
export function percentRank(): Computed<number, never> {
  return ranking('percent_rank', DOUBLE, 'PERCENT_RANK');
}

/**
 * Gives the fraction of the partition's rows that come up to this one and its ties.
 * @example
 * const df = spark.range(3).withColumns({ x: cumeDist().over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [1 / 3, 2 / 3, 1]
 */
export function cumeDist(): Computed<number, never> {
  return ranking('cume_dist', DOUBLE);
}

/**
 * Cuts each partition into buckets of nearly one size, and gives each row's bucket, from 1.
 * @example
 * const df = spark.range(3).withColumns({ x: ntile(2).over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [1, 1, 2]
 */
export function ntile(buckets: number): Computed<Int, never> {
  checkInteger('The number of buckets', buckets, 1);
  return aggregateFunction(
    () => `ntile(${buckets})`,
    [],
    ({ over }) => typedAs(`ntile(${buckets}) ${over}`, INT),
    ORDERED,
  );
}

function shifted(name: 'lag' | 'lead', column: unknown, offset: number, fallback: unknown) {
  checkInteger('The offset', offset);
  const template: AggregateTemplate = ({ over }, value, given) => {
    // The fallback takes the column's type, so that the other rows keep their values.
    const type = isNull(value.type) ? given.type : value.type;
    refuseMovedFields(given.type, type);
    const other = cast(dateBeside(given, type), type);
    return new Typed(`(${name}(${cast(value, type)}, ${offset}, ${other}) ${over})`, type);
  };
  return aggregateFunction(
    (a, b) => `${name}(${a}, ${offset}, ${b})`,
    [column, constant(fallback ?? null)],
    template,
    ORDERED,
  );
}

/**
 * Gives the value of the row `offset` places before, or `fallback` if there is no such row.
 * @example
 * const df = spark.range(3).withColumns({ x: lag('id').over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [null, 0n, 1n]
 */
export function lag<A extends ColumnOrName, B extends ColumnOrValue = never>(
  column: A,
  offset = 1,
  fallback?: B,
): Computed<TypeOf<A> | null, A | ColumnIn<B>> {
  return shifted('lag', column, offset, fallback);
}

/**
 * Gives the value of the row `offset` places after, or `fallback` if there is no such row.
 * @example
 * const df = spark.range(3).withColumns({ x: lead('id', 1, -1).over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [1n, 2n, -1n]
 */
export function lead<A extends ColumnOrName, B extends ColumnOrValue = never>(
  column: A,
  offset = 1,
  fallback?: B,
): Computed<TypeOf<A> | null, A | ColumnIn<B>> {
  return shifted('lead', column, offset, fallback);
}

/**
 * Gives the value of the frame's nth row, counting from 1.
 * @example
 * const df = spark.range(3).withColumns({ x: nthValue('id', 2).over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [null, 1n, 1n]
 */
export function nthValue<A extends ColumnOrName>(
  column: A,
  n: number,
  ignoreNulls = false,
): Computed<TypeOf<A> | null, A> {
  checkInteger('The place', n, 1);
  const template: AggregateTemplate = ({ over }, value) =>
    `(nth_value(${value}, ${n}${ignoreNulls ? ' IGNORE NULLS' : ''}) ${over})`;
  return aggregateFunction((name) => `nth_value(${name}, ${n})`, [column], template, ORDERED);
}
