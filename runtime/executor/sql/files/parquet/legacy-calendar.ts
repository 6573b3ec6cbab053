// Spark 2, and later ones in their LEGACY mode, count early days in the Julian calendar, of which DuckDB knows nothing.
import type { StoredColumn } from '../../../../shared/sql/files/plans.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';

/** Gives the SQL of a stored value in today's calendar. An early value that it cannot move is an error. */
export function inGregorianCalendar(value: string, { name, type, isLegacy }: StoredColumn): string {
  if (!isLegacy) return value;
  if (type === 'DATE') return `CASE WHEN ${value} < DATE '1582-10-15' THEN ${gregorianDay(value)} ELSE ${value} END`;
  // Before 1900, the two calendars also disagree on the offsets of time zones.
  const isEarly = type.startsWith('TIMESTAMP')
    ? `epoch_us(${value}) < epoch_us(TIMESTAMP '1900-01-01')`
    : `regexp_matches(to_json(${value}), '"(0\\d{3}|1[0-8]\\d\\d)-\\d\\d-\\d\\d')`;
  const problem = `Column ${name} has a value before 1900 in Spark's legacy calendar.`;
  const advice = "Read it with sc.parquetFile, or write it again with Spark's rebase modes set to CORRECTED.";
  return `CASE WHEN ${isEarly} THEN error(${quoteText(`${problem} ${advice}`)}) ELSE ${value} END`;
}

/** This is `gregorianDayOf` of the RDD reader, as SQL. It counts from 1 March 4801 BC, so that leap days come last. */
function gregorianDay(value: string): string {
  const days = `(${value} - DATE '1970-01-01' + 2472670)`;
  const years = `((4 * ${days} + 3) // 1461)`;
  const dayOfYear = `(${days} - (1461 * ${years}) // 4)`;
  const monthsFromMarch = `((5 * ${dayOfYear} + 2) // 153)`;
  const day = `${dayOfYear} - (153 * ${monthsFromMarch} + 2) // 5 + 1`;
  return `make_date(${years} - 4800 + ${monthsFromMarch} // 10, (${monthsFromMarch} + 2) % 12 + 1, ${day})`;
}
