// These are functions of regular expressions. The syntax is RE2's, which is Java's without lookarounds and
// backreferences.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { checkInteger } from '../../arguments.js';
import type { AnyColumn, ColumnIn, ColumnOrName, Int } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import { asText } from '../expressions/cast.js';
import { Typed } from '../expressions/expression.js';
import { asRegex, ifMatchedAsInJava, mayBeEmpty, mayLookBack, regexTest } from '../expressions/regex.js';
import { failIf, typedAs, withValues } from '../expressions/snippets.js';
import { INT, typeMismatch } from '../expressions/types.js';
import { constant, scalar } from './define.js';

/**
 * Cuts the text at each match of a pattern. With a limit above 0, the last of that many pieces holds all the rest.
 * @example
 * await spark.range(1).select({ x: split(lit('a, b,c'), ', *') }).first(); // => { x: ['a', 'b', 'c'] }
 */
export function split<A extends ColumnOrName, B extends AnyColumn | string>(
  column: A,
  pattern: B,
  limit = -1,
): Computed<string[] | null, A | ColumnIn<B>> {
  checkInteger('The limit', limit);
  return scalar('split', [column, constant(pattern), constant(limit)], (given, regex) => {
    const text = asText(given);
    const pieces = `string_split_regex(${text}, ${asRegex(regex)})`;
    if (limit < 1 && !mayLookBack(regex) && !mayBeEmpty(regex)) return ifMatchedAsInJava(text, regex, pieces);
    const withRest = `list_append(pieces[:${limit - 1}], substr(${text}, ${limit}))`;
    const characters = limit < 1 ? pieces : withValues({ pieces }, `if(len(pieces) > ${limit}, ${withRest}, pieces)`);
    const atMatches = ifNoMatchIsSkipped(text, regex, splitAtMarks(text, regex, limit));
    return `if(${asText(regex)} = '', ${characters}, ${ifMatchedAsInJava(text, regex, atMatches)})`;
  });
}

/** Unicode sets these code points aside for a program's own use, so no text holds them in this order. */
const MARK = '\ufdd0\ufdef\ufdd1';

/** RE2's replace skips an empty match that directly follows another match. Java and `regexp_extract_all` do not. */
function ifNoMatchIsSkipped(text: Typed, regex: Typed, result: string): string {
  if (!mayBeEmpty(regex)) return result;
  const replaced = `len(string_split(regexp_replace(${text}, ${asRegex(regex)}, '${MARK}', 'g'), '${MARK}')) - 1`;
  return failIf(
    `${replaced} <> len(regexp_extract_all(${text}, ${asRegex(regex)}))`,
    'Spark would also use the empty match that follows another match in a text. Make the pattern match at least one character, as with + in place of *.',
    result,
  );
}

/**
 * DuckDB's own split starts the text anew after each match, so `^` and `\b` match where they should not. This marks the
 * matches in one pass, which gives pieces and matches in turn.
 */
function splitAtMarks(text: Typed, regex: Typed, limit: number): string {
  const marked = `string_split(regexp_replace(${text}, ${asRegex(regex)}, '${MARK}\\0${MARK}', 'g'), '${MARK}')`;
  // As in Java, an empty match at the start makes no piece.
  const parts = withValues({ marked }, "if(marked[1] = '' AND marked[2] = '', marked[3:], marked)");
  const pieces = 'list_filter(parts, lambda part, place: place % 2 = 1)';
  if (limit < 1) return withValues({ parts }, pieces);
  const last = limit * 2 - 1;
  const limited = `list_append(${pieces}[:${limit - 1}], array_to_string(parts[${last}:], ''))`;
  return withValues({ parts }, `if(len(parts) > ${last}, ${limited}, ${pieces})`);
}

/** Java writes a group as `$1` and escapes with a backslash. RE2 writes it as `\1`. */
function replacementSql(replacement: Typed): string {
  const constantValue = replacement.literal?.value;
  if (typeof constantValue !== 'string') {
    const groups = String.raw`regexp_replace(${asText(replacement)}, '\$(\d)', '\\\1', 'g')`;
    return failIf(
      String.raw`contains(${asText(replacement)}, '\')`,
      'A replacement that comes from a column cannot hold a backslash.',
      groups,
    );
  }
  const translated = constantValue.replace(/\\([^]?)|\$(\d?)/g, (_, escaped?: string, group?: string) => {
    if (escaped === '' || group === '') throw typeMismatch('In a replacement, write $ as \\$ and a backslash as two.');
    if (group !== undefined) return `\\${group}`;
    return escaped === '\\' ? '\\\\' : escaped!;
  });
  return quoteText(translated);
}

/** Gives the number of a constant pattern's groups, or Infinity if that is not known. */
function groupCount(regex: Typed): number {
  const pattern = regex.literal?.value;
  if (typeof pattern !== 'string') return Infinity;
  const structure = pattern.replace(/\\[^]|\[\^?\]?(?:\\[^]|[^\]\\])*\]/g, '_');
  return structure.match(/\((?!\?)|\(\?P?<\w/g)?.length ?? 0;
}

function checkGroup(regex: Typed, group: number): void {
  if (group > groupCount(regex)) throw typeMismatch(`The pattern has no group ${group}. Group 0 is the whole match.`);
}

/**
 * Replaces every match of a pattern. In the replacement, `$1` is the first group.
 * @example
 * await spark.range(1).select({ x: regexpReplace(lit('ab'), '(a)(b)', '$2$1') }).first(); // => { x: 'ba' }
 */
export function regexpReplace<A extends ColumnOrName, B extends AnyColumn | string, C extends AnyColumn | string>(
  column: A,
  pattern: B,
  replacement: C,
): Computed<string | null, A | ColumnIn<B> | ColumnIn<C>> {
  const naming = (...names: string[]) => `regexp_replace(${names.join(', ')}, 1)`;
  return scalar(naming, [column, constant(pattern), constant(replacement)], (text, regex, rewrite) => {
    const unescaped = String(rewrite.literal?.value).replace(/\\[^]/g, '_');
    for (const [, digit, nextDigit] of unescaped.matchAll(/\$(\d)(\d?)/g)) {
      checkGroup(regex, Number(digit));
      // Java takes a second digit for part of the number if the pattern has such a group.
      const group = Number(digit + nextDigit);
      if (regex.literal && group > 9 && group <= groupCount(regex)) {
        throw typeMismatch(`A replacement can name only the groups up to $9, and not $${group}.`);
      }
    }
    const replaced = `regexp_replace(${asText(text)}, ${asRegex(regex)}, ${replacementSql(rewrite)}, 'g')`;
    // A replacement that is made only of groups adds nothing for an empty match.
    const addsText = !/^(\$\d)*$/.test(unescaped);
    return ifMatchedAsInJava(text, regex, addsText ? ifNoMatchIsSkipped(asText(text), regex, replaced) : replaced);
  });
}

/**
 * Gives a group of the first match, or `''` if there is none. Group 0 is the whole match.
 * @example
 * await spark.range(1).select({ x: regexpExtract(lit('order 42'), '(\\d+)', 1) }).first(); // => { x: '42' }
 */
export function regexpExtract<A extends ColumnOrName, B extends AnyColumn | string>(
  column: A,
  pattern: B,
  group = 1,
): Computed<string | null, A | ColumnIn<B>> {
  checkInteger('The group', group, 0);
  return scalar('regexp_extract', [column, constant(pattern), constant(group)], (text, regex) => {
    checkGroup(regex, group);
    return ifMatchedAsInJava(text, regex, `regexp_extract(${asText(text)}, ${asRegex(regex)}, ${group})`);
  });
}

/**
 * Gives a group of every match. Group 0 is the whole match.
 * @example
 * await spark.range(1).select({ x: regexpExtractAll(lit('1 and 22'), lit('(\\d+)')) }).first();
 * // => { x: ['1', '22'] }
 */
export function regexpExtractAll<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  pattern: B,
  group = 1,
): Computed<string[] | null, A | B> {
  checkInteger('The group', group, 0);
  return scalar('regexp_extract_all', [column, pattern, constant(group)], (text, regex) => {
    checkGroup(regex, group);
    const groups = `regexp_extract_all(${asText(text)}, ${asRegex(regex)}, ${group})`;
    return ifMatchedAsInJava(text, regex, `list_transform(${groups}, lambda found: coalesce(found, ''))`);
  });
}

/**
 * Tests whether a pattern matches anywhere in the text.
 * @example
 * await spark.range(1).select({ x: regexpLike(lit('bolt'), lit('^b')) }).first(); // => { x: true }
 */
export function regexpLike<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  pattern: B,
): Computed<boolean | null, A | B> {
  return scalar('REGEXP_LIKE', [column, pattern], regexTest);
}

/**
 * Counts the matches of a pattern.
 * @example
 * await spark.range(1).select({ x: regexpCount(lit('banana'), lit('an')) }).first(); // => { x: 2 }
 */
export function regexpCount<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  pattern: B,
): Computed<Int | null, A | B> {
  return scalar('regexp_count', [column, pattern], (text, regex) =>
    typedAs(ifMatchedAsInJava(text, regex, `len(regexp_extract_all(${asText(text)}, ${asRegex(regex)}))`), INT),
  );
}
