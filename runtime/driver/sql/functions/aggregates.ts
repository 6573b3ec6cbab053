// These are functions of all the rows of a group. Each works over a window too. They leave out nulls, unless they say
// otherwise.
import { BrazierError } from '../../../shared/errors.js';
import { MAX_PRECISION, simpleType } from '../../../shared/sql/values/data-type.js';
import { literalOf } from '../../../shared/sql/values/literal.js';
import { check } from '../../arguments.js';
import type { ColumnOrName, Int, ListOf, NotNull, QuotientOf, SumOf, TypeOf } from '../columns/column-types.js';
import { Column, columnOf, type Computed } from '../columns/column.js';
import { decimalQuotient } from '../expressions/arithmetic.js';
import type { AggregateTemplate } from '../expressions/call.js';
import { asBoolean, asDouble, asText } from '../expressions/cast.js';
import { standaloneSql, Typed } from '../expressions/expression.js';
import { orderKeyOf, pickByOrder } from '../expressions/nested-order.js';
import { failIf, nullIfAnyNull, typedAs } from '../expressions/snippets.js';
import { BIGINT, commonType, DOUBLE, isInteger, isString } from '../expressions/types.js';
import { aggregateFunction } from './define.js';

/** Makes the template of one of DuckDB's aggregates, whose operands are converted first. */
function plain(name: string, convert = (operand: Typed) => operand): AggregateTemplate {
  return ({ over }, ...operands) => `(${name}(${operands.map(convert).join(', ')}) ${over})`;
}

function extreme(name: 'min' | 'max'): AggregateTemplate {
  return ({ over }, value) => pickByOrder([value], ([operand]) => `(${name}(${operand}) ${over})`);
}

function atExtreme(name: 'arg_min_null' | 'arg_max_null'): AggregateTemplate {
  return ({ over }, value, order) => `(${name}(${value}, ${orderKeyOf(order)}) ${over})`;
}

function isPresentConstant({ literal }: Typed): boolean {
  return literal !== undefined && literal.value !== null && literal.value !== undefined;
}

function countOfPresent(prefix: '' | 'DISTINCT '): AggregateTemplate {
  return ({ over }, ...operands) => {
    const countsRows = prefix === '' && isPresentConstant(operands[0]);
    if (countsRows) return new Typed(`(count(*) ${over})`, BIGINT);
    if (operands.length === 1) return new Typed(`(count(${prefix}${operands[0]}) ${over})`, BIGINT);
    return new Typed(`(count(${prefix}${nullIfAnyNull(operands, `row(${operands.join(', ')})`)}) ${over})`, BIGINT);
  };
}

/**
 * Counts the rows, or the values of a column that are not null.
 * @example
 * await spark.range(1, 5).agg({ x: count() }).first(); // => { x: 4n }
 */
export function count<A extends ColumnOrName = never>(column?: A): Computed<bigint, A> {
  const countsRows = column === undefined || column === '*' || (column instanceof Column && column.expression.isStar);
  if (!countsRows) return aggregateFunction('count', [column], countOfPresent(''), { emptyResult: '0' });
  return aggregateFunction(
    () => 'count(1)',
    [],
    ({ over }) => new Typed(`(count(*) ${over})`, BIGINT),
    { emptyResult: '0' },
  );
}

/**
 * Counts the distinct values, or combinations of values, that hold no null.
 * @example
 * await spark.range(1, 5).agg({ x: countDistinct(col('id').mod(2)) }).first(); // => { x: 2n }
 */
export function countDistinct<A extends ColumnOrName[]>(...columns: A): Computed<bigint, A[number]> {
  check(columns.length > 0, 'What countDistinct takes', 'at least one column', columns);
  const naming = (...names: string[]) => `count(DISTINCT ${names.join(', ')})`;
  return aggregateFunction(naming, columns, countOfPresent('DISTINCT '), { emptyResult: '0' });
}

/**
 * Counts the distinct values. The count is exact, so it meets any relative error that is asked for.
 * @example
 * await spark.range(1, 5).agg({ x: approxCountDistinct('id') }).first(); // => { x: 4n }
 */
export function approxCountDistinct<A extends ColumnOrName>(column: A, _relativeError?: number): Computed<bigint, A> {
  return aggregateFunction('approx_count_distinct', [column], countOfPresent('DISTINCT '), { emptyResult: '0' });
}

/**
 * Counts the rows for which a condition holds.
 * @example
 * await spark.range(1, 5).agg({ x: countIf(col('id').gt(1)) }).first(); // => { x: 3n }
 */
export function countIf<A extends ColumnOrName>(condition: A): Computed<bigint, A> {
  const template: AggregateTemplate = ({ over }, flag) => `(count(CASE WHEN ${asBoolean(flag)} THEN 1 END) ${over})`;
  return aggregateFunction('count_if', [condition], template, { emptyResult: '0' });
}

function sumOf(prefix: '' | 'DISTINCT '): AggregateTemplate {
  return ({ over }, given) => {
    const { type } = given;
    if (type.kind === 'decimal') {
      const precision = Math.min(type.precision + 10, MAX_PRECISION);
      return typedAs(`sum(${prefix}${given}) ${over}`, { ...type, precision });
    }
    if (!isInteger(type)) return new Typed(`(sum(${prefix}${asDouble(given)}) ${over})`, DOUBLE);
    return typedAs(`sum(${prefix}${given}) ${over}`, commonType([type, BIGINT]));
  };
}

/**
 * Adds the values. The sum of integers is a `bigint`, that of decimals is exact, and that of no values is null.
 * @example
 * await spark.range(1, 5).agg({ x: sum('id') }).first(); // => { x: 10n }
 */
export function sum<A extends ColumnOrName>(column: A): Computed<SumOf<TypeOf<A>> | null, A> {
  return aggregateFunction('sum', [column], sumOf(''));
}

/**
 * Adds the distinct values.
 * @example
 * await spark.range(1, 5).agg({ x: sumDistinct(col('id').mod(2)) }).first(); // => { x: 1n }
 */
export function sumDistinct<A extends ColumnOrName>(column: A): Computed<SumOf<TypeOf<A>> | null, A> {
  return aggregateFunction((name) => `sum(DISTINCT ${name})`, [column], sumOf('DISTINCT '));
}

/**
 * Multiplies the values.
 * @example
 * await spark.range(1, 5).agg({ x: product('id') }).first(); // => { x: 24 }
 */
export function product<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('product', [column], plain('product', asDouble));
}

const meanOf: AggregateTemplate = (clauses, given) => {
  const { type } = given;
  if (type.kind !== 'decimal') return plain('avg', isInteger(type) ? undefined : asDouble)(clauses, given);
  const [precision, scale] = [type.precision + 4, type.scale + 4].map((digits) => Math.min(digits, MAX_PRECISION));
  const total = sumOf('')(clauses, given) as Typed;
  const size = new Typed(`(count(${given}) ${clauses.over})`, BIGINT);
  return decimalQuotient(total, size, { kind: 'decimal', precision, scale });
};

/**
 * Gives the mean. That of decimals is a decimal with four more digits after the point.
 * @example
 * await spark.range(1, 5).agg({ x: avg('id') }).first(); // => { x: 2.5 }
 */
export function avg<A extends ColumnOrName>(column: A): Computed<QuotientOf<TypeOf<A>> | null, A> {
  return aggregateFunction('avg', [column], meanOf);
}

/**
 * Gives the mean, as `avg` does.
 * @example
 * await spark.range(1, 5).agg({ x: mean('id') }).first(); // => { x: 2.5 }
 */
export function mean<A extends ColumnOrName>(column: A): Computed<QuotientOf<TypeOf<A>> | null, A> {
  return avg(column);
}

/**
 * Gives the least value.
 * @example
 * await spark.range(1, 5).agg({ x: min('id') }).first(); // => { x: 1n }
 */
export function min<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('min', [column], extreme('min'));
}

/**
 * Gives the greatest value. NaN is greater than any number.
 * @example
 * await spark.range(1, 5).agg({ x: max('id') }).first(); // => { x: 4n }
 */
export function max<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('max', [column], extreme('max'));
}

/**
 * Gives a column's value in the row where another is least.
 * @example
 * await spark.range(1, 5).agg({ x: minBy('id', negate('id')) }).first(); // => { x: 4n }
 */
export function minBy<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  order: B,
): Computed<TypeOf<A> | null, A | B> {
  return aggregateFunction('min_by', [column, order], atExtreme('arg_min_null'));
}

/**
 * Gives a column's value in the row where another is greatest.
 * @example
 * await spark.range(1, 5).agg({ x: maxBy('id', negate('id')) }).first(); // => { x: 1n }
 */
export function maxBy<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  order: B,
): Computed<TypeOf<A> | null, A | B> {
  return aggregateFunction('max_by', [column, order], atExtreme('arg_max_null'));
}

function endOf(end: 'first' | 'last', ignoresNulls: boolean): AggregateTemplate {
  return ({ over, orderBy }, value) => {
    if (over) return `(${end}_value(${value} ${orderBy}${ignoresNulls ? ' IGNORE NULLS' : ''}) ${over})`;
    return `(${end}(${value} ${orderBy})${ignoresNulls ? ` FILTER (WHERE ${value} IS NOT NULL)` : ''})`;
  };
}

/**
 * Gives the first value, which may be null unless `ignoreNulls` is set. With no order, it may be any row's.
 * @example
 * await spark.range(3).orderBy(desc('id')).agg({ x: first('id') }).first(); // => { x: 2n }
 */
export function first<A extends ColumnOrName>(column: A, ignoreNulls = false): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('first', [column], endOf('first', ignoreNulls));
}

/**
 * Gives the last value, which may be null unless `ignoreNulls` is set. With no order, it may be any row's.
 * @example
 * await spark.range(3).orderBy(desc('id')).agg({ x: last('id') }).first(); // => { x: 0n }
 */
export function last<A extends ColumnOrName>(column: A, ignoreNulls = false): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('last', [column], endOf('last', ignoreNulls));
}

/**
 * Gives the value of any one row.
 * @example
 * await spark.range(1, 5).agg({ x: anyValue(lit('same')) }).first(); // => { x: 'same' }
 */
export function anyValue<A extends ColumnOrName>(column: A, ignoreNulls = false): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('any_value', [column], endOf('first', ignoreNulls));
}

/**
 * Gives the most frequent value, or one of them if there is a tie.
 * @example
 * await spark.range(1, 5).agg({ x: mode(col('id').gt(1)) }).first(); // => { x: true }
 */
export function mode<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('mode', [column], plain('mode'));
}

/**
 * Gathers the values into an array, in the order of the window or of the DataFrame if there is one.
 * @example
 * await spark.range(1, 5).agg({ x: sortArray(collectList('id')) }).first(); // => { x: [1n, 2n, 3n, 4n] }
 */
export function collectList<A extends ColumnOrName>(column: A): Computed<ListOf<NotNull<TypeOf<A>>>, A> {
  const template: AggregateTemplate = ({ over, orderBy }, value) => {
    return `coalesce(list(${value} ${orderBy}) FILTER (WHERE ${value} IS NOT NULL) ${over}, [])`;
  };
  return aggregateFunction('collect_list', [column], template, { emptyResult: '[]' });
}

/**
 * Gathers the values into an array, as `collectList` does.
 * @example
 * await spark.range(1, 5).agg({ x: size(arrayAgg('id')) }).first(); // => { x: 4 }
 */
export function arrayAgg<A extends ColumnOrName>(column: A): Computed<ListOf<NotNull<TypeOf<A>>>, A> {
  return collectList(column);
}

/**
 * Gathers the distinct values into an array, in no order.
 * @example
 * await spark.range(1, 5).agg({ x: sortArray(collectSet(col('id').mod(2))) }).first(); // => { x: [0n, 1n] }
 */
export function collectSet<A extends ColumnOrName>(column: A): Computed<ListOf<NotNull<TypeOf<A>>>, A> {
  const template: AggregateTemplate = ({ over }, value) => {
    return `coalesce(list(DISTINCT ${value}) FILTER (WHERE ${value} IS NOT NULL) ${over}, [])`;
  };
  return aggregateFunction('collect_set', [column], template, { emptyResult: '[]' });
}

/**
 * Joins the values into one text, in the order of the window or of the DataFrame if there is one.
 * @example
 * await spark.range(3).orderBy('id').agg({ x: listagg('id', '-') }).first(); // => { x: '0-1-2' }
 */
export function listagg<A extends ColumnOrName>(column: A, separator = ''): Computed<string | null, A> {
  const template: AggregateTemplate = ({ over, orderBy }, value) => {
    return `(string_agg(${asText(value)}, ${literalOf(separator)} ${orderBy}) ${over})`;
  };
  return aggregateFunction((name) => `listagg(${name}, ${separator || 'NULL'})`, [column], template);
}

/**
 * Tests whether a condition holds for all rows.
 * @example
 * await spark.range(1, 5).agg({ x: boolAnd(col('id').gt(1)) }).first(); // => { x: false }
 */
export function boolAnd<A extends ColumnOrName>(condition: A): Computed<boolean | null, A> {
  return aggregateFunction('bool_and', [condition], plain('bool_and', asBoolean));
}

/**
 * Tests whether a condition holds for any row.
 * @example
 * await spark.range(1, 5).agg({ x: boolOr(col('id').gt(1)) }).first(); // => { x: true }
 */
export function boolOr<A extends ColumnOrName>(condition: A): Computed<boolean | null, A> {
  return aggregateFunction('bool_or', [condition], plain('bool_or', asBoolean));
}

/**
 * Tests whether a condition holds for all rows, as `boolAnd` does.
 * @example
 * await spark.range(1, 5).agg({ x: every(col('id').gt(0)) }).first(); // => { x: true }
 */
export function every<A extends ColumnOrName>(condition: A): Computed<boolean | null, A> {
  return aggregateFunction('every', [condition], plain('bool_and', asBoolean));
}

/**
 * Tests whether a condition holds for any row, as `boolOr` does.
 * @example
 * await spark.range(1, 5).agg({ x: some(col('id').gt(9)) }).first(); // => { x: false }
 */
export function some<A extends ColumnOrName>(condition: A): Computed<boolean | null, A> {
  return aggregateFunction('some', [condition], plain('bool_or', asBoolean));
}

/**
 * Keeps the bits that all the integers have.
 * @example
 * await spark.range(1, 5).agg({ x: bitAnd('id') }).first(); // => { x: 0n }
 */
export function bitAnd<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('bit_and', [column], plain('bit_and'));
}

/**
 * Keeps the bits that any of the integers has.
 * @example
 * await spark.range(1, 5).agg({ x: bitOr('id') }).first(); // => { x: 7n }
 */
export function bitOr<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('bit_or', [column], plain('bit_or'));
}

/**
 * Keeps the bits that an odd number of the integers have.
 * @example
 * await spark.range(1, 5).agg({ x: bitXor('id') }).first(); // => { x: 4n }
 */
export function bitXor<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return aggregateFunction('bit_xor', [column], plain('bit_xor'));
}

/**
 * Gives 1 in a row of `rollup` or `cube` that totals over this key, and 0 in a row that groups by it.
 * @example
 * const totals = spark.range(3).rollup('id').agg({ isTotal: grouping('id'), n: count() });
 * await totals.where('isTotal = 1').collect(); // => [{ id: null, isTotal: 1, n: 3n }]
 */
export function grouping<A extends ColumnOrName>(column: A): Computed<Int, A> {
  return aggregateFunction('grouping', [column], (_, key) => typedAs(`GROUPING(${key})`, simpleType('TINYINT')));
}

/**
 * Gives the results of `grouping` for all keys, as the bits of one number.
 * @example
 * await spark.range(1).cube('id').agg({ level: groupingId() }).where('level = 1').count(); // => 1
 */
export function groupingId(): Computed<bigint, never> {
  return columnOf({
    async resolve({ groupKeys = [] }) {
      if (groupKeys.length === 0) throw new BrazierError('INVALID_EXPRESSION', 'groupingId needs rollup or cube.');
      const sql = `CAST(GROUPING(${groupKeys.map(standaloneSql).join(', ')}) AS BIGINT)`;
      return { sql, type: BIGINT, name: 'grouping_id()', traits: { isAggregate: true } };
    },
  });
}

// Statistics

/**
 * Gives the standard deviation of a sample. That of one value is null.
 * @example
 * await spark.range(1, 5).agg({ x: round(stddev('id'), 2) }).first(); // => { x: 1.29 }
 */
export function stddev<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('stddev', [column], plain('stddev_samp', asDouble));
}

/**
 * Gives the standard deviation of a sample, as `stddev` does.
 * @example
 * await spark.range(1, 5).agg({ x: round(stddevSamp('id'), 2) }).first(); // => { x: 1.29 }
 */
export function stddevSamp<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('stddev_samp', [column], plain('stddev_samp', asDouble));
}

/**
 * Gives the standard deviation of a whole population.
 * @example
 * await spark.range(1, 5).agg({ x: round(stddevPop('id'), 2) }).first(); // => { x: 1.12 }
 */
export function stddevPop<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('stddev_pop', [column], plain('stddev_pop', asDouble));
}

/**
 * Gives the variance of a sample. That of one value is null.
 * @example
 * await spark.range(1, 5).agg({ x: round(variance('id'), 2) }).first(); // => { x: 1.67 }
 */
export function variance<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('variance', [column], plain('var_samp', asDouble));
}

/**
 * Gives the variance of a sample, as `variance` does.
 * @example
 * await spark.range(1, 5).agg({ x: round(varSamp('id'), 2) }).first(); // => { x: 1.67 }
 */
export function varSamp<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('var_samp', [column], plain('var_samp', asDouble));
}

/**
 * Gives the variance of a whole population.
 * @example
 * await spark.range(1, 5).agg({ x: varPop('id') }).first(); // => { x: 1.25 }
 */
export function varPop<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('var_pop', [column], plain('var_pop', asDouble));
}

/**
 * Gives the skewness of a whole population. It is null if all values are the same.
 * @example
 * await spark.range(1, 5).agg({ x: round(skewness(pow('id', 2)), 2) }).first(); // => { x: 0.41 }
 */
export function skewness<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('skewness', [column], (clauses, value) => {
    const [size, spread, ofSample] = ['count', 'var_pop', 'skewness'].map((name) =>
      plain(name, asDouble)(clauses, value),
    );
    // DuckDB corrects for the size of the sample, and Spark does not.
    const ofPopulation = `${ofSample} * (${size} - 2) / sqrt(${size} * (${size} - 1e0))`;
    return `CASE WHEN ${spread} = 0 THEN NULL WHEN ${size} = 2 THEN 0 * ${spread} ELSE ${ofPopulation} END`;
  });
}

/**
 * Gives the excess kurtosis of a whole population. It is null if all values are the same.
 * @example
 * await spark.range(1, 5).agg({ x: round(kurtosis('id'), 2) }).first(); // => { x: -1.36 }
 */
export function kurtosis<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('kurtosis', [column], plain('kurtosis_pop', asDouble));
}

/**
 * Gives Pearson's correlation of two columns. It is null for one row, and a column that never varies fails the query.
 * @example
 * await spark.range(1, 5).agg({ x: round(corr('id', negate('id')), 2) }).first(); // => { x: -1 }
 */
export function corr<A extends ColumnOrName, B extends ColumnOrName>(a: A, b: B): Computed<number | null, A | B> {
  return aggregateFunction('corr', [a, b], (clauses, ...values) => {
    const [size, xx, yy, result] = ['regr_count', 'regr_sxx', 'regr_syy', 'corr'].map((name) =>
      plain(name, asDouble)(clauses, ...values),
    );
    const checked = failIf(`${xx} = 0 OR ${yy} = 0`, 'Division by zero: a column of corr never varies.', result);
    return `CASE WHEN ${size} > 1 THEN ${checked} END`;
  });
}

/**
 * Gives the covariance of two columns of a whole population.
 * @example
 * await spark.range(1, 5).agg({ x: covarPop('id', 'id') }).first(); // => { x: 1.25 }
 */
export function covarPop<A extends ColumnOrName, B extends ColumnOrName>(a: A, b: B): Computed<number | null, A | B> {
  return aggregateFunction('covar_pop', [a, b], plain('covar_pop', asDouble));
}

/**
 * Gives the covariance of two columns of a sample.
 * @example
 * await spark.range(1, 5).agg({ x: round(covarSamp('id', 'id'), 2) }).first(); // => { x: 1.67 }
 */
export function covarSamp<A extends ColumnOrName, B extends ColumnOrName>(a: A, b: B): Computed<number | null, A | B> {
  return aggregateFunction('covar_samp', [a, b], plain('covar_samp', asDouble));
}

/**
 * Gives the middle value, or the mean of the two in the middle.
 * @example
 * await spark.range(1, 5).agg({ x: median('id') }).first(); // => { x: 2.5 }
 */
export function median<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return aggregateFunction('median', [column], plain('median', asDouble));
}

type Fractions = number | readonly number[];

function quantile(name: string, fractions: Fractions, convert: (value: Typed) => Typed): AggregateTemplate {
  const areValid = [fractions].flat().every((each) => typeof each === 'number' && each >= 0 && each <= 1);
  check(areValid, 'A percentile', 'a number from 0 to 1, or an array of them', fractions);
  // As decimals, fractions such as 0.7 pick the row that exact arithmetic would.
  const sql = Array.isArray(fractions) ? `[${fractions.join(', ')}]` : fractions;
  return ({ over }, value) => `(${name}(${convert(value)}, ${sql}) ${over})`;
}

function nameOfFractions(fractions: Fractions): string {
  return Array.isArray(fractions) ? `array(${fractions.join(', ')})` : String(fractions);
}

/**
 * Gives the value below which a fraction of the values lie, between two values if need be. For an array of fractions it
 * gives an array.
 * @example
 * await spark.range(1, 5).agg({ x: percentile('id', 0.25) }).first(); // => { x: 1.75 }
 */
export function percentile<C extends ColumnOrName, F extends Fractions>(
  column: C,
  fractions: F,
): Computed<(F extends number ? number : number[]) | null, C> {
  const naming = (name: string) => `percentile(${name}, ${nameOfFractions(fractions)}, 1)`;
  return aggregateFunction(naming, [column], quantile('quantile_cont', fractions, asDouble));
}

/**
 * Gives the least value at or below which a fraction of the values lie. It is exact, whatever the accuracy.
 * @example
 * await spark.range(1, 5).agg({ x: percentileApprox('id', 0.5) }).first(); // => { x: 2n }
 */
export function percentileApprox<C extends ColumnOrName, F extends Fractions>(
  column: C,
  fractions: F,
  accuracy = 10_000,
): Computed<(F extends number ? TypeOf<C> : ListOf<TypeOf<C>>) | null, C> {
  const naming = (name: string) => `percentile_approx(${name}, ${nameOfFractions(fractions)}, ${accuracy})`;
  const convert = (value: Typed) => (isString(value.type) ? asDouble(value) : value);
  return aggregateFunction(naming, [column], quantile('quantile_disc', fractions, convert));
}
