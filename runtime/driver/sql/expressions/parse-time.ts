// Reads times from text with Spark's patterns. Names of months are English.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { literalOf } from '../../../shared/sql/values/literal.js';
import { asText, cast } from './cast.js';
import { piecesOf, unsupportedPiece } from './date-pattern.js';
import { Typed } from './expression.js';
import { fieldSql, nullIfAnyNull, withValues } from './snippets.js';
import { isDate, isTimestamp, TIMESTAMP, typeMismatch } from './types.js';

const MONTHS = [
  'January',
  'February',
  'March',
  'April',
  'May',
  'June',
  'July',
  'August',
  'September',
  'October',
  'November',
  'December',
];

type DatePart =
  'year' | 'month' | 'day' | 'dayOfYear' | 'hour' | 'clockHour' | 'half' | 'minute' | 'second' | 'fraction' | 'offset';

interface Reader {
  part: DatePart;
  regex: string;
  /** Turns the matched text into what ISO 8601 has for that part. */
  convert?: (text: string) => string;
}

const NUMBER_PARTS: Record<string, DatePart | undefined> = { M: 'month', d: 'day', m: 'minute', s: 'second' };

function readerOf(letters: string): Reader {
  const { length } = letters;
  const numberPart = NUMBER_PARTS[letters[0]];
  if (numberPart && length <= 2) return { part: numberPart, regex: length === 2 ? '\\d\\d' : '\\d\\d?' };
  if (letters === 'yy') return { part: 'year', regex: '\\d\\d', convert: (text) => `'20' || ${text}` };
  if (/^y{1,4}$/.test(letters))
    return { part: 'year', regex: `\\d{${length},4}`, convert: (text) => `lpad(${text}, 4, '0')` };
  if (/^MMMM?$/.test(letters)) {
    const names = MONTHS.map((name) => (length === 3 ? name.slice(0, 3) : name).toLowerCase());
    return {
      part: 'month',
      regex: names.join('|'),
      convert: (text) => `list_position(${literalOf(names)}, lower(${text}))`,
    };
  }
  if (/^D{1,3}$/.test(letters)) return { part: 'dayOfYear', regex: `\\d{${length},3}` };
  if (/^HH?$/.test(letters)) return { part: 'hour', regex: `2[0-3]|[01]${length === 1 ? '?' : ''}\\d` };
  if (/^hh?$/.test(letters)) return { part: 'clockHour', regex: `1[0-2]|0${length === 1 ? '?' : ''}[1-9]` };
  if (letters === 'a') return { part: 'half', regex: '[ap]m' };
  if (/^S{1,9}$/.test(letters))
    return { part: 'fraction', regex: `\\d{1,${length}}`, convert: (text) => `left(${text}, 6)` };
  if (/^(X{1,3}|x{1,3}|Z{1,3}|ZZZZZ)$/.test(letters)) {
    const minutes = /^[Xx]$/.test(letters) ? '(?:\\d\\d)?' : `${/^(XXX|xxx|ZZZZZ)$/.test(letters) ? ':' : ''}\\d\\d`;
    return { part: 'offset', regex: `${/^(X+|ZZZZZ)$/.test(letters) ? 'Z|' : ''}[+-](?:0\\d|1[0-8])${minutes}` };
  }
  throw unsupportedPiece(letters);
}

/** Gives null if the hour of the day contradicts AM or PM. */
function hourSql(hour?: string, clockHour?: string, half?: string): string {
  const isAfternoon = half ? `(lower(${half}) = 'pm')` : 'FALSE';
  if (!hour) return `(TRY_CAST(${clockHour ?? 0} AS INTEGER) % 12 + if(${isAfternoon}, 12, 0))`;
  return half ? `CASE WHEN (TRY_CAST(${hour} AS INTEGER) >= 12) = ${isAfternoon} THEN ${hour} END` : hour;
}

/** Only one reading of a part is used, so a second would be ignored, as the minutes of `HH:MM` would be. */
function refuseRepeatedParts(readers: Reader[], pattern: string): void {
  const covered = readers.flatMap(({ part }) => {
    if (part === 'dayOfYear') return ['month', 'day'];
    return part === 'clockHour' ? 'hour' : part;
  });
  const repeated = covered.find((part, index) => covered.indexOf(part) < index);
  if (repeated) throw typeMismatch(`The date pattern ${pattern} gives the ${repeated} twice.`);
}

/** Puts the matched parts together as ISO 8601. Those that the pattern lacks are those of the start of 1970. */
function isoText(readers: Reader[]): string {
  const partSql = (part: DatePart) => {
    const index = readers.findIndex((reader) => reader.part === part);
    const text = fieldSql('parts', `p${index}`);
    return index < 0 ? undefined : (readers[index].convert?.(text) ?? text);
  };
  const [year, dayOfYear, clockHour, half] = (['year', 'dayOfYear', 'clockHour', 'half'] as const).map(partSql);
  const inYear = `${year ?? "'1970'"} || '-'`;
  // DuckDB takes day 366 of a common year for the next New Year's Day.
  const nthDay = `strftime(try_strptime(${inYear} || ${dayOfYear}, '%Y-%j'), '%Y-%m-%d')`;
  const day = dayOfYear
    ? `CASE WHEN starts_with(${nthDay}, ${inYear}) THEN ${nthDay} END`
    : `${inYear} || ${partSql('month') ?? 1} || '-' || ${partSql('day') ?? 1}`;
  const hour = hourSql(partSql('hour'), clockHour, half);
  const [minute = 0, second = 0, fraction = 0] = (['minute', 'second', 'fraction'] as const).map(partSql);
  const time = `${hour} || ':' || ${minute} || ':' || ${second} || '.' || ${fraction}`;
  return `${day} || ' ' || ${time} || ${partSql('offset') ?? "''"}`;
}

/** DuckDB's `strptime` takes text that Spark refuses, and reads `yy` into two centuries, so this uses a regex. */
export function parseTime(given: Typed, pattern: string, onFailure: 'error' | 'null'): Typed {
  if (isDate(given.type) || isTimestamp(given.type)) return cast(given, TIMESTAMP);
  const text = asText(given);
  const pieces = piecesOf(pattern).map((piece) => ('text' in piece ? piece : readerOf(piece.letters)));
  const readers = pieces.filter((piece) => 'part' in piece);
  if (readers.length === 0) throw typeMismatch('The date pattern has no letters.');
  refuseRepeatedParts(readers, pattern);
  const regex = pieces.map((piece) =>
    'text' in piece ? piece.text.replace(/[!-/:-@[-`{-~]/g, '\\$&') : `(${piece.regex})`,
  );
  const names = literalOf(readers.map((_, index) => `p${index}`));
  const parts = `regexp_extract(${text}, ${quoteText(`(?i)^${regex.join('')}$`)}, ${names})`;
  const parsed = withValues(
    { parts },
    `CASE WHEN ${fieldSql('parts', 'p0')} <> '' THEN TRY_CAST(${isoText(readers)} AS TIMESTAMPTZ) END`,
  );
  if (onFailure === 'null') return new Typed(parsed, TIMESTAMP);
  const advice = quoteText(
    `' could not be parsed with the pattern ${pattern}. Use tryToTimestamp to get null instead.`,
  );
  return new Typed(
    `coalesce(${parsed}, ${nullIfAnyNull([text], `error('The text ''' || ${text} || ${advice})`)})`,
    TIMESTAMP,
  );
}
