// This file implements Spark's casts under ANSI mode. DuckDB's own round where Spark cuts, and take text that Spark
// refuses. The SQL of each cast holds its operand once, so that a cast never makes a query compute it twice.
import { withGmtOffsets } from '../../../shared/sql/database/time-zones.js';
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { simpleType, sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { datesBesideEachOther } from './constants.js';
import { Typed } from './expression.js';
import { fieldSql, structSql, withValues } from './snippets.js';
import { textSql } from './to-text.js';
import * as types from './types.js';

type CastWord = 'CAST' | 'TRY_CAST';

const PLAIN_TIME = /^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?$/;
const SPACES = String.raw`[\x00-\x20]*`;
const DAY = String.raw`\d{4,6}-\d\d?-\d\d?`;
const LOCAL_TIME = String.raw`${DAY}[ T] *\d\d?:\d\d?(?::\d\d?(?:\.\d*)?)?`;
const OFFSET = String.raw`[Zz]|[+-](?:0\d|1[0-8])(?::?\d\d){0,2}`;

export function cast(value: Typed, type: DataType, word: CastWord = 'CAST'): Typed {
  if (types.isSame(value.type, type)) return value;
  const sql = types.isSame(type, types.STRING)
    ? textSql(value)
    : `${word}(${prepared(value, type, word)} AS ${sqlOfType(type)})`;
  return new Typed(sql, type);
}

/** Gives SQL of which DuckDB's own cast makes what Spark's would. */
function prepared(value: Typed, type: DataType, word: CastWord): string {
  const from = value.type;
  if (types.isNull(from)) return value.sql;
  if (types.isString(from) && (type.kind === 'simple' || type.kind === 'decimal')) return preparedText(value, type);
  if (from.kind === 'list' || from.kind === 'map' || from.kind === 'struct') return preparedNested(value, type, word);
  if (types.isNumeric(from) && types.isTimestamp(type)) {
    return `make_timestamptz(${word}(trunc(${cast(value, { kind: 'decimal', precision: 30, scale: 7 }, word)} * 1000000) AS BIGINT))`;
  }
  if (types.isTimestamp(from) && types.isNumeric(type)) {
    const seconds = `(epoch_us(${value}) * 0.000001)`;
    return types.isInteger(type) ? `floor(${seconds})` : seconds;
  }
  if (types.isNumeric(from) && types.isNumeric(type)) return preparedNumber(value, type);
  const isNumberOrFlag = (each: DataType) => types.isNumeric(each) || types.isBoolean(each);
  const isTime = (each: DataType) => types.isDate(each) || types.isTimestamp(each);
  const isRefused = (isNumberOrFlag(from) && isTime(type)) || (isTime(from) && isNumberOrFlag(type));
  if (isRefused || (type.kind !== 'simple' && type.kind !== 'decimal')) throw cannotCast(from, type);
  return value.sql;
}

function cannotCast(from: DataType, to: DataType): Error {
  return types.typeMismatch(`There is no cast from ${nameOfType(from)} to ${nameOfType(to)}.`);
}

function preparedNumber(value: Typed, type: DataType): string {
  if (types.isInteger(type) && !types.isInteger(value.type)) return `trunc(${value})`;
  if (!types.isFloating(value.type) || types.isSame(type, types.DOUBLE)) return value.sql;
  if (type.kind !== 'decimal') {
    return withValues({ given: value }, "coalesce(TRY_CAST(given AS FLOAT), given * CAST('Infinity' AS DOUBLE))");
  }
  // Spark rounds the digits that a double prints as, so 1.005 becomes 1.01. It makes null of NaN and infinities.
  return withValues({ given: cast(value, types.DOUBLE) }, 'CASE WHEN isfinite(given) THEN CAST(given AS VARCHAR) END');
}

function matches(pattern: string): string {
  return `regexp_full_match(given, '${SPACES}(?:${pattern})${SPACES}')`;
}

/** DuckDB wants two digits and no space in an offset, and a space before the name of a zone. */
function timestampBranches(type: DataType): string {
  const local = `regexp_extract(given, '${LOCAL_TIME}')`;
  const zone = `regexp_extract(given, '${LOCAL_TIME} *([!-~]*)', 1)`;
  const named = `${local} || ' ' || ${withGmtOffsets(zone)}`;
  // For a type with no zone, DuckDB would drop any word after the time, such as PM.
  const isZone = types.isSame(type, types.TIMESTAMP) ? 'TRUE' : `TRY_CAST(${named} AS TIMESTAMPTZ) IS NOT NULL`;
  return String.raw`WHEN ${matches(`${DAY}|${LOCAL_TIME}(?:${OFFSET})?`)} THEN trim(given)
    WHEN ${matches(String.raw`${DAY}[ T]\d\d?`)} THEN trim(given) || ':00:00'
    WHEN ${matches(String.raw`${LOCAL_TIME} *(?:${OFFSET}|[+-]\d(?::\d\d)?)`)}
      THEN ${local} || regexp_replace(${zone}, '^([+-])(\d(?::|$))', '\10\2')
    WHEN ${matches(`${LOCAL_TIME} *[A-Za-z][!-~]*`)} AND ${isZone} THEN ${named}`;
}

/** Text that Spark refuses is put in quotes, so that DuckDB's cast refuses it too, and names it. */
function preparedText(value: Typed, type: DataType): string {
  const choose = (branches: string) => {
    return withValues({ given: cast(value, types.STRING) }, `CASE ${branches} ELSE '"' || given || '"' END`);
  };
  if (types.isInteger(type)) return choose(`WHEN ${matches(String.raw`[+-]?\d+`)} THEN given`);
  if (types.isNumeric(type)) return choose("WHEN NOT contains(given, '_') THEN given");
  if (types.isBoolean(type)) return `trim(${value}, ${quoteText(' \t\r\n')})`;
  if (types.isBinary(type)) return `encode(${value})`;
  if (!types.isDate(type) && !types.isTimestamp(type)) return value.sql;
  // A plain constant stays one, so that a comparison with it can skip files.
  if (PLAIN_TIME.test(String(value.literal?.value))) return value.sql;
  const whole = types.isDate(type)
    ? `WHEN ${matches(`${DAY}(?:[ T].*)?`)} THEN regexp_extract(given, '${DAY}')`
    : timestampBranches(type);
  return choose(`${whole}
    WHEN ${matches(String.raw`\d{4}-\d\d?`)} THEN trim(given) || '-01'
    WHEN ${matches(String.raw`\d{4}`)} THEN trim(given) || '-01-01'`);
}

function preparedNested(value: Typed, type: DataType, word: CastWord): string {
  const from = value.type;
  const part = (sql: string, partFrom: DataType, partTo: DataType) => cast(new Typed(sql, partFrom), partTo, word);
  if (from.kind === 'list' && type.kind === 'list') {
    return `list_transform(${value}, lambda item: ${part('item', from.item, type.item)})`;
  }
  if (from.kind === 'map' && type.kind === 'map') {
    const entry = structSql([
      ['key', part(fieldSql('item', 'key'), from.key, type.key)],
      ['value', part(fieldSql('item', 'value'), from.value, type.value)],
    ]);
    return `map_from_entries(list_transform(map_entries(${value}), lambda item: ${entry}))`;
  }
  if (from.kind !== 'struct' || type.kind !== 'struct' || from.fields.length !== type.fields.length) {
    throw cannotCast(from, type);
  }
  // Spark matches fields by position, and DuckDB by name.
  const fields = from.fields.map((field, index) => {
    const target = type.fields[index];
    return [target.name, part(fieldSql('whole', field.name), field.type, target.type)] as const;
  });
  return withValues({ whole: value }, `CASE WHEN whole IS NOT NULL THEN ${structSql(fields)} END`);
}

/** Casts all the values to their common type, for a result that may be any of them. */
export function unify(values: readonly Typed[]): Typed[] {
  const unified = unifyByPosition(values);
  values.forEach((value, index) => types.refuseMovedFields(value.type, unified[index].type));
  return unified;
}

/** Works like `unify`, but takes structs whatever their fields are named, as Spark's comparisons do. */
export function unifyByPosition(values: readonly Typed[]): Typed[] {
  const given = datesBesideEachOther(values);
  const type = types.commonType(given.map((value) => value.type));
  return given.map((value) => cast(value, type));
}

/** Makes the cast that Spark adds where a function takes one type and is given another. */
function implicitCast(type: DataType, expected: string, accepts: (from: DataType) => boolean) {
  return (value: Typed): Typed => {
    if (types.isNull(value.type) || accepts(value.type)) return cast(value, type);
    throw types.wrongType(expected, value.type);
  };
}

const isNumberOrText = (type: DataType) => types.isNumeric(type) || types.isString(type);
const isTimeOrText = (type: DataType) => types.isDate(type) || types.isTimestamp(type) || types.isString(type);
const toTimestamp = implicitCast(types.TIMESTAMP, 'a timestamp', isTimeOrText);

export const asText = implicitCast(types.STRING, 'a string', (type) => ['simple', 'decimal'].includes(type.kind));
export const asDouble = implicitCast(types.DOUBLE, 'a number', isNumberOrText);
export const asInt = implicitCast(types.INT, 'an integer', isNumberOrText);
export const asBigint = implicitCast(types.BIGINT, 'an integer', isNumberOrText);
export const asBoolean = implicitCast(types.BOOLEAN, 'a condition', types.isBoolean);
export const asDate = implicitCast(types.DATE, 'a date', isTimeOrText);

export function asTimestamp(value: Typed): Typed {
  return types.isTimestamp(value.type) ? value : toTimestamp(value);
}

/** Gives the time that a clock in the session's zone shows. */
export function wallClock(value: Typed): Typed {
  return cast(types.isDate(value.type) ? value : asTimestamp(value), simpleType('TIMESTAMP'));
}

export function asNumber(value: Typed): Typed {
  return types.isNumeric(value.type) ? value : asDouble(value);
}

export function asBinary(value: Typed): Typed {
  return types.isBinary(value.type) ? value : cast(asText(value), types.BINARY);
}

export function itemTypeOf({ type }: { type: DataType }): DataType {
  if (type.kind !== 'list') throw types.wrongType('an array', type);
  return type.item;
}

export function mapTypeOf({ type }: { type: DataType }): DataType & { kind: 'map' } {
  if (type.kind !== 'map') throw types.wrongType('a map', type);
  return type;
}
