// These functions compute hashes, and convert between text and bytes.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { check } from '../../arguments.js';
import type { ColumnOrName } from '../columns/column-types.js';
import { Column, type Computed } from '../columns/column.js';
import { asBigint, asBinary, asText } from '../expressions/cast.js';
import { withValues } from '../expressions/snippets.js';
import { isNumeric } from '../expressions/types.js';
import { constant, scalar } from './define.js';

/**
 * Gives the MD5 hash, in hexadecimal.
 * @example
 * await spark.range(1).select({ x: md5(lit('a')) }).first(); // => { x: '0cc175b9c0f1b6a831c399e269772661' }
 */
export function md5<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('md5', [column], (value) => `md5(${asBinary(value)})`);
}

/**
 * Gives the SHA-1 hash, in hexadecimal.
 * @example
 * await spark.range(1).select({ x: sha1(lit('a')) }).first(); // => { x: '86f7e437faa5a7fce15d1ddcb9eaeaea377667b8' }
 */
export function sha1<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('sha1', [column], (value) => `sha1(${asBinary(value)})`);
}

/**
 * Gives the SHA-256 hash, in hexadecimal. The other lengths of SHA-2 need a `udf`.
 * @example
 * await spark.range(1).select({ x: left(sha2(lit('a'), 256), 8) }).first(); // => { x: 'ca978112' }
 */
export function sha2<A extends ColumnOrName>(column: A, bits: 256 | 0): Computed<string | null, A> {
  check(bits === 256 || bits === 0, 'The length of sha2', '256', bits);
  return scalar('sha2', [column, constant(bits)], (value) => `sha256(${asBinary(value)})`);
}

/**
 * Writes text or bytes in Base64. As in Spark, a line ends after each 76 characters.
 * @example
 * await spark.range(1).select({ x: base64(lit('abc')) }).first(); // => { x: 'YWJj' }
 */
export function base64<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar(
    'base64',
    [column],
    (value) => `array_to_string(regexp_extract_all(base64(${asBinary(value)}), '.{1,76}'), ${quoteText('\r\n')})`,
  );
}

/**
 * Reads Base64 as bytes.
 * @example
 * await spark.range(1).select({ x: unbase64(lit('YWJj')).cast('string') }).first(); // => { x: 'abc' }
 */
export function unbase64<A extends ColumnOrName>(column: A): Computed<Uint8Array | null, A> {
  return scalar('unbase64', [column], (text) => {
    const digits = `regexp_replace(${asText(text)}, '[^A-Za-z0-9+/]', '', 'g')`;
    return withValues({ digits }, "from_base64(digits || repeat('=', (4 - length(digits) % 4) % 4))");
  });
}

/**
 * Writes an integer, text or bytes in hexadecimal.
 * @example
 * await spark.range(1).select({ x: hex(lit(255)) }).first(); // => { x: 'FF' }
 */
export function hex<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('hex', [column], (value) => `hex(${isNumeric(value.type) ? asBigint(value) : asBinary(value)})`);
}

/**
 * Reads hexadecimal as bytes, and gives null for other text.
 * @example
 * await spark.range(1).select({ x: unhex(lit('FF')) }).first(); // => { x: new Uint8Array([255]) }
 */
export function unhex<A extends ColumnOrName>(column: A): Computed<Uint8Array | null, A> {
  return scalar(
    'unhex',
    [column],
    (text) => `CASE WHEN regexp_full_match(${asText(text)}, '[0-9a-fA-F]*') THEN unhex(${asText(text)}) END`,
  );
}

function checkCharset(charset: string): Column {
  check(/^utf-?8$/i.test(charset), 'The character set', 'UTF-8', charset);
  return constant(charset);
}

/**
 * Gives the bytes of text. The character set must be UTF-8.
 * @example
 * await spark.range(1).select({ x: encode(lit('a'), 'UTF-8') }).first(); // => { x: new Uint8Array([97]) }
 */
export function encode<A extends ColumnOrName>(column: A, charset: string): Computed<Uint8Array | null, A> {
  return scalar('encode', [column, checkCharset(charset)], (text) => asBinary(text));
}

/**
 * Reads bytes as text. The character set must be UTF-8.
 * @example
 * await spark.range(1).select({ x: decode(unhex(lit('61')), 'UTF-8') }).first(); // => { x: 'a' }
 */
export function decode<A extends ColumnOrName>(column: A, charset: string): Computed<string | null, A> {
  return scalar('decode', [column, checkCharset(charset)], (bytes) => asText(bytes));
}

/**
 * Encodes text as a field of an HTML form, with `+` for a space.
 * @example
 * await spark.range(1).select({ x: urlEncode(lit('a b&c')) }).first(); // => { x: 'a+b%26c' }
 */
export function urlEncode<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar(
    'url_encode',
    [column],
    (text) => `replace(replace(replace(url_encode(${asText(text)}), '%20', '+'), '%2A', '*'), '~', '%7E')`,
  );
}

/**
 * Decodes a field of an HTML form.
 * @example
 * await spark.range(1).select({ x: urlDecode(lit('a+b%26c')) }).first(); // => { x: 'a b&c' }
 */
export function urlDecode<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('url_decode', [column], (text) => `url_decode(replace(${asText(text)}, '+', ' '))`);
}
