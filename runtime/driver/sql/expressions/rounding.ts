// This file implements Spark's rounding, which goes by a number's decimal digits.
import { MAX_PRECISION } from '../../../shared/sql/values/data-type.js';
import { literalOf } from '../../../shared/sql/values/literal.js';
import { unscaled } from './arithmetic.js';
import { asNumber, cast } from './cast.js';
import { Typed } from './expression.js';
import { typedAs, type Sql } from './snippets.js';
import { BIGINT, decimalTypeOf, DOUBLE, isFloating, isInteger, isSame, typeMismatch } from './types.js';

export type Ties = 'awayFromZero' | 'toEven';

/** Powers of ten are exact doubles up to this one. */
const MAX_EXACT_EXPONENT = 22;
/** From here on, doubles have no fraction. */
const LEAST_WHOLE_DOUBLE = 2 ** 52;

/**
 * Spark rounds the digits that a double prints as, so 1.005 becomes 1.01 though the double is a little less. Comparing
 * with the double that is nearest to the halfway point gives the same result, with no text made.
 */
function roundDouble(value: Sql, digits: number, ties: Ties): string {
  if (Math.abs(digits) > MAX_EXACT_EXPONENT) {
    throw typeMismatch(`A number is rounded to at most ${MAX_EXACT_EXPONENT} digits.`);
  }
  const [up, down] = digits >= 0 ? ['*', '/'] : ['/', '*'];
  const unit = `1e${Math.abs(digits)}`;
  const whole = `floor(abs(${value}) ${up} ${unit})`;
  const halfway = `(${whole} + 5e-1) ${down} ${unit}`;
  const tieGoesUp = ties === 'toEven' ? `${whole} % 2 = 1` : 'TRUE';
  const goesUp = `abs(${value}) > ${halfway} OR (abs(${value}) = ${halfway} AND ${tieGoesUp})`;
  // Adding zero turns -0 into 0.
  const rounded = `sign(${value}) * (${whole} + if(${goesUp}, 1, 0)) ${down} ${unit} + 0e0`;
  return `CASE WHEN ${whole} < ${LEAST_WHOLE_DOUBLE} THEN ${rounded} ELSE ${value} END`;
}

function roundExact(value: Typed, digits: number, ties: Ties): string {
  const { scale } = decimalTypeOf(value.type);
  if (digits >= scale) return value.sql;
  const wide = `CAST(${value} AS DECIMAL(38,${scale}))`;
  if (ties === 'awayFromZero') return `round(${isInteger(value.type) ? wide : value}, ${digits})`;
  const unit = 10n ** BigInt(scale - digits);
  const isTieAboveEven = `abs(${unscaled(value)}) % ${unit * 2n} = ${unit / 2n}`;
  return `if(${isTieAboveEven}, trunc(${wide}, ${digits}), round(${wide}, ${digits}))`;
}

export function roundSql(given: Typed, digits: number, ties: Ties): Typed {
  const value = asNumber(given);
  const { type } = value;

  if (isSame(type, DOUBLE)) return new Typed(roundDouble(value, digits, ties), type);
  if (isFloating(type)) return typedAs(roundDouble(`CAST(${value} AS DOUBLE)`, digits, ties), type);
  if (type.kind !== 'decimal') return typedAs(roundExact(value, digits, ties), type);
  const scale = Math.max(0, Math.min(type.scale, digits));
  const precision = Math.min(Math.max(type.precision - type.scale + 1 + scale, 1 - digits), MAX_PRECISION);
  return typedAs(roundExact(value, digits, ties), { kind: 'decimal', precision, scale });
}

/** As in Java, a double past the range of a `bigint` becomes the nearest one, and NaN becomes 0. */
export function wholeSql(name: 'floor' | 'ceil', given: Typed): Typed {
  const value = asNumber(given);
  if (value.type.kind === 'decimal') {
    const { precision, scale } = value.type;
    const type = { kind: 'decimal', precision: scale === 0 ? precision : precision - scale + 1, scale: 0 } as const;
    return typedAs(`${name}(${value})`, type);
  }
  if (isInteger(value.type)) return cast(value, BIGINT);
  const greatest = literalOf(2n ** 63n - 1n);
  const least = literalOf(-(2n ** 63n));
  const outside = `CASE WHEN isnan(${value}) THEN 0 WHEN ${value} > 0 THEN ${greatest} WHEN ${value} < 0 THEN ${least} END`;
  return new Typed(`coalesce(TRY_CAST(${name}(${value}) AS BIGINT), ${outside})`, BIGINT);
}
