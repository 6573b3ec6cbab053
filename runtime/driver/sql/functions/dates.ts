// These functions give parts of dates and times, and do arithmetic on them.
// Text is read as ISO 8601, and times are in the session's zone.
import { check } from '../../arguments.js';
import type { ColumnOrName, Int } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import { asBigint, asDate, asDouble, asInt, asTimestamp, cast, wallClock } from '../expressions/cast.js';
import { datesBesideEachOther } from '../expressions/constants.js';
import type { Typed } from '../expressions/expression.js';
import { typedAs, withValues } from '../expressions/snippets.js';
import { DATE, INT, TIMESTAMP } from '../expressions/types.js';
import { columnOrConstant, constant, scalar } from './define.js';

/**
 * Gives today's date. It is the same throughout a query.
 * @example
 * await spark.range(1).select({ x: currentDate().gt('2020-01-01') }).first(); // => { x: true }
 */
export function currentDate(): Computed<Date, never> {
  return scalar('current_date', [], () => typedAs('now()', DATE));
}

/**
 * Gives the time at which the query started.
 * @example
 * await spark.range(1).select({ x: currentTimestamp().gt('2020-01-01') }).first(); // => { x: true }
 */
export function currentTimestamp(): Computed<Date, never> {
  return scalar('current_timestamp', [], () => 'now()');
}

/**
 * Gives the year.
 * @example
 * await spark.range(1).select({ x: year(lit('2031-02-03')) }).first(); // => { x: 2031 }
 */
export function year<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('year', [column], (date) => typedAs(`year(${asDate(date)})`, INT));
}

/**
 * Gives the quarter, from 1 to 4.
 * @example
 * await spark.range(1).select({ x: quarter(lit('2031-02-03')) }).first(); // => { x: 1 }
 */
export function quarter<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('quarter', [column], (date) => typedAs(`quarter(${asDate(date)})`, INT));
}

/**
 * Gives the month, from 1 to 12.
 * @example
 * await spark.range(1).select({ x: month(lit('2031-02-03')) }).first(); // => { x: 2 }
 */
export function month<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('month', [column], (date) => typedAs(`month(${asDate(date)})`, INT));
}

/**
 * Gives the day of the month.
 * @example
 * await spark.range(1).select({ x: dayOfMonth(lit('2031-02-03')) }).first(); // => { x: 3 }
 */
export function dayOfMonth<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('dayofmonth', [column], (date) => typedAs(`day(${asDate(date)})`, INT));
}

/**
 * Gives the day of the month, as `dayOfMonth` does.
 * @example
 * await spark.range(1).select({ x: day(lit('2031-02-03')) }).first(); // => { x: 3 }
 */
export function day<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('day', [column], (date) => typedAs(`day(${asDate(date)})`, INT));
}

/**
 * Gives the day of the week, from 1 for Sunday to 7 for Saturday.
 * @example
 * await spark.range(1).select({ x: dayOfWeek(lit('2031-02-03')) }).first(); // => { x: 2 }
 */
export function dayOfWeek<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('dayofweek', [column], (date) => typedAs(`dayofweek(${asDate(date)}) + 1`, INT));
}

/**
 * Gives the day of the week, from 0 for Monday to 6 for Sunday.
 * @example
 * await spark.range(1).select({ x: weekday(lit('2031-02-03')) }).first(); // => { x: 0 }
 */
export function weekday<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('weekday', [column], (date) => typedAs(`isodow(${asDate(date)}) - 1`, INT));
}

/**
 * Gives the day of the year, from 1.
 * @example
 * await spark.range(1).select({ x: dayOfYear(lit('2031-02-03')) }).first(); // => { x: 34 }
 */
export function dayOfYear<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('dayofyear', [column], (date) => typedAs(`dayofyear(${asDate(date)})`, INT));
}

/**
 * Gives the week of the year, as ISO 8601 counts them.
 * @example
 * await spark.range(1).select({ x: weekOfYear(lit('2031-02-03')) }).first(); // => { x: 6 }
 */
export function weekOfYear<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('weekofyear', [column], (date) => typedAs(`weekofyear(${asDate(date)})`, INT));
}

/**
 * Gives the hour, from 0 to 23.
 * @example
 * await spark.range(1).select({ x: hour(lit('2031-02-03 04:05:06')) }).first(); // => { x: 4 }
 */
export function hour<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('hour', [column], (time) => typedAs(`hour(${asTimestamp(time)})`, INT));
}

/**
 * Gives the minute, from 0 to 59.
 * @example
 * await spark.range(1).select({ x: minute(lit('2031-02-03 04:05:06')) }).first(); // => { x: 5 }
 */
export function minute<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('minute', [column], (time) => typedAs(`minute(${asTimestamp(time)})`, INT));
}

/**
 * Gives the second, from 0 to 59.
 * @example
 * await spark.range(1).select({ x: second(lit('2031-02-03 04:05:06')) }).first(); // => { x: 6 }
 */
export function second<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('second', [column], (time) => typedAs(`second(${asTimestamp(time)})`, INT));
}

/**
 * Gives the first three letters of the day's English name.
 * @example
 * await spark.range(1).select({ x: dayName(lit('2031-02-03')) }).first(); // => { x: 'Mon' }
 */
export function dayName<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('dayname', [column], (date) => `strftime(${asDate(date)}, '%a')`);
}

/**
 * Gives the first three letters of the month's English name.
 * @example
 * await spark.range(1).select({ x: monthName(lit('2031-02-03')) }).first(); // => { x: 'Feb' }
 */
export function monthName<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('monthname', [column], (date) => `strftime(${asDate(date)}, '%b')`);
}

/**
 * Gives the last day of the month.
 * @example
 * await spark.range(1).select({ x: lastDay(lit('2032-02-03')) }).first(); // => { x: new Date('2032-02-29') }
 */
export function lastDay<A extends ColumnOrName>(column: A): Computed<Date | null, A> {
  return scalar('last_day', [column], (date) => `last_day(${asDate(date)})`);
}

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/**
 * Gives the first later date that is the named day of the week, such as `'Mon'` or `'Monday'`.
 * @example
 * await spark.range(1).select({ x: nextDay(lit('2031-02-03'), 'Mon') }).first(); // => { x: new Date('2031-02-10') }
 */
export function nextDay<A extends ColumnOrName>(column: A, dayOfWeek: string): Computed<Date | null, A> {
  const index = WEEKDAYS.findIndex((name) =>
    [name, name.slice(0, 3), name.slice(0, 2)].includes(dayOfWeek.toLowerCase()),
  );
  check(index >= 0, 'The day of the week', "a name such as 'Mon'", dayOfWeek);
  return scalar(
    'next_day',
    [column, constant(dayOfWeek)],
    (date) => `(${asDate(date)} + CAST((${index + 7} - isodow(${asDate(date)})) % 7 + 1 AS INTEGER))`,
  );
}

/**
 * Adds days to a date.
 * @example
 * await spark.range(1).select({ x: dateAdd(lit('2031-01-31'), 1) }).first(); // => { x: new Date('2031-02-01') }
 */
export function dateAdd<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  days: B,
): Computed<Date | null, A | B> {
  return scalar('date_add', [column, columnOrConstant(days)], (date, count) => `(${asDate(date)} + ${asInt(count)})`);
}

/**
 * Subtracts days from a date.
 * @example
 * await spark.range(1).select({ x: dateSub(lit('2031-02-01'), 1) }).first(); // => { x: new Date('2031-01-31') }
 */
export function dateSub<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  days: B,
): Computed<Date | null, A | B> {
  return scalar('date_sub', [column, columnOrConstant(days)], (date, count) => `(${asDate(date)} - ${asInt(count)})`);
}

/**
 * Adds months to a date. A day that the new month lacks becomes its last.
 * @example
 * await spark.range(1).select({ x: addMonths(lit('2031-01-31'), 1) }).first(); // => { x: new Date('2031-02-28') }
 */
export function addMonths<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  months: B,
): Computed<Date | null, A | B> {
  return scalar('add_months', [column, columnOrConstant(months)], (date, count) =>
    typedAs(`${asDate(date)} + to_months(${asInt(count)})`, DATE),
  );
}

/**
 * Counts the days from `start` to `end`.
 * @example
 * await spark.range(1).select({ x: dateDiff(lit('2031-02-01'), lit('2031-01-01')) }).first(); // => { x: 31 }
 */
export function dateDiff<A extends ColumnOrName, B extends ColumnOrName>(
  end: A,
  start: B,
): Computed<Int | null, A | B> {
  return scalar('datediff', [end, start], (...dates) =>
    typedAs(datesBesideEachOther(dates).map(asDate).join(' - '), INT),
  );
}

/**
 * Counts the months from `start` to `end`. The result is whole if both are the same day of their months, or the last.
 * Otherwise the rest is a fraction of 31 days, rounded to 8 digits unless `roundOff` is false.
 * @example
 * await spark.range(1).select({ x: monthsBetween(lit('2031-02-28'), lit('2030-12-31')) }).first(); // => { x: 2 }
 */
export function monthsBetween<A extends ColumnOrName, B extends ColumnOrName>(
  end: A,
  start: B,
  roundOff = true,
): Computed<number | null, A | B> {
  return scalar('months_between', [end, start, constant(roundOff)], (...operands) => {
    const [later, earlier] = datesBesideEachOther(operands);
    const months = 'CAST((year(a) - year(b)) * 12 + month(a) - month(b) AS DOUBLE)';
    const isWhole = 'day(a) = day(b) OR (CAST(a AS DATE) = last_day(a) AND CAST(b AS DATE) = last_day(b))';
    // The seconds are those that have passed since midnight, which a clock does not show on a day when it is changed.
    const secondsOf = (given: Typed) => {
      const time = cast(asTimestamp(given), TIMESTAMP);
      return `(day(${time}) * 86400 + (epoch_us(${time}) - epoch_us(date_trunc('day', ${time}))) // 1000000)`;
    };
    const exact = `${months} + (${secondsOf(later)} - ${secondsOf(earlier)}) / ${31 * 86_400}`;
    const fraction = roundOff ? `floor((${exact}) * 1e8 + 5e-1) / 1e8` : exact;
    return withValues({ a: wallClock(later), b: wallClock(earlier) }, `if(${isWhole}, ${months}, ${fraction})`);
  });
}

const DATE_UNITS = ['year', 'quarter', 'month', 'week'];
const TIME_UNITS = [...DATE_UNITS, 'day', 'hour', 'minute', 'second', 'millisecond', 'microsecond'];
const UNIT_SPELLINGS = new Map(Object.entries({ yyyy: 'year', yy: 'year', mon: 'month', mm: 'month', dd: 'day' }));

function unitOf(given: string, units: string[]): string {
  const lowered = String(given).toLowerCase();
  const unit = UNIT_SPELLINGS.get(lowered) ?? lowered;
  check(units.includes(unit), 'The unit', `one of ${units.join(', ')}`, given);
  return unit;
}

/**
 * Gives the first day of the date's `'year'`, `'quarter'`, `'month'` or `'week'`. A week starts on Monday.
 * @example
 * await spark.range(1).select({ x: trunc(lit('2031-02-03'), 'month') }).first(); // => { x: new Date('2031-02-01') }
 */
export function trunc<A extends ColumnOrName>(column: A, unit: string): Computed<Date | null, A> {
  const part = unitOf(unit, DATE_UNITS);
  return scalar('trunc', [column, constant(unit)], (date) => typedAs(`date_trunc('${part}', ${asDate(date)})`, DATE));
}

/**
 * Gives the start of the time's unit, from `'year'` down to `'microsecond'`, as a timestamp.
 * @example
 * await spark.range(1).select({ x: dateTrunc('hour', lit('2031-02-03 04:05:06')) }).first();
 * // => { x: new Date('2031-02-03T04:00Z') }
 */
export function dateTrunc<A extends ColumnOrName>(unit: string, column: A): Computed<Date | null, A> {
  const part = unitOf(unit, TIME_UNITS);
  return scalar('date_trunc', [constant(unit), column], (_, given) => {
    const time = cast(asTimestamp(given), TIMESTAMP);
    if (part !== 'hour') return `date_trunc('${part}', ${time})`;
    // Where an hour occurs twice in autumn, DuckDB would put both into the later one.
    const sinceHour = "epoch_us(clock) - epoch_us(date_trunc('hour', clock))";
    return `make_timestamptz(epoch_us(${time}) - ${withValues({ clock: wallClock(time) }, sinceHour)})`;
  });
}

/**
 * Adds a number of units, from `'year'` down to `'microsecond'`, to a timestamp.
 * @example
 * await spark.range(1).select({ x: timestampAdd('hour', 2, lit('2031-02-03')) }).first();
 * // => { x: new Date('2031-02-03T02:00Z') }
 */
export function timestampAdd<A extends ColumnOrName | number, B extends ColumnOrName>(
  unit: string,
  count: A,
  column: B,
): Computed<Date | null, A | B> {
  const part = unitOf(unit, TIME_UNITS);
  return scalar(
    'timestampadd',
    [constant(unit), columnOrConstant(count), column],
    (_, amount, time) => `(${asTimestamp(time)} + INTERVAL 1 ${part} * ${asBigint(amount)})`,
  );
}

/**
 * Counts the whole units, from `'year'` down to `'microsecond'`, from `start` to `end`.
 * @example
 * await spark.range(1).select({ x: timestampDiff('hour', lit('2031-02-03'), lit('2031-02-03 02:59:00')) }).first();
 * // => { x: 2n }
 */
export function timestampDiff<A extends ColumnOrName, B extends ColumnOrName>(
  unit: string,
  start: A,
  end: B,
): Computed<bigint | null, A | B> {
  const part = unitOf(unit, TIME_UNITS);
  const monthsInUnit = new Map(Object.entries({ year: 12, quarter: 3, month: 1 })).get(part);
  return scalar('timestampdiff', [constant(unit), start, end], (_, ...times) => {
    const [from, to] = datesBesideEachOther(times);
    if (monthsInUnit === undefined) return `date_sub('${part}', ${wallClock(from)}, ${wallClock(to)})`;
    // Java takes a month as whole only once the same day and time are reached, even in a month that is too short.
    const months = '((year(b) - year(a)) * 12 + month(b) - month(a))';
    const [sinceA, sinceB] = ['a', 'b'].map((time) => `(${time} - date_trunc('month', ${time}))`);
    const isShortForward = `${months} > 0 AND ${sinceB} < ${sinceA}`;
    const isShortBackward = `${months} < 0 AND ${sinceB} > ${sinceA}`;
    const correction = `CASE WHEN ${isShortForward} THEN -1 WHEN ${isShortBackward} THEN 1 ELSE 0 END`;
    return withValues({ a: wallClock(from), b: wallClock(to) }, `(${months} + ${correction}) // ${monthsInUnit}`);
  });
}

/**
 * Makes a date of its parts. A date that does not exist fails the query.
 * @example
 * await spark.range(1).select({ x: makeDate(2031, 2, 3) }).first(); // => { x: new Date('2031-02-03') }
 */
export function makeDate<
  A extends ColumnOrName | number,
  B extends ColumnOrName | number,
  C extends ColumnOrName | number,
>(year: A, month: B, day: C): Computed<Date | null, A | B | C> {
  return scalar(
    'make_date',
    [year, month, day].map(columnOrConstant),
    (...parts) => `make_date(${parts.map(asInt).join(', ')})`,
  );
}

/**
 * Makes a timestamp of its parts. The seconds may have a fraction.
 * @example
 * await spark.range(1).select({ x: makeTimestamp(2031, 2, 3, 4, 5, 6.5) }).first();
 * // => { x: new Date('2031-02-03T04:05:06.500Z') }
 */
export function makeTimestamp<
  A extends ColumnOrName | number,
  B extends ColumnOrName | number,
  C extends ColumnOrName | number,
  D extends ColumnOrName | number,
  E extends ColumnOrName | number,
  F extends ColumnOrName | number,
>(year: A, month: B, day: C, hour: D, minute: E, second: F): Computed<Date | null, A | B | C | D | E | F> {
  return scalar('make_timestamp', [year, month, day, hour, minute, second].map(columnOrConstant), (...parts) => {
    return typedAs(`make_timestamp(${parts.slice(0, 5).map(asBigint).join(', ')}, ${asDouble(parts[5])})`, TIMESTAMP);
  });
}
