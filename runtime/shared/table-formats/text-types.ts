// Tells which type a piece of text certainly has. What could be a code, or could be read in two ways, stays text.
import { TIMESTAMP } from '../sql/values/data-type.js';

const INTEGER = /^(?:0|-?[1-9]\d*)$/;
const FRACTION = /^-?(?:0|[1-9]\d*)(?:\.\d+(?:[eE][+-]?\d+)?|[eE][+-]\d+)$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
const DATE_AND_TIME =
  /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d(?::?\d\d)?)?$/;
export const NOT_FINITE = /^(?:NaN|-?Infinity)$/;
const MAX_DOUBLE_DIGITS = 17;

/** This is a BIGINT that a double would round. A column that also has fractions must therefore not become DOUBLE. */
const LONG_INTEGER = 'LONG_INTEGER';

/** This is a JSON string that spells NaN or an infinity. It is a DOUBLE beside numbers, and text otherwise. */
export const QUOTED_NOT_FINITE = 'QUOTED_NOT_FINITE';

/** In each list, a type holds every value of those before it. */
const WIDENINGS = [
  ['INTEGER', 'BIGINT', LONG_INTEGER],
  ['INTEGER', 'BIGINT', 'DOUBLE'],
  ['DATE', TIMESTAMP],
];

/** Gives a type to be joined with `widenTextType`, and ended with `settleTextType`. */
export function typeOfText(text: string): string {
  if (INTEGER.test(text)) return typeOfInteger(BigInt(text));
  if (FRACTION.test(text)) return fitsDouble(text) ? 'DOUBLE' : 'VARCHAR';
  if (/^(?:true|false)$/i.test(text)) return 'BOOLEAN';
  if (DATE.test(text) && isInCalendar(text)) return 'DATE';
  if (DATE_AND_TIME.test(text) && isInCalendar(text.slice(0, 10))) return TIMESTAMP;
  return 'VARCHAR';
}

/** An undefined type is that of a column in which only nulls were seen. */
export function widenTextType(a: string | undefined, b: string | undefined): string | undefined {
  if (a === undefined || b === undefined || a === b) return a ?? b;
  if (a === QUOTED_NOT_FINITE) return widenTextType('DOUBLE', b);
  if (b === QUOTED_NOT_FINITE) return widenTextType(a, 'DOUBLE');
  const widening = WIDENINGS.find((types) => types.includes(a) && types.includes(b));
  return widening ? widening[Math.max(widening.indexOf(a), widening.indexOf(b))] : 'VARCHAR';
}

/** Gives the type as DuckDB's SQL. */
export function settleTextType(type: string | undefined): string {
  if (type === QUOTED_NOT_FINITE) return 'VARCHAR';
  return type === LONG_INTEGER ? 'BIGINT' : (type ?? 'VARCHAR');
}

function typeOfInteger(value: bigint): string {
  if (BigInt.asIntN(32, value) === value) return 'INTEGER';
  if (Number.isSafeInteger(Number(value))) return 'BIGINT';
  return BigInt.asIntN(64, value) === value ? LONG_INTEGER : 'VARCHAR';
}

function fitsDouble(text: string): boolean {
  const [mantissa, exponent] = text.split(/e/i);
  const digits = mantissa.replace(/\D/g, '').replace(/^0+|0+$/g, '');
  const limit = exponent === undefined ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE;
  return digits.length <= MAX_DOUBLE_DIGITS && Math.abs(Number(text)) <= limit;
}

function isInCalendar(day: string): boolean {
  return new Date(day).toJSON()?.startsWith(day) ?? false;
}
