// Turns JSON values, whose spelling has been checked, into Parquet's plain encoding. This code runs for each value.
import { integerRangeOf } from '../../../../shared/sql/files/common-type.js';
import { sqlOfType, type DataType } from '../../../../shared/sql/values/data-type.js';

/** An `integer` is a number times 10 to the power of `scale`, in 64 bits. DuckDB casts `text` to the column's type. */
export interface Encoding {
  kind: 'integer' | 'date' | 'text';
  scale?: number;
}

/** It encodes the input from `start` to `end` at the offset `to` of the output, and gives the offset after it. */
type Encoder = (start: number, end: number, to: number, scale: number) => number;

export const MAX_DECIMAL_DIGITS = 18;
const [QUOTE, MINUS, POINT, ZERO] = Buffer.from('"-.0');
const LENGTH_BYTES = 4;
const DAYS_IN_400_YEARS = 146_097;
/** This is the number of 1970-01-01, where the first of March in the year 0 is day 0. */
const EPOCH_DAY = 719_468;

export function encodingOf(type: DataType): Encoding {
  const range = integerRangeOf(type);
  if (range && range.highest < 2n ** 63n) return { kind: 'integer' };
  if (type.kind === 'decimal' && type.precision <= MAX_DECIMAL_DIGITS) return { kind: 'integer', scale: type.scale };
  return { kind: sqlOfType(type) === 'DATE' ? 'date' : 'text' };
}

/** V8 is fastest with arrays that are constants, so each template has encoders of its own. */
export function encodersOf(input: Uint8Array, output: Uint8Array): Record<Encoding['kind'], Encoder> {
  const words = new DataView(output.buffer);
  const twoDigitsAt = (at: number) => (input[at] - ZERO) * 10 + input[at + 1] - ZERO;

  /** The low 32 bits are kept exactly, and a double is close enough to tell the others. */
  function integer(start: number, end: number, to: number, scale: number): number {
    let low = 0;
    let approximate = 0;
    let sign = 1;
    let missingPlaces = scale;
    let placesPerDigit = 0;
    for (let at = start; at < end; at++) {
      const byte = input[at];
      if (byte >= ZERO) {
        low = (Math.imul(low, 10) + byte - ZERO) | 0;
        approximate = approximate * 10 + (byte - ZERO);
        missingPlaces -= placesPerDigit;
      } else if (byte === POINT) {
        placesPerDigit = 1;
      } else if (byte === MINUS) {
        sign = -1;
      }
    }
    for (; missingPlaces > 0; missingPlaces--) {
      low = Math.imul(low, 10);
      approximate *= 10;
    }
    low = Math.imul(low, sign);
    words.setInt32(to, low, true);
    words.setInt32(to + 4, Math.floor((sign * approximate - (low >>> 0)) / 2 ** 32 + 0.5), true);
    return to + 8;
  }

  /** Years are counted from March, so that a leap day comes last, and from the year -400, so that none is negative. */
  function date(start: number, _end: number, to: number): number {
    const month = twoDigitsAt(start + '"yyyy-'.length);
    const day = twoDigitsAt(start + '"yyyy-mm-'.length);
    const year = 400 + twoDigitsAt(start + 1) * 100 + twoDigitsAt(start + 3) - Number(month < 3);
    const leapDays = (year >> 2) - ((year / 100) | 0) + ((year / 400) | 0);
    const daysBeforeMonth = ((153 * ((month + 9) % 12) + 2) / 5) | 0;
    words.setInt32(to, year * 365 + leapDays + daysBeforeMonth + day - 1 - DAYS_IN_400_YEARS - EPOCH_DAY, true);
    return to + 4;
  }

  function text(start: number, end: number, to: number): number {
    const quotes = input[start] === QUOTE ? 1 : 0;
    const length = end - start - 2 * quotes;
    words.setInt32(to, length, true);
    for (let i = 0; i < length; i++) output[to + LENGTH_BYTES + i] = input[start + quotes + i];
    return to + LENGTH_BYTES + length;
  }

  return { integer, date, text };
}
