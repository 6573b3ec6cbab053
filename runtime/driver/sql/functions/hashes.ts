// These hashes give Spark's values. DuckDB has none of them, so they run in JavaScript.
import { callSite } from '../../../shared/closure/call-site.js';
import { capture } from '../../../shared/closure/capture.js';
import { sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { crc32Of, murmur3Of, soundexOf, xxHash64Of } from '../../../shared/sql/values/hashes.js';
import { check } from '../../arguments.js';
import type { ColumnOrName, Int } from '../columns/column-types.js';
import { columnExpressions, columnOf, type Computed } from '../columns/column.js';
import { apply, type Template } from '../expressions/call.js';
import { asBinary, asText } from '../expressions/cast.js';
import { expandAll, Typed } from '../expressions/expression.js';
import { fieldSql, structSql, type Sql } from '../expressions/snippets.js';
import * as types from '../expressions/types.js';
import { UserFunction } from '../query/user-function.js';

/** Spark keeps a decimal of up to this many digits in a 64-bit integer. */
const MAX_LONG_DIGITS = 18;

interface Definition {
  name: string;
  compute: (...values: never[]) => unknown;
  type: DataType;
  /** Gives the SQL of an argument in the form that `compute` takes. */
  prepare: (operand: Typed) => Sql;
}

function inJavaScript({ name, compute, type, prepare }: Definition, columns: unknown[]) {
  check(columns.length > 0, `What ${name} takes`, 'at least one column', columns);
  const operands = columnExpressions(columns);
  const definition = new UserFunction(capture(compute, callSite()), sqlOfType(type));
  const template: Template = (...given) => new Typed(`${definition.name}(${given.map(prepare).join(', ')})`, type);
  return columnOf({
    async resolve(scope) {
      const value = await apply(name, await expandAll(operands, scope), template, scope);
      scope.inputs.push(definition);
      return { ...value, traits: { ...value.traits, isVolatile: true } };
    },
  });
}

/** Gives the SQL of a `Hashable` with the bytes that Spark has for the value. */
function hashable(value: Typed): Sql {
  const { type } = value;
  if (type.kind === 'list') return `list_transform(${value}, lambda item: ${hashable(new Typed('item', type.item))})`;
  if (type.kind === 'struct') {
    const fields = type.fields.map((field) => hashable(new Typed(fieldSql(value, field.name), field.type)));
    return structSql([['fields', structSql(fields.map((field, index) => [`field${index}`, field]))]]);
  }
  if (type.kind === 'decimal') {
    const digits = `replace(CAST(${value} AS VARCHAR), '.', '')`;
    if (type.precision <= MAX_LONG_DIGITS) return `CAST(${digits} AS BIGINT)`;
    return structSql([['bigInteger', `CAST(${digits} AS HUGEINT)`]]);
  }
  const sql = sqlOfType(type);
  if (types.isString(type) || types.isNull(type)) return `CAST(${value} AS VARCHAR)`;
  if (types.isBinary(type)) return value;
  if (types.isFloating(type)) return structSql([[sql.toLowerCase(), value]]);
  if (types.isDate(type)) return `CAST(${value} - DATE '1970-01-01' AS INTEGER)`;
  if (types.isTimestamp(type)) return `epoch_us(${value})`;
  if (/^(BOOLEAN|U?TINYINT|U?SMALLINT|INTEGER)$/.test(sql)) return `CAST(${value} AS INTEGER)`;
  if (types.isInteger(type)) return `CAST(${value} AS BIGINT)`;
  throw types.wrongType('numbers, text, bytes, times, arrays or structs', type);
}

/**
 * Gives Spark's 32-bit Murmur3 hash of the columns together. It depends on their types, and a null changes nothing.
 * @example
 * await spark.range(1).select({ x: hash(lit('ABC')) }).first(); // => { x: -757602832 }
 */
export function hash<C extends ColumnOrName[]>(...columns: C): Computed<Int, C[number]> {
  return inJavaScript({ name: 'hash', compute: murmur3Of, type: types.INT, prepare: hashable }, columns);
}

/**
 * Works like `hash`, but gives the 64 bits of xxHash.
 * @example
 * await spark.range(1).select({ x: xxhash64(lit('ABC')) }).first(); // => { x: 4105715581806190027n }
 */
export function xxhash64<C extends ColumnOrName[]>(...columns: C): Computed<bigint, C[number]> {
  return inJavaScript({ name: 'xxhash64', compute: xxHash64Of, type: types.BIGINT, prepare: hashable }, columns);
}

/**
 * Gives the CRC-32 checksum of text or bytes.
 * @example
 * await spark.range(1).select({ x: crc32(lit('ABC')) }).first(); // => { x: 2743272264n }
 */
export function crc32<A extends ColumnOrName>(column: A): Computed<bigint | null, A> {
  return inJavaScript({ name: 'crc32', compute: crc32Of, type: types.BIGINT, prepare: asBinary }, [column]);
}

/**
 * Gives a code that English names share if they sound alike. Text that begins with none of A to Z stays as it is.
 * @example
 * await spark.range(1).select({ x: soundex(lit('Rupert')) }).first(); // => { x: 'R163' }
 */
export function soundex<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return inJavaScript({ name: 'soundex', compute: soundexOf, type: types.STRING, prepare: asText }, [column]);
}
