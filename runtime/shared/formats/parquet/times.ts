// This converts Parquet's dates, timestamps, times of day and intervals.
import type { SchemaElement } from 'hyparquet';
import { viewOf } from '../../values/bytes.js';
import { daysToShift, JULIAN_DAY_OF_1970, type Calendar } from './calendar.js';
import { UnreadableValue } from './footer.js';

export const DAY_MS = 86_400_000;
export const NANOS_PER_MILLI = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;
const NANOS_PER_DAY = 86_400n * NANOS_PER_SECOND;
const NANOS_PER_UNIT = { MILLIS: NANOS_PER_MILLI, MICROS: 1000n, NANOS: 1n };
const MAX_DATE_MS = 8.64e15;

export function nanosPerUnitOf({ type, logical_type: logical, converted_type: converted }: SchemaElement): bigint {
  if (type === 'INT96') return 1n;
  if (logical?.type === 'TIMESTAMP' || logical?.type === 'TIME') return NANOS_PER_UNIT[logical.unit];
  return converted?.endsWith('_MILLIS') ? NANOS_PER_UNIT.MILLIS : NANOS_PER_UNIT.MICROS;
}

export function checkedMillis(millis: number, column: string): number {
  if (Math.abs(millis) <= MAX_DATE_MS) return millis;
  const advice = "Leave it out with columns or, if it holds timestamps, set timestamps: 'bigint'.";
  throw new UnreadableValue(`Column ${column} has a value outside the range of a Date. ${advice}`);
}

/** Gives a function that rounds a timestamp down to milliseconds. */
export function millisReader(nanosPerUnit: bigint, column: string, onCutDigits: () => void) {
  const unitsPerMilli = NANOS_PER_MILLI / nanosPerUnit;
  const divisor = Number(unitsPerMilli);
  return (units: bigint): number => {
    // Most timestamps fit a number exactly, and arithmetic on bigints is several times slower.
    const count = Number(units);
    const isExact = Number.isSafeInteger(count);
    const rest = isExact ? count % divisor : Number(units % unitsPerMilli);
    const millis = isExact ? (count - rest) / divisor : Number(units / unitsPerMilli);
    if (rest !== 0) onCutDigits();
    return checkedMillis(rest < 0 ? millis - 1 : millis, column);
  };
}

/** An INT96 has the Julian day number in its high 32 bits, and the nanosecond of that day in the rest. */
export function nanosOfInt96(stored: bigint, column: string): bigint {
  const nanosOfDay = BigInt.asUintN(64, stored);
  if (nanosOfDay > NANOS_PER_DAY) throw new UnreadableValue(`Column ${column} has a timestamp that is out of range.`);
  return ((stored >> 64n) - BigInt(JULIAN_DAY_OF_1970)) * NANOS_PER_DAY + nanosOfDay;
}

/** Gives a function that moves a timestamp from Spark's legacy calendar to the Gregorian one. */
export function timestampRebaser(nanosPerUnit: bigint, calendar: Calendar, column: string) {
  const unitsPerDay = NANOS_PER_DAY / nanosPerUnit;
  return (units: bigint): bigint => {
    if (units >= 0n) return units;
    const day = Number((units + 1n) / unitsPerDay) - 1;
    return units + BigInt(daysToShift(day, calendar, column)) * unitsPerDay;
  };
}

/** Gives text such as `13:05:00.25`, which is the same whatever unit the file counts in. */
export function timeOfDay(nanos: bigint, column: string): string {
  if (nanos < 0n || nanos > NANOS_PER_DAY) {
    throw new UnreadableValue(`Column ${column} has a time that is out of range.`);
  }
  const seconds = Number(nanos / NANOS_PER_SECOND);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const fraction = String(nanos % NANOS_PER_SECOND)
    .padStart(9, '0')
    .replace(/0+$/, '');
  return parts.map((part) => String(part).padStart(2, '0')).join(':') + (fraction && `.${fraction}`);
}

/** The file has months, days and milliseconds. The result has the shape of a DataFrame's intervals. */
export function intervalOf(bytes: Uint8Array): { months: number; days: number; micros: bigint } {
  const view = viewOf(bytes);
  const micros = BigInt(view.getUint32(8, true)) * 1000n;
  return { months: view.getUint32(0, true), days: view.getUint32(4, true), micros };
}
