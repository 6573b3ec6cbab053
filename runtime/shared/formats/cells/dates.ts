// This reads dates from text. A date with no zone is taken as UTC, so that every executor reads the same.
// It uses no date library, because those take longer for each cell. docs/files.md has the figures.
import { RecordProblem } from '../input/bad-records.js';
import { invalidOption } from '../../file-options/options.js';

type Parts = Partial<Record<string, string>>;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const ZONE = '(?<zone>Z|UTC|GMT|(?:UTC|GMT)?[+-]\\d\\d(?::?\\d\\d(?::\\d\\d)?)?)';
const SECONDS = '(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?';
const TIME = `(?<hour>\\d\\d?):(?<minute>\\d\\d)${SECONDS}(?:\\s?(?<half>[ap]m))? ?${ZONE}?`;
const ISO = new RegExp(`^(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)(?:[T ]${TIME})?$`, 'i');

const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? )?';
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?';
const MONTH_NAME = '(?<monthName>[a-z]{3,9})\\.?';
const YEAR = '(?<year>\\d{4})';
/** With a month's name and a year of four digits, the order of a date's parts is beyond doubt. */
const WITH_MONTH_NAME = [
  `${DAY}[-/ ]?${MONTH_NAME},?[-/ ]?${YEAR}`,
  `${MONTH_NAME}[-/ ]${DAY},?[-/ ]${YEAR}`,
  `${YEAR}[-/ ]${MONTH_NAME}[-/ ]${DAY}`,
].map((date) => new RegExp(`^${WEEKDAY}${date}(?:,? (?:at )?${TIME})?$`, 'i'));

/** For each letter of Spark's date patterns, this gives the expression for a run of so many letters. */
const FIELDS: Record<string, (count: number) => string> = {
  y: (count) => (count === 2 ? '(?<shortYear>\\d\\d)' : YEAR),
  M: (count) => (count > 2 ? '(?<monthName>[a-z]{3,9})' : digits('month', count)),
  d: (count) => digits('day', count),
  H: (count) => digits('hour', count),
  h: (count) => digits('hour', count),
  m: (count) => digits('minute', count),
  s: (count) => digits('second', count),
  S: (count) => `(?<fraction>\\d{1,${count}})`,
  a: () => '(?<half>[ap]m)',
  E: () => '[a-z]{3,9}',
  X: () => ZONE,
  Z: () => ZONE,
};

const digits = (name: string, count: number) => `(?<${name}>\\d${count === 1 ? '\\d?' : '\\d'})`;
const literal = (text: string) => text.replace(/[^\w\s]/g, '\\$&').replace(/\s/g, '\\s');

export function compileDateFormat(format: string): RegExp {
  const fail = (problem: string) => invalidOption(`In csvFile, dateFormat is ${format}. ${problem}`);
  const seen = new Set<string>();
  const pattern = format.replace(/'([^']*)'|([A-Za-z])\2*|./gs, (token, quoted?: string, letter?: string) => {
    if (!letter) return literal(quoted ?? token);
    if (!FIELDS[letter]) throw fail(`Its letters can be ${Object.keys(FIELDS).join(', ')}: quote any other text.`);
    if (seen.has(letter)) throw fail(`It has ${letter} twice. M is the month, and m the minute.`);
    seen.add(letter);
    return FIELDS[letter](token.length);
  });
  if (![...'yMd'].every((letter) => seen.has(letter))) {
    throw fail('It needs y, M and d. M is the month, and m the minute.');
  }
  if (seen.has('h') !== seen.has('a') || (seen.has('h') && seen.has('H'))) {
    throw fail('The hour h and the marker a go together. H is the hour of 24.');
  }
  if (seen.has('X') && seen.has('Z')) throw fail('It has the zone twice, as X and as Z.');
  return new RegExp(`^${pattern}$`, 'i');
}

/** `onCutDigits` is called for a time that is finer than a millisecond. */
export function dateReader(format: string | undefined, onCutDigits: () => void): (text: string) => Date {
  // A format that begins with the year may have the day next, so text that only looks like ISO must not pass as it.
  const fallbacks = format?.startsWith('y') ? WITH_MONTH_NAME : [ISO, ...WITH_MONTH_NAME];
  const patterns = format ? [compileDateFormat(format), ...fallbacks] : fallbacks;
  const mismatch = format
    ? `does not match dateFormat '${format}'.`
    : "is no ISO date, and its order of day and month is not known. Set dateFormat, such as 'dd/MM/yyyy'.";
  return (text) => {
    for (const pattern of patterns) {
      const parts = pattern.exec(text)?.groups;
      if (parts) return dateOf(parts, onCutDigits);
    }
    throw new RecordProblem(mismatch);
  };
}

function dateOf(parts: Parts, onCutDigits: () => void): Date {
  const { fraction = '', zone } = parts;
  const year = parts.year ? Number(parts.year) : 2000 + Number(parts.shortYear);
  const month = monthIndexOf(parts);
  const hour = hourOf(parts);
  const minute = Number(parts.minute ?? 0);
  const second = Number(parts.second ?? 0);
  const offset = zone === undefined || zone === 'Z' ? 0 : offsetSecondsOf(zone);

  const date = new Date(0);
  date.setUTCFullYear(year, month, Number(parts.day));
  const exists = date.getUTCMonth() === month && hour < 24 && minute < 60 && second < 60 && !Number.isNaN(offset);
  if (!exists) throw new RecordProblem('is a date or time that does not exist. Check dateFormat.');
  if (fraction.length > 3 && /[1-9]/.test(fraction.slice(3))) onCutDigits();
  date.setUTCHours(hour, minute, second - offset, Number(fraction.slice(0, 3).padEnd(3, '0')));
  return date;
}

function monthIndexOf({ month, monthName }: Parts): number {
  if (monthName === undefined) return Number(month) - 1;
  return MONTHS.findIndex((name) => name.startsWith(monthName.toLowerCase()));
}

/** Gives NaN for an hour such as 13 PM. */
function hourOf({ hour = '0', half }: Parts): number {
  if (half === undefined) return Number(hour);
  if (Number(hour) > 12) return NaN;
  return (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0);
}

/** Gives NaN for an offset that no zone can have. */
function offsetSecondsOf(zone: string): number {
  const [, sign, hours, minutes = '0', seconds = '0'] = /([+-])(\d\d):?(\d\d)?:?(\d\d)?$/.exec(zone) ?? [];
  if (sign === undefined) return 0;
  if (Number(hours) > 23 || Number(minutes) > 59 || Number(seconds) > 59) return NaN;
  const offset = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return sign === '-' ? -offset : offset;
}
