// Writes times as text with Spark's patterns. Names of months and days are English.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { asTimestamp, cast, wallClock } from './cast.js';
import { piecesOf, unsupportedPiece } from './date-pattern.js';
import { Typed } from './expression.js';
import { nullIfAnyNull } from './snippets.js';
import { isDate, STRING, TIMESTAMP } from './types.js';

const STRFTIME_CODES: Record<string, string | undefined> = {
  yyyy: '%Y',
  yy: '%y',
  MMMM: '%B',
  MMM: '%b',
  MM: '%m',
  M: '%-m',
  dd: '%d',
  d: '%-d',
  DDD: '%j',
  D: '%-j',
  EEEE: '%A',
  EEE: '%a',
  EE: '%a',
  E: '%a',
  HH: '%H',
  H: '%-H',
  hh: '%I',
  h: '%-I',
  a: '%p',
  mm: '%M',
  m: '%-M',
  ss: '%S',
  s: '%-S',
  SSS: '%g',
  SSSSSS: '%f',
};

function offsetSql(letters: string, time: Typed): string {
  const seconds = `date_part('timezone', ${time})`;
  const [hours, minutes] = [`abs(${seconds}) // 3600`, `abs(${seconds}) // 60 % 60`];
  const separator = /^(XXX|xxx|ZZZZZ)$/.test(letters) ? ':' : '';
  const full = `printf('%s%02d${separator}%02d', if(${seconds} < 0, '-', '+'), ${hours}, ${minutes})`;
  const offset = /^[Xx]$/.test(letters) ? `regexp_replace(${full}, '00$', '')` : full;
  return /^(X+|ZZZZZ)$/.test(letters) ? `if(${seconds} = 0, 'Z', ${offset})` : offset;
}

/** Gives the SQL of a piece for which `strftime` has no code. */
function otherPieceSql(letters: string, time: Typed): string {
  const padded = (number: string) => `printf('%0${letters.length}d', ${number})`;
  if (/^(y|yyy|y{5,6})$/.test(letters)) return padded(`year(${time})`);
  if (/^S{1,9}$/.test(letters)) return `left(strftime(${time}, '%f000'), ${letters.length})`;
  if (/^[Qq]{1,2}$/.test(letters)) return padded(`quarter(${time})`);
  if (letters === 'QQQ') return `('Q' || quarter(${time}))`;
  if (letters === 'DD') return padded(`dayofyear(${time})`);
  if (/^kk?$/.test(letters)) return padded(`(hour(${time}) + 23) % 24 + 1`);
  if (/^KK?$/.test(letters)) return padded(`hour(${time}) % 12`);
  if (/^(X{1,3}|x{1,3}|Z{1,3}|ZZZZZ)$/.test(letters)) return offsetSql(letters, time);
  throw unsupportedPiece(letters);
}

export function formatTime(given: Typed, pattern: string): Typed {
  // A date needs no time zone, which is slow to apply, unless the pattern writes one.
  const pieces = piecesOf(pattern);
  const writesZone = pieces.some((piece) => 'letters' in piece && /[XxZ]/.test(piece.letters));
  const plain = isDate(given.type) ? wallClock(given) : asTimestamp(given);
  const time = writesZone ? cast(plain, TIMESTAMP) : plain;
  const written = (codes: string) =>
    codes === '' ? nullIfAnyNull([time], "''") : `strftime(${time}, ${quoteText(codes)})`;
  const parts: string[] = [];
  let codes = '';
  for (const piece of pieces) {
    const code = 'text' in piece ? piece.text.replaceAll('%', '%%') : STRFTIME_CODES[piece.letters];
    if (code !== undefined) {
      codes += code;
    } else if ('letters' in piece) {
      parts.push(written(codes), otherPieceSql(piece.letters, time));
      codes = '';
    }
  }
  parts.push(written(codes));
  return new Typed(`(${parts.join(' || ')})`, STRING);
}
