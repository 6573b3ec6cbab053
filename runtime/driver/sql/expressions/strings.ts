// These are the templates of text functions that are both methods of Column and functions.
import type { Template } from './call.js';
import { asBigint, asDouble, asText } from './cast.js';
import { Typed } from './expression.js';
import { nullIfAnyNull } from './snippets.js';
import { BOOLEAN, STRING, typeMismatch } from './types.js';

/** Spark counts from 1, takes 0 for 1, and counts a negative position from the end. */
export function substringSql(given: Typed, givenPosition: Typed, givenLength: Typed): Typed {
  const [text, position, length] = [asText(given), asBigint(givenPosition), asBigint(givenLength)];
  const isPlain = Number(givenPosition.literal?.value) > 0 && Number(givenLength.literal?.value) >= 0;
  if (isPlain) return new Typed(`substring(${text}, ${position}, ${length})`, STRING);
  const start = `CASE WHEN ${position} < 0 THEN length(${text}) + ${position} + 1 ELSE greatest(${position}, 1) END`;
  const count = `greatest(${start} + ${length} - greatest(${start}, 1), 0)`;
  return new Typed(nullIfAnyNull([position, length], `substring(${text}, greatest(${start}, 1), ${count})`), STRING);
}

/** Makes the template of one of DuckDB's functions that test one text against another. */
export function textTest(name: string): Template {
  return (text, other) => new Typed(`${name}(${asText(text)}, ${asText(other)})`, BOOLEAN);
}

/** A backslash escapes `%` and `_` in Spark. DuckDB's LIKE is faster with no escape, so it gets one only if needed. */
export function likeTest(operator: 'LIKE' | 'ILIKE'): Template {
  return (text, pattern) => {
    const mayEscape = !pattern.literal || String(pattern.literal.value).includes('\\');
    return new Typed(`(${asText(text)} ${operator} ${asText(pattern)}${mayEscape ? " ESCAPE '\\'" : ''})`, BOOLEAN);
  };
}

export function isNaNSql(value: Typed): Typed {
  return new Typed(`coalesce(isnan(${asDouble(value)}), FALSE)`, BOOLEAN);
}

/** RE2 would take Java's intersection of classes, as in `[a-z&&[^b]]`, for plain characters. */
export function asRegex(pattern: Typed): Typed {
  const unescaped = String(pattern.literal?.value).replace(/\\[^]/g, '_');
  if (/\[[^\]]*&&\[/.test(unescaped)) {
    throw typeMismatch('A regular expression cannot intersect classes with &&. List the characters in one class.');
  }
  return asText(pattern);
}

export function regexTest(text: Typed, pattern: Typed): Typed {
  return new Typed(`regexp_matches(${asText(text)}, ${asRegex(pattern)})`, BOOLEAN);
}
