// Reads the text of a CSV cell, a JSON string or a folder's name as a column's type. The RDD readers' converters do
// the reading, so both give the same values. The result is text that DuckDB casts to exactly that value.
import { BrazierError } from '../errors.js';
import type { CsvDialect } from '../file-options/table-options.js';
import { converterOf } from '../formats/cells/convert.js';
import { RecordProblem } from '../formats/input/bad-records.js';
import { parseDecimal, rescale } from '../values/decimals.js';
import { sqlOfType, TIMESTAMP, type DataType, type DecimalType } from '../sql/values/data-type.js';
import { nameOfType } from '../sql/values/type-names.js';
import { integerRangeOf } from '../sql/files/common-type.js';

/** It gives null for an empty cell, and throws a RecordProblem for one that the type cannot hold. */
export type CellReader = (cell: string) => string | null;

const DAY_MS = 86_400_000;
const FRACTION = /\d:\d\d[.,](\d+)/;
const ZONE_AFTER_TIME = /\d:\d\d(?:[.,]\d+)?\s?(?:[ap]m)? ?(?:Z|UTC|GMT|[+-]\d\d)/i;
const BASE64 = /^[a-z\d+/]*={0,2}$/i;

/** `onCutDigits` is called for a time that is finer than a microsecond. */
export function cellReader(type: DataType, dialect: CsvDialect = {}, onCutDigits = () => {}): CellReader {
  const range = integerRangeOf(type);
  if (range) return via('bigint', dialect, (value: bigint) => integerText(value, range, type));
  if (type.kind === 'decimal') return via('decimal', dialect, (value: string) => decimalText(value, type));
  switch (sqlOfType(type)) {
    case 'VARCHAR':
      return via('string', dialect, String);
    case 'BOOLEAN':
      return via('boolean', dialect, String);
    case 'DOUBLE':
      return via('number', dialect, numberText);
    case 'FLOAT':
      return via('number', dialect, floatText);
    case 'DATE':
      return via('date', dialect, dayText);
    case 'BLOB':
      return via('string', dialect, bytesText);
    case 'TIMESTAMP':
    case TIMESTAMP:
      return timestampReader(dialect, onCutDigits);
    default: {
      const advice = "Read the column as a 'string', and then use cast or fromJson.";
      throw new BrazierError('INVALID_TYPE', `Text cannot be read as ${nameOfType(type)}. ${advice}`);
    }
  }
}

function via<Value>(
  type: Parameters<typeof converterOf>[0],
  dialect: CsvDialect,
  textOf: (value: Value) => string,
): CellReader {
  const convert = converterOf(type, dialect, () => {});
  return (cell) => {
    const value = convert(cell) as Value | null;
    return value === null ? null : textOf(value);
  };
}

function integerText(value: bigint, { lowest, highest }: { lowest: bigint; highest: bigint }, type: DataType): string {
  if (value >= lowest && value <= highest) return String(value);
  throw new RecordProblem(
    `is out of the range of ${nameOfType(type)}. Read it as a 'bigint', a 'decimal(38,0)' or a 'string'.`,
  );
}

function decimalText(value: string, type: DecimalType): string {
  const unscaled = rescale(parseDecimal(value)!, type.scale);
  const limit = 10n ** BigInt(type.precision);
  if (unscaled !== undefined && -limit < unscaled && unscaled < limit) return value;
  throw new RecordProblem(
    `has more digits than ${nameOfType(type)} holds. Read it as a wider decimal, or as a 'string'.`,
  );
}

function numberText(value: number): string {
  return Object.is(value, -0) ? '-0' : String(value);
}

function floatText(value: number): string {
  if (Number.isFinite(Math.fround(value)) === Number.isFinite(value)) return numberText(value);
  throw new RecordProblem("is too large for a float. Read it as a 'number'.");
}

function dayText(date: Date): string {
  if (date.getTime() % DAY_MS === 0) return date.toISOString().slice(0, 10);
  throw new RecordProblem("has a time of day, which a date cannot hold. Read it as a 'timestamp'.");
}

/** Brazier and Spark write bytes as Base64, and DuckDB reads them as escapes. */
function bytesText(base64: string): string {
  if (!BASE64.test(base64)) throw new RecordProblem("is not Base64. Read it as a 'string'.");
  return Buffer.from(base64, 'base64').toString('hex').replace(/../g, '\\x$&');
}

/** A time with no zone keeps none in the result, so that DuckDB takes it for one of the session's zone. */
function timestampReader(dialect: CsvDialect, onCutDigits: () => void): CellReader {
  let isFinerThanDate = false;
  const convert = converterOf('date', dialect, () => {
    isFinerThanDate = true;
  });
  const formatHasZone = /[XZ]/.test(dialect.dateFormat?.replace(/'[^']*'/g, '') ?? '');
  return (cell) => {
    isFinerThanDate = false;
    const date = convert(cell) as Date | null;
    if (date === null) return null;
    // A Date ends at milliseconds, so the next three digits are taken from the text.
    const fraction = isFinerThanDate ? (FRACTION.exec(cell)?.[1] ?? '') : '';
    if (isFinerThanDate && !/^\d{4,6}0*$/.test(fraction)) onCutDigits();
    const zone = formatHasZone || ZONE_AFTER_TIME.test(cell) ? 'Z' : '';
    return date.toISOString().slice(0, -1) + fraction.slice(3, 6) + zone;
  };
}
