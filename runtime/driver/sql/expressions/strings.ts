// These are the templates of text functions that are both methods of Column and functions.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import type { Template } from './call.js';
import { asBigint, asDouble, asText } from './cast.js';
import { Typed } from './expression.js';
import { lowerSql } from './letter-case.js';
import { nullIfAnyNull, type Sql } from './snippets.js';
import { BOOLEAN, isBinary, STRING, typeMismatch } from './types.js';

/** Counts the characters of text, or the bytes of binary data. */
export function lengthSql(value: Typed): string {
  return isBinary(value.type) ? `octet_length(${value})` : `length(${asText(value)})`;
}

/** Spark counts from 1, takes 0 for 1, and counts a negative position from the end. Binary data is cut by bytes. */
export function substringSql(given: Typed, givenPosition: Typed, givenLength: Typed): Typed {
  const value = isBinary(given.type) ? given : asText(given);
  const [position, length] = [asBigint(givenPosition), asBigint(givenLength)];
  const part = (from: Sql, size: Sql) =>
    isBinary(value.type)
      ? `array_slice(${value}, ${from}, ${from} + ${size} - 1)`
      : `substring(${value}, ${from}, ${size})`;
  const isPlain = Number(givenPosition.literal?.value) > 0 && Number(givenLength.literal?.value) >= 0;
  if (isPlain) return new Typed(part(position, length), value.type);
  const start = `CASE WHEN ${position} < 0 THEN ${lengthSql(value)} + ${position} + 1 ELSE greatest(${position}, 1) END`;
  const count = `greatest(${start} + ${length} - greatest(${start}, 1), 0)`;
  return new Typed(nullIfAnyNull([position, length], part(`greatest(${start}, 1)`, count)), value.type);
}

/** Makes the template of one of DuckDB's functions that test one text against another. */
export function textTest(name: string): Template {
  return (text, other) => new Typed(`${name}(${asText(text)}, ${asText(other)})`, BOOLEAN);
}

/** A backslash escapes `%` and `_` in Spark. DuckDB's LIKE is faster with no escape, so it gets one only if needed. */
export function likeTest(operator: 'LIKE' | 'ILIKE'): Template {
  return (text, pattern) => {
    const escapes = String(pattern.literal?.value).match(/\\[^]?/g) ?? [];
    if (escapes.some((escape) => !/^\\[%_\\]$/.test(escape))) {
      throw typeMismatch('In a pattern of like, a backslash escapes only % and _. Write a plain backslash as two.');
    }
    const mayEscape = !pattern.literal || String(pattern.literal.value).includes('\\');
    const isAscii = pattern.literal && /^\p{ASCII}*$/u.test(String(pattern.literal.value));
    const operands = [text, pattern].map(asText);
    // Beyond ASCII, DuckDB's ILIKE changes case in another way than Spark.
    const test =
      operator === 'LIKE' || isAscii ? operands.join(` ${operator} `) : operands.map(lowerSql).join(' LIKE ');
    return new Typed(`(${test}${mayEscape ? " ESCAPE '\\'" : ''})`, BOOLEAN);
  };
}

export function isNaNSql(value: Typed): Typed {
  return new Typed(`coalesce(isnan(${asDouble(value)}), FALSE)`, BOOLEAN);
}

/** These classes of Java's hold more characters than RE2's of the same name. */
const WIDER_CLASSES: Record<string, string | undefined> = {
  '\\s': String.raw`\s\x0B`,
  '\\v': String.raw`\n-\r\x{85}\x{2028}\x{2029}`,
};

/** A piece of a pattern is quoted text, an escape, a class in brackets, or a group's flags. */
const REGEX_PIECE = /\\Q[^]*?(?:\\E|$)|\\[^]|\[\^?\]?(?:\\[^]|\[:\^?\w+:\]|[^\]\\])*\]|\(\?[a-zA-Z]+/g;

/** Writes a piece of a Java pattern for RE2, or refuses one that RE2 would take for something else. */
function pieceForRe2(piece: string): string {
  if (piece.startsWith('(?') && piece.includes('U')) {
    throw typeMismatch(String.raw`A regular expression cannot have the flag U. Use classes such as \p{L} for Unicode.`);
  }
  if (piece === '\\S') return `[^${WIDER_CLASSES['\\s']}]`;
  if (!piece.startsWith('[')) return WIDER_CLASSES[piece] ? `[${WIDER_CLASSES[piece]}]` : piece;
  const members = piece.slice(1).replace(/\\[^]|\[:\^?\w+:\]/g, '_');
  if (/.&&[^\]]/.test(members)) {
    throw typeMismatch('A regular expression cannot intersect classes with &&. List the characters in one class.');
  }
  if (members.includes('[')) {
    throw typeMismatch(String.raw`A regular expression cannot have a class within a class. Write a plain [ as \[.`);
  }
  // A hyphen after such a class is a plain one, so it must not come after a single character here.
  return piece.replace(/(\\[^])(-?)/g, (whole, escape: string, hyphen: string) => {
    return WIDER_CLASSES[escape] ? WIDER_CLASSES[escape] + (hyphen && '\\-') : whole;
  });
}

export function asRegex(pattern: Typed): Typed {
  const written = pattern.literal?.value;
  if (typeof written !== 'string') return asText(pattern);
  return new Typed(quoteText(written.replace(REGEX_PIECE, pieceForRe2)), STRING);
}

/** Says whether a match may depend on what stands before it, as with `^` and `\b`. */
export function mayLookBack(pattern: Typed): boolean {
  const written = pattern.literal?.value;
  if (typeof written !== 'string') return true;
  return written.replace(REGEX_PIECE, (piece) => (/^\\[bBA]$/.test(piece) ? '^' : '_')).includes('^');
}

export function regexTest(text: Typed, pattern: Typed): Typed {
  return new Typed(`regexp_matches(${asText(text)}, ${asRegex(pattern)})`, BOOLEAN);
}
