import { check } from '../../arguments.js';
import type { ColumnOrName, UsesOf } from '../columns/column-types.js';
import { columnExpression, columnOf, type Column } from '../columns/column.js';
import { apply } from '../expressions/call.js';
import { asTimestamp, itemTypeOf } from '../expressions/cast.js';
import { placeholderOf, precompute, type Typed } from '../expressions/expression.js';
import { structSql } from '../expressions/snippets.js';
import { isSame, TIMESTAMP } from '../expressions/types.js';

const MICROS_IN: Record<string, number> = {
  microsecond: 1,
  millisecond: 1e3,
  second: 1e6,
  minute: 60e6,
  hour: 3600e6,
  day: 86_400e6,
  week: 604_800e6,
};
const AMOUNT = new RegExp(`(-?\\d+(?:\\.\\d+)?) +(${Object.keys(MICROS_IN).join('|')})s?\\b`, 'g');

/** Months and years are left out, since their lengths vary. */
function microsOf(what: string, duration: string): number {
  const text = typeof duration === 'string' ? duration.toLowerCase() : '';
  const amounts = Array.from(text.matchAll(AMOUNT), ([, count, unit]) => Math.round(Number(count) * MICROS_IN[unit]));
  const micros = amounts.reduce((sum, amount) => sum + amount, 0);
  const isValid = amounts.length > 0 && text.replace(AMOUNT, '').trim() === '' && Number.isSafeInteger(micros);
  check(isValid, what, "a time such as '10 minutes', in units of up to weeks", duration);
  return micros;
}

/**
 * Gives the span of time that holds each timestamp, from `start` up to but without `end`. Spans are counted from the
 * start of 1970 in UTC, plus `startTime`. With a shorter `slide` they overlap, and a row is repeated for each of its
 * spans. A row whose time is null is left out.
 * @example
 * const clicks = spark.createDataFrame([{ at: new Date('2031-04-03T10:07Z') }]);
 * await clicks.groupBy(window('at', '5 minutes')).count().first();
 * // => { window: { start: new Date('2031-04-03T10:05Z'), end: new Date('2031-04-03T10:10Z') }, count: 1n }
 */
export function window<A extends ColumnOrName>(
  column: A,
  duration: string,
  slide = duration,
  startTime = '0 seconds',
): Column<{ start: Date; end: Date }, UsesOf<A>, 'window'> {
  const length = microsOf('The duration', duration);
  const step = microsOf('The slide', slide);
  const offset = microsOf('The start time', startTime);
  check(length > 0, 'The duration', 'above zero', duration);
  check(step > 0 && step <= length, 'The slide', 'above zero, and at most the duration', slide);
  check(Math.abs(offset) < step, 'The start time', 'shorter than the slide', startTime);

  const spansOf = (given: Typed) => {
    const time = asTimestamp(given);
    const micros = `epoch_us(${time})`;
    const make = isSame(time.type, TIMESTAMP) ? 'make_timestamptz' : 'make_timestamp';
    const latestStart = `${micros} - ((${micros} - (${offset})) % ${step} + ${step}) % ${step}`;
    const span = structSql([
      ['start', `${make}(micros)`],
      ['end', `${make}(micros + ${length})`],
    ]);
    return `list_transform(range(${latestStart}, ${micros} - ${length}, -${step}), lambda micros: ${span})`;
  };
  const operand = columnExpression(column);
  return columnOf({
    async resolve(scope) {
      const spans = await apply('window', [await operand.resolve(scope)], spansOf, scope);
      const traits = { ...spans.traits, isGenerator: true };
      const sql = `unnest(${spans.sql})`;
      // A step may use one window twice, as for its start and its end, and both must mean the same span.
      const earlier = scope.precomputed.find((attribute) => attribute.sql === sql);
      const type = itemTypeOf(spans);
      const span = earlier
        ? { sql: placeholderOf(earlier), type, traits: {} }
        : precompute({ ...spans, sql, type, traits }, scope);
      return { ...span, name: 'window', alias: 'window' };
    },
  });
}
