// JavaScript has one `Date` for three types, and text for decimals. A constant takes its meaning from what is beside it,
// so that a value that was collected from a column equals that column again.
import { types as builtIns } from 'node:util';
import { MAX_PRECISION, simpleType, type DataType } from '../../../shared/sql/values/data-type.js';
import { Typed } from './expression.js';
import { typedAs } from './snippets.js';
import { DATE, decimalTypeOf, isDate, isSame, isTimestamp, TIMESTAMP } from './types.js';

/** Beside a date, midnight UTC means that day in any zone. Beside a time with no zone, a `Date` means its UTC reading. */
export function dateBeside(value: Typed, other: DataType): Typed {
  const date = value.literal?.value;
  const match = builtIns.isDate(date) ? /^(\d{4}-\d\d-\d\d)T(.*)Z$/.exec(date.toISOString()) : null;
  if (!match) return value;
  const [, day, clock] = match;
  if (isDate(other) && clock === '00:00:00.000') return new Typed(`DATE '${day}'`, DATE);
  const hasNoZone = isTimestamp(other) && !isSame(other, TIMESTAMP);
  return hasNoZone ? new Typed(`TIMESTAMP '${day} ${clock}'`, simpleType('TIMESTAMP')) : value;
}

/** Applies `dateBeside` to values that are compared or combined. */
export function datesBesideEachOther(values: readonly Typed[]): Typed[] {
  const other = values.find(({ type }) => isDate(type) || (isTimestamp(type) && !isSame(type, TIMESTAMP)));
  return values.map((value) => (other ? dateBeside(value, other.type) : value));
}

/** Spark would compare a decimal and text as doubles, in which two long decimals can be equal. */
export function digitsBeside(value: Typed, other: DataType): Typed {
  const text = value.literal?.value;
  const match = other.kind === 'decimal' && typeof text === 'string' ? /^-?(\d+)(?:\.(\d+))?$/.exec(text) : null;
  if (!match) return value;
  const [, whole, fraction = ''] = match;
  const { precision, scale } = decimalTypeOf(other);
  const fits = Math.max(whole.length, precision - scale) + Math.max(fraction.length, scale) <= MAX_PRECISION;
  const type = { kind: 'decimal', precision: whole.length + fraction.length, scale: fraction.length } as const;
  return fits ? typedAs(value, type) : value;
}
