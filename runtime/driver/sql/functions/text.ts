// These are functions of text. Positions count characters from 1. Each gives null for null, unless it says otherwise.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { checkInteger } from '../../arguments.js';
import type { AnyColumn, ColumnIn, ColumnOrName, Int, JoinedOf, PartOf, TypeOf } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import type { Template } from '../expressions/call.js';
import { asBigint, asBinary, asInt, asText, cast, unify } from '../expressions/cast.js';
import { Typed } from '../expressions/expression.js';
import { capitalizedSql, lowerSql, upperSql } from '../expressions/letter-case.js';
import { failIf, joinSql, nullIfAnyNull, typedAs, withValues, type Sql } from '../expressions/snippets.js';
import { lengthSql, substringSql, textTest } from '../expressions/strings.js';
import { BIGINT, INT, isBinary, listOf, STRING, wrongType } from '../expressions/types.js';
import { columnOrConstant, constant, scalar, variadic } from './define.js';

function ofText(name: string): Template {
  return (...operands) => `${name}(${operands.map(asText).join(', ')})`;
}

/**
 * Converts to upper case.
 * @example
 * await spark.range(1).select({ x: upper(lit('Bolt')) }).first(); // => { x: 'BOLT' }
 */
export function upper<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('upper', [column], (text) => upperSql(asText(text)));
}

/**
 * Converts to lower case.
 * @example
 * await spark.range(1).select({ x: lower(lit('Bolt')) }).first(); // => { x: 'bolt' }
 */
export function lower<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('lower', [column], (text) => lowerSql(asText(text)));
}

/**
 * Starts each word with a capital, and puts the rest in lower case. Spaces part the words.
 * @example
 * await spark.range(1).select({ x: initCap(lit('wide PIPE')) }).first(); // => { x: 'Wide Pipe' }
 */
export function initCap<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  const capitalized = `lambda word: ${capitalizedSql('word')}`;
  return scalar(
    'initcap',
    [column],
    (text) => `array_to_string(list_transform(string_split(${asText(text)}, ' '), ${capitalized}), ' ')`,
  );
}

/**
 * Counts the characters of text, or the bytes of binary data.
 * @example
 * await spark.range(1).select({ x: length(lit('née')) }).first(); // => { x: 3 }
 */
export function length<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('length', [column], (value) => typedAs(lengthSql(value), INT));
}

/**
 * Counts the bytes of text in UTF-8.
 * @example
 * await spark.range(1).select({ x: octetLength(lit('née')) }).first(); // => { x: 4 }
 */
export function octetLength<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('octet_length', [column], (value) => typedAs(`octet_length(${asBinary(value)})`, INT));
}

/**
 * Counts the bits of text in UTF-8.
 * @example
 * await spark.range(1).select({ x: bitLength(lit('a')) }).first(); // => { x: 8 }
 */
export function bitLength<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('bit_length', [column], (value) => typedAs(`8 * octet_length(${asBinary(value)})`, INT));
}

function trimmed(name: string, side: string, column: unknown, characters: unknown) {
  // By default DuckDB takes off all of Unicode's spaces, and Spark only the plain one.
  if (characters === undefined) return scalar(name, [column], (text) => `${name}(${asText(text)}, ' ')`);
  return scalar((text, set) => `TRIM(${side} ${set} FROM ${text})`, [column, characters], ofText(name));
}

/**
 * Takes spaces, or the given characters, off both ends. Tabs and line breaks stay.
 * @example
 * await spark.range(1).select({ x: trim(lit(' a ')) }).first(); // => { x: 'a' }
 */
export function trim<A extends ColumnOrName, B extends ColumnOrName = never>(
  column: A,
  characters?: B,
): Computed<string | null, A | B> {
  return trimmed('trim', 'BOTH', column, characters);
}

/**
 * Takes spaces, or the given characters, off the start.
 * @example
 * await spark.range(1).select({ x: ltrim(lit('007'), lit('0')) }).first(); // => { x: '7' }
 */
export function ltrim<A extends ColumnOrName, B extends ColumnOrName = never>(
  column: A,
  characters?: B,
): Computed<string | null, A | B> {
  return trimmed('ltrim', 'LEADING', column, characters);
}

/**
 * Takes spaces, or the given characters, off the end.
 * @example
 * await spark.range(1).select({ x: rtrim(lit(' a ')) }).first(); // => { x: ' a' }
 */
export function rtrim<A extends ColumnOrName, B extends ColumnOrName = never>(
  column: A,
  characters?: B,
): Computed<string | null, A | B> {
  return trimmed('rtrim', 'TRAILING', column, characters);
}

function padded(name: string, column: unknown, width: unknown, padding: unknown) {
  return scalar(name, [column, columnOrConstant(width), constant(padding)], (given, givenWidth, filler) => {
    if (isBinary(given.type) && isBinary(filler.type)) throw wrongType('text to pad', given.type);
    const [text, size] = [asText(given), `greatest(${asInt(givenWidth)}, 0)`];
    const sql = `CASE WHEN ${asText(filler)} = '' THEN left(${text}, ${size}) ELSE ${name}(${text}, ${size}, ${asText(filler)}) END`;
    return nullIfAnyNull([givenWidth], sql);
  });
}

/**
 * Pads the start to a width. Longer text is cut to it.
 * @example
 * await spark.range(1).select({ x: lpad(lit('7'), 3, '0') }).first(); // => { x: '007' }
 */
export function lpad<A extends ColumnOrName, B extends ColumnOrName | number, C extends AnyColumn | string>(
  column: A,
  width: B,
  padding: C,
): Computed<string | null, A | B | ColumnIn<C>> {
  return padded('lpad', column, width, padding);
}

/**
 * Pads the end to a width. Longer text is cut to it.
 * @example
 * await spark.range(1).select({ x: rpad(lit('7'), 3, '.') }).first(); // => { x: '7..' }
 */
export function rpad<A extends ColumnOrName, B extends ColumnOrName | number, C extends AnyColumn | string>(
  column: A,
  width: B,
  padding: C,
): Computed<string | null, A | B | ColumnIn<C>> {
  return padded('rpad', column, width, padding);
}

/**
 * Joins texts, or arrays. If any is null, so is the result.
 * @example
 * await spark.range(1).select({ x: concat(lit('a'), lit('b')) }).first(); // => { x: 'ab' }
 */
export function concat<A extends ColumnOrName[]>(
  ...columns: A
): Computed<JoinedOf<TypeOf<A[number]>> | null, A[number]> {
  return variadic('concat', columns, (...parts) => {
    const isAllBinary = parts.every(({ type }) => isBinary(type));
    const joined = parts.some(({ type }) => type.kind === 'list')
      ? unify(parts)
      : parts.map(isAllBinary ? asBinary : asText);
    return parts.length === 0 ? new Typed("''", STRING) : new Typed(`(${joined.join(' || ')})`, joined[0].type);
  });
}

/**
 * Joins texts, and arrays of them, with a separator. Nulls are left out.
 * @example
 * await spark.range(1).select({ x: concatWs('-', lit('a'), lit(null), lit('b')) }).first(); // => { x: 'a-b' }
 */
export function concatWs<A extends ColumnOrName[]>(separator: string, ...columns: A): Computed<string, A[number]> {
  return variadic('concat_ws', [constant(separator), ...columns], (between, ...parts) => {
    const isList = ({ type }: Typed) => type.kind === 'list';
    if (parts.length > 0 && !parts.some(isList)) return `concat_ws(${[between, ...parts].map(asText).join(', ')})`;
    const lists = parts.map((part) => (isList(part) ? cast(part, listOf(STRING)) : `[${asText(part)}]`));
    return joinSql(`list_concat(${['CAST([] AS VARCHAR[])', ...lists].join(', ')})`, quoteText(separator));
  });
}

/**
 * Gives a part of the text, or of binary data. A negative position counts from the end.
 * @example
 * await spark.range(1).select({ x: substring(lit('bolt'), -3, 2) }).first(); // => { x: 'ol' }
 */
export function substring<A extends ColumnOrName, B extends ColumnOrName | number, C extends ColumnOrName | number>(
  column: A,
  position: B,
  length: C,
): Computed<PartOf<TypeOf<A>> | null, A | B | C> {
  return scalar('substring', [column, position, length].map(columnOrConstant), substringSql);
}

/**
 * Works like `substring`, but with no length it gives all the rest.
 * @example
 * await spark.range(1).select({ x: substr(lit('bolt'), 2) }).first(); // => { x: 'olt' }
 */
export function substr<
  A extends ColumnOrName,
  B extends ColumnOrName | number,
  C extends ColumnOrName | number = never,
>(column: A, position: B, length?: C): Computed<PartOf<TypeOf<A>> | null, A | B | C> {
  return scalar('substr', [column, position, length ?? 2 ** 31 - 1].map(columnOrConstant), substringSql);
}

function endOfText(name: string): Template {
  return (text, count) => nullIfAnyNull([count], `${name}(${asText(text)}, greatest(${asInt(count)}, 0))`);
}

/**
 * Gives the first characters.
 * @example
 * await spark.range(1).select({ x: left(lit('bolt'), 2) }).first(); // => { x: 'bo' }
 */
export function left<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  count: B,
): Computed<PartOf<TypeOf<A>> | null, A | B> {
  return scalar('left', [column, columnOrConstant(count)], (value, size) =>
    isBinary(value.type) ? substringSql(value, new Typed('1', INT), size) : endOfText('left')(value, size),
  );
}

/**
 * Gives the last characters.
 * @example
 * await spark.range(1).select({ x: right(lit('bolt'), 2) }).first(); // => { x: 'lt' }
 */
export function right<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  count: B,
): Computed<string | null, A | B> {
  return scalar('right', [column, columnOrConstant(count)], endOfText('right'));
}

function canOverlapItself(delimiter: string): boolean {
  return Array.from(delimiter).some((_, index) => index > 0 && delimiter.startsWith(delimiter.slice(index)));
}

/** Spark counts matches that overlap, so `:::` holds `::` twice. */
function besideOverlapping(text: Typed, delimiter: string, count: number): string {
  const isMatch = `substring(${text}, place, length(${delimiter})) = ${delimiter}`;
  const place = `list_extract(list_filter(range(1, length(${text}) + 1), lambda place: ${isMatch}), ${count})`;
  const kept = count > 0 ? `left(${text}, ${place} - 1)` : `substring(${text}, ${place} + length(${delimiter}))`;
  return `coalesce(${kept}, ${text})`;
}

/**
 * Gives the text before the nth delimiter. For a negative count it gives the text after the nth from the end.
 * @example
 * await spark.range(1).select({ x: substringIndex(lit('a.b.c'), '.', 2) }).first(); // => { x: 'a.b' }
 */
export function substringIndex<A extends ColumnOrName>(
  column: A,
  delimiter: string,
  count: number,
): Computed<string | null, A> {
  checkInteger('The count', count);
  return scalar('substring_index', [column, constant(delimiter), constant(count)], (text) => {
    const between = quoteText(delimiter);
    if (count === 0 || delimiter === '') return `left(${asText(text)}, 0)`;
    if (canOverlapItself(delimiter)) return besideOverlapping(asText(text), between, count);
    const pieces = `string_split(${asText(text)}, ${between})`;
    const kept = count > 0 ? `${pieces}[:${count}]` : `list_reverse(list_reverse(${pieces})[:${-count}])`;
    return `array_to_string(${kept}, ${between})`;
  });
}

/**
 * Gives the position of a part in the text, or 0 if it is not there.
 * @example
 * await spark.range(1).select({ x: instr(lit('bolt'), 'l') }).first(); // => { x: 3 }
 */
export function instr<A extends ColumnOrName, B extends AnyColumn | string>(
  column: A,
  part: B,
): Computed<Int | null, A | ColumnIn<B>> {
  return scalar('instr', [column, constant(part)], (...texts) => typedAs(ofText('instr')(...texts), INT));
}

/**
 * Gives the position of a part in the text, at or after `start`, or 0 if it is not there.
 * @example
 * await spark.range(1).select({ x: locate('a', lit('banana'), 3) }).first(); // => { x: 4 }
 */
export function locate<A extends ColumnOrName>(part: string, column: A, start = 1): Computed<Int | null, A> {
  checkInteger('The start', start);
  return scalar('locate', [constant(part), column, constant(start)], (sought, given) => {
    const text = asText(given);
    if (start < 1 || part === '') return typedAs(nullIfAnyNull([text], start < 1 ? '0' : '1'), INT);
    const found = `instr(substr(${text}, ${start}), ${sought})`;
    return typedAs(`if(${found} = 0, 0, ${found} + ${start - 1})`, INT);
  });
}

/**
 * Tests whether the text holds another.
 * @example
 * await spark.range(1).select({ x: contains(lit('bolt'), lit('ol')) }).first(); // => { x: true }
 */
export function contains<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  part: B,
): Computed<boolean | null, A | B> {
  return scalar('contains', [column, part], textTest('contains'));
}

/**
 * Tests whether the text starts with another.
 * @example
 * await spark.range(1).select({ x: startsWith(lit('bolt'), lit('bo')) }).first(); // => { x: true }
 */
export function startsWith<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  prefix: B,
): Computed<boolean | null, A | B> {
  return scalar('startswith', [column, prefix], textTest('starts_with'));
}

/**
 * Tests whether the text ends with another.
 * @example
 * await spark.range(1).select({ x: endsWith(lit('bolt'), lit('bo')) }).first(); // => { x: false }
 */
export function endsWith<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  suffix: B,
): Computed<boolean | null, A | B> {
  return scalar('endswith', [column, suffix], textTest('ends_with'));
}

/**
 * Replaces every occurrence of a text, by default with nothing.
 * @example
 * await spark.range(1).select({ x: replace(lit('a-b'), lit('-'), lit('+')) }).first(); // => { x: 'a+b' }
 */
export function replace<A extends ColumnOrName, B extends ColumnOrName, C extends ColumnOrName = never>(
  column: A,
  search: B,
  replacement?: C,
): Computed<string | null, A | B | C> {
  return scalar('replace', [column, search, replacement ?? constant('')], ofText('replace'));
}

/**
 * Replaces each character of `from` with the one at its place in `to`, or with nothing if `to` is shorter.
 * @example
 * await spark.range(1).select({ x: translate(lit('1,5 €'), ', €', '.') }).first(); // => { x: '1.5' }
 */
export function translate<A extends ColumnOrName>(column: A, from: string, to: string): Computed<string | null, A> {
  return scalar('translate', [column, constant(from), constant(to)], ofText('translate'));
}

/**
 * Writes a text over a part of another. By default that part is as long as the new text.
 * @example
 * await spark.range(1).select({ x: overlay(lit('123456'), lit('**'), 3) }).first(); // => { x: '12**56' }
 */
export function overlay<
  A extends ColumnOrName,
  B extends ColumnOrName,
  C extends ColumnOrName | number,
  D extends ColumnOrName | number = never,
>(column: A, replacement: B, position: C, length?: D): Computed<PartOf<TypeOf<A>> | null, A | B | C | D> {
  return scalar(
    'overlay',
    [column, replacement, position, length ?? -1].map(columnOrConstant),
    (text, part, start, count) => {
      const number = (sql: Sql) => new Typed(`(${sql})`, BIGINT);
      const replaced = `if(${asBigint(count)} < 0, ${lengthSql(part)}, ${asBigint(count)})`;
      const before = substringSql(text, number('1'), number(`${asBigint(start)} - 1`));
      const after = substringSql(text, number(`${asBigint(start)} + ${replaced}`), number(String(2 ** 31 - 1)));
      return `(${before} || ${isBinary(text.type) ? asBinary(part) : asText(part)} || ${after})`;
    },
  );
}

/**
 * Repeats the text.
 * @example
 * await spark.range(1).select({ x: repeat(lit('ab'), 2) }).first(); // => { x: 'abab' }
 */
export function repeat<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  count: B,
): Computed<string | null, A | B> {
  return scalar(
    'repeat',
    [column, columnOrConstant(count)],
    (text, times) => `repeat(${asText(text)}, ${asInt(times)})`,
  );
}

/**
 * Reverses text, or an array.
 * @example
 * await spark.range(1).select({ x: reverse(lit('abc')) }).first(); // => { x: 'cba' }
 */
export function reverse<A extends ColumnOrName>(column: A): Computed<JoinedOf<TypeOf<A>> | null, A> {
  return scalar('reverse', [column], (value) => {
    if (value.type.kind === 'list') return `list_reverse(${value})`;
    const text = asText(value);
    // DuckDB keeps a letter and its accents together, and Spark reverses code points.
    const ofCodePoints = `array_to_string(list_reverse(string_split(${text}, '')), '')`;
    return `if(strlen(${text}) = length(${text}), reverse(${text}), ${ofCodePoints})`;
  });
}

/**
 * Gives the code point of the first character, or 0 for empty text.
 * @example
 * await spark.range(1).select({ x: ascii(lit('A')) }).first(); // => { x: 65 }
 */
export function ascii<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('ascii', [column], ofText('ascii'));
}

/**
 * Gives the character with a code from 0 to 255. A larger code is taken modulo 256.
 * @example
 * await spark.range(1).select({ x: char(lit(65)) }).first(); // => { x: 'A' }
 */
export function char<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar(
    'char',
    [column],
    (code) => `if(${asBigint(code)} < 0, '', chr(CAST(${asBigint(code)} & 255 AS INTEGER)))`,
  );
}

/**
 * Counts the characters that must be added, removed or changed to turn one text into another.
 * @example
 * await spark.range(1).select({ x: levenshtein(lit('kitten'), lit('sitting')) }).first(); // => { x: 3 }
 */
export function levenshtein<A extends ColumnOrName, B extends ColumnOrName>(a: A, b: B): Computed<Int | null, A | B> {
  return scalar('levenshtein', [a, b], (...given) => {
    const [x, y] = given.map(asText);
    // DuckDB compares bytes, so each distinct character of other text is first replaced with one of ASCII.
    const alphabet = `array_to_string(list_distinct(string_split(${x} || ${y}, '')), '')`;
    const narrowed = (text: Typed) =>
      `translate(${text}, alphabet, array_to_string(list_transform(range(128), lambda code: chr(CAST(code AS INTEGER))), ''))`;
    const ofWide = failIf(
      'length(alphabet) > 128',
      'levenshtein takes up to 128 distinct characters.',
      `levenshtein(${narrowed(x)}, ${narrowed(y)})`,
    );
    return typedAs(
      `if(strlen(${x} || ${y}) = length(${x} || ${y}), levenshtein(${x}, ${y}), ${withValues({ alphabet }, ofWide)})`,
      INT,
    );
  });
}

/**
 * Cuts the text at a delimiter, and gives the nth piece, or `''` if there is none. A negative n counts from the end.
 * @example
 * await spark.range(1).select({ x: splitPart(lit('a.b.c'), lit('.'), -1) }).first(); // => { x: 'c' }
 */
export function splitPart<A extends ColumnOrName, B extends ColumnOrName, C extends ColumnOrName | number>(
  column: A,
  delimiter: B,
  n: C,
): Computed<string | null, A | B | C> {
  return scalar('split_part', [column, delimiter, columnOrConstant(n)], (text, between, index) => {
    const pieces = `if(${asText(between)} = '', [${asText(text)}], string_split(${asText(text)}, ${asText(between)}))`;
    const piece = failIf(
      `${asInt(index)} = 0`,
      'The index 0 is invalid: pieces count from 1.',
      `coalesce(list_extract(${pieces}, ${asInt(index)}), '')`,
    );
    return nullIfAnyNull([text, between, index], piece);
  });
}
