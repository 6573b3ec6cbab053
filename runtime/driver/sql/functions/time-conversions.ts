// These functions convert between times, text, numbers and time zones.
import type { AnyColumn, ColumnIn, ColumnOrName, Int } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import { asBigint, asDate, asInt, asNumber, asText, asTimestamp, cast } from '../expressions/cast.js';
import { Typed } from '../expressions/expression.js';
import { formatTime } from '../expressions/format-time.js';
import { parseTime } from '../expressions/parse-time.js';
import { fieldSql, typedAs, withValues } from '../expressions/snippets.js';
import { BIGINT, DATE, INT, TIMESTAMP } from '../expressions/types.js';
import { constant, constantText, scalar } from './define.js';

const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';

function withPattern(column: unknown, pattern: string | undefined): unknown[] {
  return pattern === undefined ? [column] : [column, constant(pattern)];
}

/**
 * Writes a date or a timestamp with a pattern of Spark's letters, such as `yyyy-MM-dd HH:mm:ss`.
 * @example
 * await spark.range(1).select({ x: dateFormat(lit('2031-02-03'), 'EEE d MMM yyyy') }).first();
 * // => { x: 'Mon 3 Feb 2031' }
 */
export function dateFormat<A extends ColumnOrName>(column: A, pattern: string): Computed<string | null, A> {
  return scalar('date_format', [column, constant(pattern)], (time, format) =>
    formatTime(time, constantText(format, 'The pattern')),
  );
}

/**
 * Reads a date, as ISO 8601 or with a pattern. Text that does not fit fails the query.
 * @example
 * await spark.range(1).select({ x: toDate(lit('03/04/2031'), 'dd/MM/yyyy') }).first();
 * // => { x: new Date('2031-04-03') }
 */
export function toDate<A extends ColumnOrName>(column: A, pattern?: string): Computed<Date | null, A> {
  return scalar('to_date', withPattern(column, pattern), (value) =>
    asDate(pattern === undefined ? value : parseTime(value, pattern, 'error')),
  );
}

/**
 * Reads a timestamp, as ISO 8601 or with a pattern. Text that does not fit fails the query.
 * @example
 * await spark.range(1).select({ x: toTimestamp(lit('2031-02-03 04:05+01:00'), 'yyyy-MM-dd HH:mmXXX') }).first();
 * // => { x: new Date('2031-02-03T03:05Z') }
 */
export function toTimestamp<A extends ColumnOrName>(column: A, pattern?: string): Computed<Date | null, A> {
  return scalar('to_timestamp', withPattern(column, pattern), (value) =>
    pattern === undefined ? cast(value, TIMESTAMP) : parseTime(value, pattern, 'error'),
  );
}

/**
 * Works like `toTimestamp`, but text that does not fit becomes null. The pattern is a string, or `lit` of one.
 * @example
 * await spark.range(1).select({ x: tryToTimestamp(lit('soon')) }).first(); // => { x: null }
 */
export function tryToTimestamp<A extends ColumnOrName, B extends AnyColumn | string = never>(
  column: A,
  pattern?: B,
): Computed<Date | null, A | ColumnIn<B>> {
  if (pattern === undefined) return scalar('try_to_timestamp', [column], (value) => cast(value, TIMESTAMP, 'TRY_CAST'));
  return scalar('try_to_timestamp', [column, constant(pattern)], (value, format) =>
    parseTime(value, constantText(format, 'The pattern'), 'null'),
  );
}

/**
 * Works like `toDate`, but text that does not fit becomes null.
 * @example
 * await spark.range(1).select({ x: tryToDate(lit('2031-02-30')) }).first(); // => { x: null }
 */
export function tryToDate<A extends ColumnOrName>(column: A, pattern?: string): Computed<Date | null, A> {
  return scalar('try_to_date', withPattern(column, pattern), (value) =>
    cast(pattern === undefined ? value : parseTime(value, pattern, 'null'), DATE, 'TRY_CAST'),
  );
}

/**
 * Counts the seconds since 1970. Text is read with the pattern. With no column it gives the time of the query.
 * @example
 * await spark.range(1).select({ x: unixTimestamp(lit('1970-01-01 00:01:00')) }).first(); // => { x: 60n }
 */
export function unixTimestamp<A extends ColumnOrName = never>(
  column?: A,
  pattern = DEFAULT_PATTERN,
): Computed<bigint | null, A> {
  const time = column ?? scalar('current_timestamp', [], () => 'now()');
  return scalar(
    'unix_timestamp',
    [time, constant(pattern)],
    (value) => `(epoch_us(${parseTime(value, pattern, 'error')}) // 1000000)`,
  );
}

/**
 * Writes a number of seconds since 1970 as text.
 * @example
 * await spark.range(1).select({ x: fromUnixTime(lit(60)) }).first(); // => { x: '1970-01-01 00:01:00' }
 */
export function fromUnixTime<A extends ColumnOrName>(column: A, pattern = DEFAULT_PATTERN): Computed<string | null, A> {
  return scalar('from_unixtime', [column, constant(pattern)], (seconds) =>
    formatTime(new Typed(`make_timestamptz(${asBigint(seconds)} * 1000000)`, TIMESTAMP), pattern),
  );
}

/**
 * Makes a timestamp of a number of seconds since 1970.
 * @example
 * await spark.range(1).select({ x: timestampSeconds(lit(1.5)) }).first(); // => { x: new Date(1500) }
 */
export function timestampSeconds<A extends ColumnOrName>(column: A): Computed<Date | null, A> {
  return scalar('timestamp_seconds', [column], (seconds) => cast(asNumber(seconds), TIMESTAMP));
}

/**
 * Makes a timestamp of a number of milliseconds since 1970.
 * @example
 * await spark.range(1).select({ x: timestampMillis(lit(1500)) }).first(); // => { x: new Date(1500) }
 */
export function timestampMillis<A extends ColumnOrName>(column: A): Computed<Date | null, A> {
  return scalar('timestamp_millis', [column], (count) => `make_timestamptz(${asBigint(count)} * 1000)`);
}

/**
 * Makes a timestamp of a number of microseconds since 1970.
 * @example
 * await spark.range(1).select({ x: timestampMicros(lit(2000)) }).first(); // => { x: new Date(2) }
 */
export function timestampMicros<A extends ColumnOrName>(column: A): Computed<Date | null, A> {
  return scalar('timestamp_micros', [column], (count) => `make_timestamptz(${asBigint(count)})`);
}

/**
 * Counts the whole seconds since 1970.
 * @example
 * await spark.range(1).select({ x: unixSeconds(lit(new Date(1500))) }).first(); // => { x: 1n }
 */
export function unixSeconds<A extends ColumnOrName>(column: A): Computed<bigint | null, A> {
  return scalar('unix_seconds', [column], (time) => cast(asTimestamp(time), BIGINT));
}

/**
 * Counts the whole milliseconds since 1970.
 * @example
 * await spark.range(1).select({ x: unixMillis(lit(new Date(1500))) }).first(); // => { x: 1500n }
 */
export function unixMillis<A extends ColumnOrName>(column: A): Computed<bigint | null, A> {
  return scalar('unix_millis', [column], (time) => typedAs(`floor(epoch_us(${asTimestamp(time)}) * 0.001)`, BIGINT));
}

/**
 * Counts the microseconds since 1970. It keeps the digits that a `Date` cannot hold.
 * @example
 * await spark.range(1).select({ x: unixMicros(lit('1970-01-01 00:00:00.000007')) }).first(); // => { x: 7n }
 */
export function unixMicros<A extends ColumnOrName>(column: A): Computed<bigint | null, A> {
  return scalar('unix_micros', [column], (time) => `epoch_us(${asTimestamp(time)})`);
}

/**
 * Counts the days since 1970.
 * @example
 * await spark.range(1).select({ x: unixDate(lit('1970-01-03')) }).first(); // => { x: 2 }
 */
export function unixDate<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('unix_date', [column], (date) => typedAs(`${asDate(date)} - DATE '1970-01-01'`, INT));
}

/**
 * Makes a date of a number of days since 1970.
 * @example
 * await spark.range(1).select({ x: dateFromUnixDate(lit(2)) }).first(); // => { x: new Date('1970-01-03') }
 */
export function dateFromUnixDate<A extends ColumnOrName>(column: A): Computed<Date | null, A> {
  return scalar('date_from_unix_date', [column], (days) => `(DATE '1970-01-01' + ${asInt(days)})`);
}

/** Java and DuckDB read a zone such as `GMT+1` with opposite signs, so a fixed offset is applied here. */
function shiftedByZone(name: string, column: unknown, zone: unknown, direction: '+' | '-') {
  return scalar(name, [column, constant(zone)], (given, givenZone) => {
    const [time, zoneName] = [cast(asTimestamp(given), TIMESTAMP), asText(givenZone)];
    const offset = String.raw`regexp_extract(${zoneName}, '^(?:GMT|UTC|UT)?([+-])(\d\d?):?(\d\d)?$', ['sign', 'hours', 'minutes'])`;
    const [sign, hours, minutes] = ['sign', 'hours', 'minutes'].map((part) => fieldSql('fixed', part));
    const shift = `to_minutes(CAST(${sign} || '1' AS INTEGER) * (CAST(${hours} AS INTEGER) * 60 + CAST('0' || ${minutes} AS INTEGER)))`;
    const [from, to] = direction === '+' ? [zoneName, "'UTC'"] : ["'UTC'", zoneName];
    return withValues(
      { fixed: offset },
      `if(${sign} = '', timezone(${to}, timezone(${from}, ${time})), ${time} ${direction} ${shift})`,
    );
  });
}

/**
 * Shifts a timestamp so that it reads, in UTC, as the clocks of a zone showed it.
 * @example
 * await spark.range(1).select({ x: hour(fromUtcTimestamp(lit('2031-02-03 12:00:00'), 'Asia/Tokyo')) }).first();
 * // => { x: 21 }
 */
export function fromUtcTimestamp<A extends ColumnOrName, B extends AnyColumn | string>(
  column: A,
  zone: B,
): Computed<Date | null, A | ColumnIn<B>> {
  return shiftedByZone('from_utc_timestamp', column, zone, '+');
}

/**
 * Takes a timestamp's reading in UTC for that of a zone's clocks, and gives the instant at which they showed it.
 * @example
 * await spark.range(1).select({ x: hour(toUtcTimestamp(lit('2031-02-03 12:00:00'), 'Asia/Tokyo')) }).first();
 * // => { x: 3 }
 */
export function toUtcTimestamp<A extends ColumnOrName, B extends AnyColumn | string>(
  column: A,
  zone: B,
): Computed<Date | null, A | ColumnIn<B>> {
  return shiftedByZone('to_utc_timestamp', column, zone, '-');
}
