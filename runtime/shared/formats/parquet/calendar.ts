// Spark 2, and Spark 3 in its LEGACY mode, count days before 15 October 1582 in the Julian calendar. A Date counts all
// days in the Gregorian one, so such a file's 0001-01-01 would read as 0000-12-30.
import type { FileMetaData } from 'hyparquet';
import { UnreadableValue } from './footer.js';

const DAY_MS = 86_400_000;
const FIRST_GREGORIAN_DAY = Date.UTC(1582, 9, 15) / DAY_MS;
/** Before this, those versions of Spark also differ from the later ones on the offsets of time zones. */
const FIRST_AGREED_DAY = Date.UTC(1900, 0, 1) / DAY_MS;
export const JULIAN_DAY_OF_1970 = 2_440_588;

export interface Calendar {
  /** Dates and 64-bit timestamps are in the legacy calendar. */
  isLegacy: boolean;
  isLegacyInt96: boolean;
  /** This is the writer's time zone, if it recorded one. */
  timeZone: string | undefined;
}

export function calendarOf(metadata: FileMetaData): Calendar {
  const properties = new Map(metadata.key_value_metadata?.map(({ key, value }) => [key, value]));
  const version = Number.parseFloat(properties.get('org.apache.spark.version') ?? '');
  return {
    isLegacy: version < 3 || properties.has('org.apache.spark.legacyDateTime'),
    isLegacyInt96: version < 3.1 || properties.has('org.apache.spark.legacyINT96'),
    timeZone: properties.get('org.apache.spark.timeZone'),
  };
}

/** Gives the day, counted from 1970, that has the same year, month and day in the Gregorian calendar. */
export function gregorianDayOf(legacyDay: number, column: string): number {
  if (legacyDay >= FIRST_GREGORIAN_DAY) return legacyDay;
  // Years that begin in March end with their leap day. This counts from 1 March 4801 BC.
  const days = legacyDay + JULIAN_DAY_OF_1970 + 32_082;
  const years = Math.floor((4 * days + 3) / 1461);
  const dayOfYear = days - Math.floor((1461 * years) / 4);
  const monthsFromMarch = Math.floor((5 * dayOfYear + 2) / 153);
  const day = dayOfYear - Math.floor((153 * monthsFromMarch + 2) / 5) + 1;

  const date = new Date(0);
  date.setUTCFullYear(years - 4800, monthsFromMarch + 2, day);
  if (date.getUTCDate() === day) return date.getTime() / DAY_MS;
  throw new UnreadableValue(`Column ${column} has a day of Spark's legacy calendar that a Date does not have.`);
}

/** Gives the number of days to add to a timestamp on a day of the legacy calendar. */
export function daysToShift(legacyDay: number, { timeZone }: Calendar, column: string): number {
  if (timeZone !== undefined && /^(Etc\/)?(UTC|GMT|Z)$/.test(timeZone)) {
    return gregorianDayOf(legacyDay, column) - legacyDay;
  }
  if (legacyDay >= (timeZone === undefined ? FIRST_GREGORIAN_DAY : FIRST_AGREED_DAY)) return 0;
  const problem = `Column ${column} has an early timestamp in Spark's legacy calendar, which depends on a time zone.`;
  throw new UnreadableValue(`${problem} Write the file again with Spark's rebase modes set to CORRECTED.`);
}
