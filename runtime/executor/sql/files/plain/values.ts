// These patterns match the spellings that DuckDB's readers and Brazier's own read as the same value. DuckDB also
// takes `1.5` for the integer 2 and `0x10` for 16, so a block with any other spelling must not reach it.
import { integerRangeOf } from '../../../../shared/sql/files/common-type.js';
import { sqlOfType, TIMESTAMP, type DataType } from '../../../../shared/sql/values/data-type.js';

/** A double holds every number of this many digits. */
export const DOUBLE_DIGITS = 15;

const DAY_OF_ANY_YEAR = [
  '(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])',
  '(?:0[13-9]|1[0-2])-(?:29|30)',
  '(?:0[13578]|1[02])-31',
].join('|');
const LEAP_YEAR = '\\d\\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00';
const DATE = `(?:\\d{4}-(?:${DAY_OF_ANY_YEAR})|(?:${LEAP_YEAR})-02-29)`;
const TIME = '[T ](?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?';
const ZONE = '(?:Z|[+-](?:0\\d|1[0-4])(?::?[0-5]\\d)?)';

/** Gives the pattern that matches exactly this text, as UTF-8. */
export function literalPattern(text: string): string {
  return Buffer.from(text).toString('hex').replace(/../g, '\\x$&');
}

export function timePattern(type: DataType): string | undefined {
  switch (sqlOfType(type)) {
    case 'DATE':
      return DATE;
    case 'TIMESTAMP':
      return `${DATE}(?:${TIME}Z?)?`;
    case TIMESTAMP:
      return `${DATE}(?:${TIME}${ZONE}?)?`;
    default:
      return undefined;
  }
}

/** `fraction` gives the pattern of a decimal mark with up to so many digits after it. */
export function numberPattern(type: DataType, fraction: (maxDigits: number) => string): string | undefined {
  const range = integerRangeOf(type);
  if (range) return `(?:0|${range.lowest < 0n ? '-?' : ''}${positiveUpTo(range.highest)})`;
  if (type.kind === 'decimal') {
    const afterPoint = type.scale > 0 ? `(?:${fraction(type.scale)})?` : '';
    return `-?${wholePart(type.precision - type.scale)}${afterPoint}`;
  }
  const sql = sqlOfType(type);
  if (sql !== 'DOUBLE' && sql !== 'FLOAT') return undefined;
  const exponent = sql === 'DOUBLE' ? '(?:[eE][+-]?\\d\\d?)?' : '';
  // DuckDB's JSON parser takes `-0` for an integer, which has no sign.
  const whole = `(?:0|-?[1-9]\\d{0,${DOUBLE_DIGITS - 1}})`;
  return `(?:${whole}|-?${wholePart(DOUBLE_DIGITS)}${fraction(Infinity)})${exponent}`;
}

/** Gives the pattern of one digit or more. */
export function digitsUpTo(count: number): string {
  return count === Infinity ? '\\d+' : `\\d{1,${count}}`;
}

function wholePart(maxDigits: number): string {
  return maxDigits === 0 ? '0' : `(?:0|[1-9]\\d{0,${maxDigits - 1}})`;
}

/** A number is below the limit if it is shorter, or if its first digit that differs is smaller. */
function positiveUpTo(highest: bigint): string {
  const limit = String(highest);
  const choices = [limit, `[1-9]\\d{0,${limit.length - 2}}`];
  for (const [place, digit] of [...limit].entries()) {
    const [lowest, below] = [place === 0 ? 1 : 0, Number(digit) - 1];
    if (below >= lowest) choices.push(`${limit.slice(0, place)}[${lowest}-${below}]\\d{${limit.length - place - 1}}`);
  }
  return `(?:${choices.join('|')})`;
}
