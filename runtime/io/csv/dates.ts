// Dates in cells. One with no zone is taken as UTC, so that every executor reads the same.
import { Flaw } from '../input/bad-records.js';
import { invalidOption } from '../options.js';

type Parts = Partial<Record<string, string>>;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const ZONE = '(?<zone>Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)';
const TIME = '(?<hour>\\d\\d):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?';
const ISO = new RegExp(`^(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)(?:[T ]${TIME} ?${ZONE}?)?$`);

// The letters of Spark's date patterns.
const FIELDS: Record<string, (count: number) => string> = {
  y: (count) => (count === 2 ? '(?<shortYear>\\d\\d)' : '(?<year>\\d{4})'),
  M: (count) => (count > 2 ? '(?<monthName>[a-z]{3,9})' : digits('month', count)),
  d: (count) => digits('day', count),
  H: (count) => digits('hour', count),
  h: (count) => digits('clockHour', count),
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
  if (![...'yMd'].every((letter) => seen.has(letter)))
    throw fail('It needs y, M and d. M is the month, and m the minute.');
  if (seen.has('h') !== seen.has('a')) throw fail('The hour h and the marker a go together. H is the hour of 24.');
  return new RegExp(`^${pattern}$`, 'i');
}

export function dateReader(format: string | undefined): (text: string) => Date {
  const pattern = format ? compileDateFormat(format) : ISO;
  const mismatch = format
    ? `does not match dateFormat '${format}'.`
    : "is no ISO date, and its order of day and month is not known. Set dateFormat, such as 'dd/MM/yyyy'.";
  return (text) => {
    const parts = (pattern.exec(text) ?? ISO.exec(format?.startsWith('y') ? '' : text))?.groups;
    if (!parts) throw new Flaw(mismatch);
    return dateOf(parts);
  };
}

function dateOf(parts: Parts): Date {
  const { monthName, clockHour, fraction = '', zone } = parts;
  const year = parts.year ? Number(parts.year) : 2000 + Number(parts.shortYear);
  const month = monthName
    ? MONTHS.findIndex((name) => name.startsWith(monthName.toLowerCase()))
    : Number(parts.month) - 1;
  const day = Number(parts.day);
  const hour = clockHour ? (Number(clockHour) % 12) + (/p/i.test(parts.half!) ? 12 : 0) : Number(parts.hour ?? 0);
  const [minute, second] = [Number(parts.minute ?? 0), Number(parts.second ?? 0)];
  if (/[1-9]/.test(fraction.slice(3))) throw new Flaw("is finer than a Date's milliseconds. Read it as a 'string'.");

  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  const exists = month >= 0 && date.getUTCMonth() === month && hour < 24 && minute < 60 && second < 60;
  if (!exists || Number(clockHour) > 12) throw new Flaw('is a date or time that does not exist. Check dateFormat.');
  date.setUTCHours(hour, minute - offsetMinutes(zone), second, Number(fraction.slice(0, 3).padEnd(3, '0')));
  return date;
}

function offsetMinutes(zone = 'Z'): number {
  const [, sign, hours, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) : 0;
}
