// These are functions of numbers. Each gives null for null.
import { literalOf } from '../../../shared/sql/values/literal.js';
import { checkInteger } from '../../arguments.js';
import type { ColumnOrName, CommonOf, QuotientOf, TypeOf, WholeOf } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import { addOrSubtract, multiply, quotient, remainder } from '../expressions/arithmetic.js';
import type { Template } from '../expressions/call.js';
import { asBigint, asDouble, asInt, asNumber } from '../expressions/cast.js';
import { Typed } from '../expressions/expression.js';
import { roundSql, wholeSql, type Ties } from '../expressions/rounding.js';
import { typedAs, withValues } from '../expressions/snippets.js';
import { isNaNSql } from '../expressions/strings.js';
import { BIGINT, DOUBLE, isSame } from '../expressions/types.js';
import { columnOrConstant, scalar } from './define.js';

function ofDoubles(name: string): Template {
  return (...operands) => new Typed(`${name}(${operands.map(asDouble).join(', ')})`, DOUBLE);
}

/**
 * Gives the absolute value.
 * @example
 * await spark.range(1).select({ x: abs(lit(-2)) }).first(); // => { x: 2 }
 */
export function abs<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return scalar('abs', [column], (value) => `abs(${asNumber(value)})`);
}

/**
 * Changes the sign.
 * @example
 * await spark.range(1).select({ x: negate(lit(2)) }).first(); // => { x: -2 }
 */
export function negate<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return scalar('negative', [column], (value) => `(-${asNumber(value)})`);
}

const signOf: Template = (value) => `if(${isNaNSql(value)}, ${asDouble(value)}, sign(${asDouble(value)}))`;

/**
 * Gives -1, 0 or 1.
 * @example
 * await spark.range(1).select({ x: signum(lit(-5)) }).first(); // => { x: -1 }
 */
export function signum<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('SIGNUM', [column], signOf);
}

/**
 * Gives -1, 0 or 1, as `signum` does.
 * @example
 * await spark.range(1).select({ x: sign(lit(5)) }).first(); // => { x: 1 }
 */
export function sign<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('sign', [column], signOf);
}

function rounded(name: string, column: unknown, digits: number, ties: Ties) {
  checkInteger('The number of digits', digits);
  return scalar(
    (value) => `${name}(${value}, ${digits})`,
    [column],
    (value) => roundSql(value, digits, ties),
  );
}

/**
 * Rounds to a number of digits after the point, or before it if that is negative. A half goes away from zero.
 * @example
 * await spark.range(1).select({ x: round(lit(1.005), 2) }).first(); // => { x: 1.01 }
 */
export function round<A extends ColumnOrName>(column: A, digits = 0): Computed<TypeOf<A> | null, A> {
  return rounded('round', column, digits, 'awayFromZero');
}

/**
 * Works like `round`, but a half goes to the even digit.
 * @example
 * await spark.range(1).select({ x: bround(lit(2.5)) }).first(); // => { x: 2 }
 */
export function bround<A extends ColumnOrName>(column: A, digits = 0): Computed<TypeOf<A> | null, A> {
  return rounded('bround', column, digits, 'toEven');
}

/**
 * Rounds to a whole number, and a half to the even one. The result is a `number`.
 * @example
 * await spark.range(1).select({ x: rint(lit(3.5)) }).first(); // => { x: 4 }
 */
export function rint<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar(
    'rint',
    [column],
    (value) =>
      `(${roundSql(new Typed(`abs(${asDouble(value)})`, DOUBLE), 0, 'toEven')} * if(${asDouble(value)} < 0, -1, 1))`,
  );
}

/**
 * Rounds down to a `bigint`. A decimal stays a decimal.
 * @example
 * await spark.range(1).select({ x: floor(lit(-1.5)) }).first(); // => { x: -2n }
 */
export function floor<A extends ColumnOrName>(column: A): Computed<WholeOf<TypeOf<A>> | null, A> {
  return scalar('FLOOR', [column], (value) => wholeSql('floor', value));
}

/**
 * Rounds up to a `bigint`. A decimal stays a decimal.
 * @example
 * await spark.range(1).select({ x: ceil(lit(1.5)) }).first(); // => { x: 2n }
 */
export function ceil<A extends ColumnOrName>(column: A): Computed<WholeOf<TypeOf<A>> | null, A> {
  return scalar('CEIL', [column], (value) => wholeSql('ceil', value));
}

/**
 * Gives the remainder of a division, which is not negative if the divisor is positive.
 * @example
 * await spark.range(1).select({ x: pmod(lit(-7), 3) }).first(); // => { x: 2 }
 */
export function pmod<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  dividend: A,
  divisor: B,
): Computed<CommonOf<TypeOf<A> | TypeOf<B>> | null, A | B> {
  return scalar('pmod', [dividend, divisor].map(columnOrConstant), (a, b) => remainder(a, b, true));
}

/**
 * Divides, and gives null where the divisor is zero.
 * @example
 * await spark.range(1).select({ x: tryDivide(lit(1), lit(0)) }).first(); // => { x: null }
 */
export function tryDivide<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  dividend: A,
  divisor: B,
): Computed<QuotientOf<TypeOf<A> | TypeOf<B>> | null, A | B> {
  return scalar(
    'try_divide',
    [dividend, divisor].map(columnOrConstant),
    (a, b) => `CASE WHEN ${asNumber(b)} <> 0 THEN ${quotient(a, b)} END`,
  );
}

/** The operands are computed outside the TRY, so that their own errors still fail the query. */
function nullOnOverflow(name: string, operands: unknown[], template: Template) {
  return scalar(name, operands.map(columnOrConstant), (a, b) => {
    return withValues(
      { a, b },
      `TRY(${template(new Typed('a', a.type, a.literal), new Typed('b', b.type, b.literal))})`,
    );
  });
}

/**
 * Adds, and gives null where the result does not fit its type.
 * @example
 * await spark.range(1).select({ x: tryAdd(lit(2147483647), lit(1)) }).first(); // => { x: null }
 */
export function tryAdd<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  a: A,
  b: B,
): Computed<CommonOf<TypeOf<A> | TypeOf<B>> | null, A | B> {
  return nullOnOverflow('try_add', [a, b], (left, right) => addOrSubtract(left, '+', right));
}

/**
 * Subtracts, and gives null where the result does not fit its type.
 * @example
 * await spark.range(1).select({ x: trySubtract(lit(3), lit(1)) }).first(); // => { x: 2 }
 */
export function trySubtract<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  a: A,
  b: B,
): Computed<CommonOf<TypeOf<A> | TypeOf<B>> | null, A | B> {
  return nullOnOverflow('try_subtract', [a, b], (left, right) => addOrSubtract(left, '-', right));
}

/**
 * Multiplies, and gives null where the result does not fit its type.
 * @example
 * await spark.range(1).select({ x: tryMultiply(lit(2147483647), lit(2)) }).first(); // => { x: null }
 */
export function tryMultiply<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  a: A,
  b: B,
): Computed<CommonOf<TypeOf<A> | TypeOf<B>> | null, A | B> {
  return nullOnOverflow('try_multiply', [a, b], multiply);
}

/**
 * Raises a number to a power.
 * @example
 * await spark.range(1).select({ x: pow(2, 10) }).first(); // => { x: 1024 }
 */
export function pow<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  base: A,
  exponent: B,
): Computed<number | null, A | B> {
  return scalar('POWER', [base, exponent].map(columnOrConstant), (...given) => {
    const [x, y] = given.map(asDouble);
    const power = `pow(${x}, ${y})`;
    if (Number.isFinite(given[1].literal?.value)) return new Typed(power, DOUBLE);
    // C gives 1 where Java gives NaN.
    return new Typed(`if(abs(${x}) = 1 AND NOT isfinite(${y}), CAST('NaN' AS DOUBLE), ${power})`, DOUBLE);
  });
}

/**
 * Raises a number to a power, as `pow` does.
 * @example
 * await spark.range(1).select({ x: power(9, 0.5) }).first(); // => { x: 3 }
 */
export function power<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  base: A,
  exponent: B,
): Computed<number | null, A | B> {
  return pow(base, exponent);
}

/**
 * Gives the square root. That of a negative number is NaN.
 * @example
 * await spark.range(1).select({ x: sqrt(lit(9)) }).first(); // => { x: 3 }
 */
export function sqrt<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('SQRT', [column], ofDoubles('sqrt'));
}

/**
 * Gives the cube root.
 * @example
 * await spark.range(1).select({ x: cbrt(lit(8)) }).first(); // => { x: 2 }
 */
export function cbrt<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('CBRT', [column], ofDoubles('cbrt'));
}

/**
 * Raises e to a power.
 * @example
 * await spark.range(1).select({ x: exp(lit(0)) }).first(); // => { x: 1 }
 */
export function exp<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('EXP', [column], ofDoubles('exp'));
}

/**
 * Gives the sine of an angle in radians.
 * @example
 * await spark.range(1).select({ x: sin(lit(0)) }).first(); // => { x: 0 }
 */
export function sin<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('SIN', [column], ofDoubles('sin'));
}

/**
 * Gives the cosine of an angle in radians.
 * @example
 * await spark.range(1).select({ x: cos(lit(0)) }).first(); // => { x: 1 }
 */
export function cos<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('COS', [column], ofDoubles('cos'));
}

/**
 * Gives the tangent of an angle in radians.
 * @example
 * await spark.range(1).select({ x: tan(lit(0)) }).first(); // => { x: 0 }
 */
export function tan<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('TAN', [column], ofDoubles('tan'));
}

/**
 * Gives the angle, in radians, that has this sine.
 * @example
 * await spark.range(1).select({ x: asin(lit(0)) }).first(); // => { x: 0 }
 */
export function asin<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('ASIN', [column], ofDoubles('asin'));
}

/**
 * Gives the angle, in radians, that has this cosine.
 * @example
 * await spark.range(1).select({ x: acos(lit(1)) }).first(); // => { x: 0 }
 */
export function acos<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('ACOS', [column], ofDoubles('acos'));
}

/**
 * Gives the angle, in radians, that has this tangent.
 * @example
 * await spark.range(1).select({ x: atan(lit(0)) }).first(); // => { x: 0 }
 */
export function atan<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('ATAN', [column], ofDoubles('atan'));
}

/**
 * Gives the hyperbolic sine.
 * @example
 * await spark.range(1).select({ x: sinh(lit(0)) }).first(); // => { x: 0 }
 */
export function sinh<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('SINH', [column], ofDoubles('sinh'));
}

/**
 * Gives the hyperbolic cosine.
 * @example
 * await spark.range(1).select({ x: cosh(lit(0)) }).first(); // => { x: 1 }
 */
export function cosh<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('COSH', [column], ofDoubles('cosh'));
}

/**
 * Gives the hyperbolic tangent.
 * @example
 * await spark.range(1).select({ x: tanh(lit(0)) }).first(); // => { x: 0 }
 */
export function tanh<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('TANH', [column], ofDoubles('tanh'));
}

/**
 * Converts radians to degrees.
 * @example
 * await spark.range(1).select({ x: degrees(lit(Math.PI)) }).first(); // => { x: 180 }
 */
export function degrees<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('DEGREES', [column], ofDoubles('degrees'));
}

/**
 * Converts degrees to radians.
 * @example
 * await spark.range(1).select({ x: radians(lit(180)) }).first(); // => { x: Math.PI }
 */
export function radians<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('RADIANS', [column], ofDoubles('radians'));
}

/**
 * Gives the angle, in radians, of the point (x, y).
 * @example
 * await spark.range(1).select({ x: atan2(0, 1) }).first(); // => { x: 0 }
 */
export function atan2<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  y: A,
  x: B,
): Computed<number | null, A | B> {
  return scalar('ATAN2', [y, x].map(columnOrConstant), ofDoubles('atan2'));
}

/**
 * Gives the length of the hypotenuse.
 * @example
 * await spark.range(1).select({ x: hypot(3, 4) }).first(); // => { x: 5 }
 */
export function hypot<A extends ColumnOrName | number, B extends ColumnOrName | number>(
  a: A,
  b: B,
): Computed<number | null, A | B> {
  return scalar('HYPOT', [a, b].map(columnOrConstant), (...given) => {
    const [x, y] = given.map(asDouble);
    // The squares of extreme numbers do not fit a double. Scaling by a power of two changes no digit.
    const longer = `greatest(abs(${x}), abs(${y}))`;
    const unit = `CASE WHEN ${longer} > 1e150 THEN pow(2, 600) WHEN ${longer} < 1e-150 THEN pow(2, -600) ELSE 1 END`;
    return withValues({ unit }, `sqrt(pow(${x} / unit, 2) + pow(${y} / unit, 2)) * unit`);
  });
}

/**
 * Raises e to a power and subtracts 1, with no loss of digits near zero.
 * @example
 * await spark.range(1).select({ x: expm1(lit(0)) }).first(); // => { x: 0 }
 */
export function expm1<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('EXPM1', [column], (given) => {
    const x = asDouble(given);
    return `if(abs(${x}) < 1, 2 * exp(${x} / 2) * sinh(${x} / 2), exp(${x}) - 1)`;
  });
}

function logarithm(name: string): Template {
  return (value) => `CASE WHEN ${asDouble(value)} > 0 THEN ${name}(${asDouble(value)}) END`;
}

/**
 * Gives the natural logarithm, or with two arguments the logarithm to the base that comes first. That of zero or a
 * negative number is null.
 * @example
 * await spark.range(1).select({ x: log(2, lit(8)) }).first(); // => { x: 3 }
 */
export function log<A extends ColumnOrName | number, B extends ColumnOrName = never>(
  columnOrBase: A,
  column?: B,
): Computed<number | null, A | B> {
  if (column === undefined) return scalar('ln', [columnOrConstant(columnOrBase)], logarithm('ln'));
  return scalar(
    'LOG',
    [columnOrConstant(columnOrBase), column],
    (base, value) => `(${logarithm('ln')(value)} / ${logarithm('ln')(base)})`,
  );
}

/**
 * Gives the natural logarithm. That of zero or a negative number is null.
 * @example
 * await spark.range(1).select({ x: ln(lit(1)) }).first(); // => { x: 0 }
 */
export function ln<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('ln', [column], logarithm('ln'));
}

/**
 * Gives the logarithm to the base 10.
 * @example
 * await spark.range(1).select({ x: log10(lit(1000)) }).first(); // => { x: 3 }
 */
export function log10<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('LOG10', [column], logarithm('log10'));
}

/**
 * Gives the logarithm to the base 2.
 * @example
 * await spark.range(1).select({ x: log2(lit(8)) }).first(); // => { x: 3 }
 */
export function log2<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('LOG2', [column], logarithm('log2'));
}

/**
 * Gives the natural logarithm of 1 plus the value, with no loss of digits near zero.
 * @example
 * await spark.range(1).select({ x: log1p(lit(0)) }).first(); // => { x: 0 }
 */
export function log1p<A extends ColumnOrName>(column: A): Computed<number | null, A> {
  return scalar('LOG1P', [column], (given) => {
    const x = asDouble(given);
    return `CASE WHEN ${x} <= -1 THEN NULL WHEN abs(${x}) < 5e-1 THEN 2 * atanh(${x} / (2 + ${x})) ELSE ln(1 + ${x}) END`;
  });
}

/**
 * Gives the factorial of an integer from 0 to 20, and null for any other.
 * @example
 * await spark.range(1).select({ x: factorial(lit(5)) }).first(); // => { x: 120n }
 */
export function factorial<A extends ColumnOrName>(column: A): Computed<bigint | null, A> {
  return scalar('factorial', [column], (n) =>
    typedAs(`CASE WHEN ${asInt(n)} BETWEEN 0 AND 20 THEN factorial(${asInt(n)}) END`, BIGINT),
  );
}

/**
 * Gives the number π.
 * @example
 * await spark.range(1).select({ x: pi() }).first(); // => { x: Math.PI }
 */
export function pi(): Computed<number, never> {
  return scalar('PI', [], () => 'pi()');
}

/**
 * Gives the number e.
 * @example
 * await spark.range(1).select({ x: e() }).first(); // => { x: Math.E }
 */
export function e(): Computed<number, never> {
  return scalar('E', [], () => literalOf(Math.E));
}

/**
 * Flips all bits of an integer.
 * @example
 * await spark.range(1).select({ x: bitwiseNot(lit(0)) }).first(); // => { x: -1 }
 */
export function bitwiseNot<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return scalar(
    (name) => `~${name}`,
    [column],
    (value) => `(~${value})`,
  );
}

/** Java takes the count modulo the integer's width. */
function shift(
  name: string,
  column: unknown,
  count: number,
  sqlOf: (value: Typed, bits: number, width: number) => string,
) {
  checkInteger('The number of bits', count);
  return scalar(
    (value) => `${name}(${value}, ${count})`,
    [column],
    (given) => {
      const [value, width] = isSame(given.type, BIGINT) ? [given, 64] : [asInt(given), 32];
      return typedAs(sqlOf(value, count & (width - 1), width), value.type);
    },
  );
}

/**
 * Shifts an integer's bits to the left. Those that pass its width are lost.
 * @example
 * await spark.range(1).select({ x: shiftLeft(lit(1), 4) }).first(); // => { x: 16 }
 */
export function shiftLeft<A extends ColumnOrName>(column: A, count: number): Computed<TypeOf<A> | null, A> {
  return shift('shiftleft', column, count, (value, bits, width) => {
    const half = 2n ** BigInt(width - 1);
    return `((CAST(${value} AS HUGEINT) * ${2n ** BigInt(bits)} + ${half}) & ${half * 2n - 1n}) - ${half}`;
  });
}

/**
 * Shifts an integer's bits to the right, and keeps its sign.
 * @example
 * await spark.range(1).select({ x: shiftRight(lit(-16), 2) }).first(); // => { x: -4 }
 */
export function shiftRight<A extends ColumnOrName>(column: A, count: number): Computed<TypeOf<A> | null, A> {
  return shift('shiftright', column, count, (value, bits) => `${value} >> ${bits}`);
}

/**
 * Writes an integer in binary.
 * @example
 * await spark.range(1).select({ x: bin(lit(5)) }).first(); // => { x: '101' }
 */
export function bin<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('bin', [column], (value) => `bin(${asBigint(value)})`);
}
