// These are the templates of text functions that are both methods of Column and functions.
import type { Template } from './call.js';
import { asBigint, asDouble, asText } from './cast.js';
import { Typed } from './expression.js';
import { lowerSql } from './letter-case.js';
import { nullIfAnyNull, type Sql } from './snippets.js';
import { BOOLEAN, isBinary, typeMismatch } from './types.js';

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
