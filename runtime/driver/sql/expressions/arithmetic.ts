// This file implements Spark's arithmetic under ANSI mode: its result types, exact decimals, and errors for overflow
// and division by zero.
import { MAX_PRECISION, sqlOfType, type DecimalType } from '../../../shared/sql/values/data-type.js';
import { apply } from './call.js';
import { asDouble, asInt, asNumber, cast, unify, wallClock } from './cast.js';
import { datesBesideEachOther } from './constants.js';
import { resolveAll, Typed, type Expression } from './expression.js';
import { failIf, typedAs, withValues } from './snippets.js';
import * as types from './types.js';

/** DuckDB keeps a decimal of up to this many digits in 64 bits, and does not widen a product past them. */
const MAX_NARROW_PRECISION = 18;

/** Gives both types as decimals, if one is a decimal and the other is exact too. */
function decimalTypes(a: Typed, b: Typed): [DecimalType, DecimalType] | undefined {
  const isExact = ({ type }: Typed) => type.kind === 'decimal' || types.isInteger(type);
  if (!isExact(a) || !isExact(b) || (types.isInteger(a.type) && types.isInteger(b.type))) return undefined;
  return [types.decimalTypeOf(a.type, a.literal), types.decimalTypeOf(b.type, b.literal)];
}

function numbersOf(a: Typed, b: Typed): Typed[] {
  return unify([a, b]).map(asNumber);
}

function decimal(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision: Math.min(precision, MAX_PRECISION), scale };
}

export function addOrSubtract(first: Typed, operator: '+' | '-', second: Typed): Typed | string {
  const [a, b] = datesBesideEachOther([first, second]);
  const isTime = ({ type }: Typed) => types.isDate(type) || types.isTimestamp(type) || types.isInterval(type);
  if (types.isDate(a.type) && types.isInteger(b.type)) return `(${a} ${operator} ${asInt(b)})`;
  if (types.isDate(a.type) && types.isDate(b.type) && operator === '-') return `to_days(CAST(${a} - ${b} AS INTEGER))`;
  // Spark subtracts what the clocks show, so noon to noon is one day even if the clocks were changed in between.
  const isMoment = ({ type }: Typed) => types.isDate(type) || types.isTimestamp(type);
  if (isMoment(a) && isMoment(b) && operator === '-') return `(${wallClock(a)} - ${wallClock(b)})`;
  if (isTime(a) || isTime(b)) return `(${a} ${operator} ${b})`;
  const decimals = decimalTypes(a, b);
  if (!decimals) {
    const [left, right] = numbersOf(a, b);
    return new Typed(`(${left} ${operator} ${right})`, left.type);
  }
  const scale = Math.max(...decimals.map((type) => type.scale));
  const wholeDigits = Math.max(...decimals.map((type) => type.precision - type.scale));
  const wide = decimal(wholeDigits + scale + 1, scale);
  const result = types.boundedDecimal(wholeDigits + scale + 1, scale);
  return typedAs(`${cast(a, wide)} ${operator} ${cast(b, wide)}`, result);
}

export function multiply(a: Typed, b: Typed): Typed | string {
  if (types.isInterval(a.type) || types.isInterval(b.type)) return `(${a} * ${b})`;
  const decimals = decimalTypes(a, b);
  if (!decimals) {
    const [left, right] = numbersOf(a, b);
    return new Typed(`(${left} * ${right})`, left.type);
  }
  const [left, right] = decimals;
  const precision = left.precision + right.precision + 1;
  const scale = left.scale + right.scale;
  const result = types.boundedDecimal(precision, scale);
  if (result.scale < scale) return reducedProduct(cast(a, left), cast(b, right), result);
  const leftType = precision > MAX_NARROW_PRECISION ? decimal(MAX_PRECISION, left.scale) : left;
  return typedAs(`${cast(a, leftType)} * ${cast(b, right)}`, result);
}

/**
 * The exact product may need more than 38 digits, though the rounded one does not. So each factor is cut into high and
 * low digits, such that the low digits of the product are divided away before the parts are added.
 */
function reducedProduct(a: Typed, b: Typed, result: DecimalType): Typed {
  const dropped = types.decimalTypeOf(a.type).scale + types.decimalTypeOf(b.type).scale - result.scale;
  const half = powerOfTen(Math.ceil(dropped / 2));
  const [unit, surplus] = [powerOfTen(dropped), powerOfTen(dropped % 2)];
  const middle = `(x // ${half} * (y % ${half}) + x % ${half} * (y // ${half}))`;
  const high = `x // ${half} * (y // ${half}) * ${surplus} + ${middle} // ${half} * ${surplus}`;
  const low = `${middle} % ${half} * ${half} + x % ${half} * (y % ${half})`;
  const product = withValues({ x: unscaled(a), y: unscaled(b) }, `${high} + ${roundedQuotient(low, unit)}`);
  return scaled(product, result);
}

function powerOfTen(exponent: number): string {
  return `CAST('1${'0'.repeat(exponent)}' AS HUGEINT)`;
}

/** Gives a decimal's digits as one integer. */
export function unscaled(value: Typed): string {
  const { precision, scale } = types.decimalTypeOf(value.type);
  if (scale === 0) return `CAST(${value} AS HUGEINT)`;
  if (precision + scale > MAX_PRECISION) return `CAST(replace(CAST(${value} AS VARCHAR), '.', '') AS HUGEINT)`;
  return `CAST(CAST(${value} AS DECIMAL(38,${scale})) * CAST('1${'0'.repeat(scale)}' AS DECIMAL(38,0)) AS HUGEINT)`;
}

function scaled(digits: string, type: DecimalType): Typed {
  if (type.scale === 0) return typedAs(digits, type);
  const unit = `CAST('1e-${type.scale}' AS ${sqlOfType(decimal(type.scale + 1, type.scale))})`;
  return typedAs(`CAST(${digits} AS DECIMAL(38,0)) * ${unit}`, type);
}

/** Divides integers, and rounds a half away from zero. */
function roundedQuotient(dividend: string, divisor: string): string {
  const isHalfOrMore = 'abs(dividend % divisor) >= abs(divisor) - abs(dividend % divisor)';
  const rounded = `dividend // divisor + if(${isHalfOrMore}, sign(dividend) * sign(divisor), 0)`;
  return withValues({ dividend, divisor }, rounded);
}

/** DuckDB would divide decimals as doubles. */
export function decimalQuotient(a: Typed, b: Typed, result: DecimalType): Typed {
  const shift = result.scale - types.decimalTypeOf(a.type).scale + types.decimalTypeOf(b.type).scale;
  const dividend = `${unscaled(a)} * ${powerOfTen(Math.max(shift, 0))}`;
  const divisor = `${unscaled(b)} * ${powerOfTen(Math.max(-shift, 0))}`;
  return scaled(roundedQuotient(dividend, divisor), result);
}

/** Divides, and leaves a divisor of zero to the caller. */
export function quotient(a: Typed, b: Typed): Typed {
  if (types.isInterval(a.type)) return new Typed(`(${a} / ${b})`, a.type);
  const decimals = decimalTypes(a, b);
  if (!decimals) return new Typed(`(${asDouble(a)} / ${asDouble(b)})`, types.DOUBLE);
  const [left, right] = decimals;
  const scale = Math.max(6, left.scale + right.precision + 1);
  return decimalQuotient(a, b, types.boundedDecimal(left.precision - left.scale + right.scale + scale, scale));
}

function failOnZero(a: Typed, b: Typed, result: Typed): Typed {
  if (b.literal && Number(b.literal.value) !== 0) return result;
  const message = 'Division by zero. Use tryDivide to get null instead, or test the divisor with when.';
  return new Typed(failIf(`${asNumber(b)} = 0 AND ${a} IS NOT NULL`, message, result), result.type);
}

export function divide(a: Typed, b: Typed): Typed {
  return failOnZero(a, b, quotient(a, b));
}

/** The remainder has the sign of the dividend, unless `positive` is set. */
export function remainder(a: Typed, b: Typed, positive = false): Typed {
  const [left, right] = numbersOf(a, b);
  const plain = `(${left} % ${right})`;
  const sql = positive ? `CASE WHEN ${plain} < 0 THEN (${plain} + ${right}) % ${right} ELSE ${plain} END` : plain;
  const decimals = decimalTypes(a, b);
  if (!decimals) return failOnZero(a, b, new Typed(sql, left.type));
  const scale = Math.max(...decimals.map((type) => type.scale));
  const wholeDigits = Math.min(...decimals.map((type) => type.precision - type.scale));
  return failOnZero(a, b, typedAs(sql, decimal(wholeDigits + scale, scale)));
}

/** Spark names the sum of a date and a number of days after the function that it becomes. */
export function sumOrDifference(left: Expression, operator: '+' | '-', right: Expression): Expression {
  return {
    async resolve(scope) {
      const values = await resolveAll([left, right], scope);
      const addsDays = types.isDate(values[0].type) && types.isInteger(values[1].type);
      const dateFunction = operator === '+' ? 'date_add' : 'date_sub';
      const naming = addsDays ? dateFunction : (a: string, b: string) => `(${a} ${operator} ${b})`;
      return apply(naming, values, (a, b) => addOrSubtract(a, operator, b), scope);
    },
  };
}
