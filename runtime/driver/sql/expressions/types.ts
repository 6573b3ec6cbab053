// These are Spark's rules for bringing two types to one, under ANSI mode.
import { BrazierError } from '../../../shared/errors.js';
import {
  MAX_PRECISION,
  NULL_TYPE,
  simpleType,
  sqlOfType,
  TIMESTAMP as TIMESTAMP_SQL,
} from '../../../shared/sql/values/data-type.js';
import type { DataType, DecimalType } from '../../../shared/sql/values/data-type.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { sameName } from './names.js';

export const BOOLEAN = simpleType('BOOLEAN');
export const INT = simpleType('INTEGER');
export const BIGINT = simpleType('BIGINT');
export const DOUBLE = simpleType('DOUBLE');
export const STRING = simpleType('VARCHAR');
export const BINARY = simpleType('BLOB');
export const DATE = simpleType('DATE');
export const TIMESTAMP = simpleType(TIMESTAMP_SQL);
export const NULL = simpleType(NULL_TYPE);

const LEAST_REDUCED_SCALE = 6;

/** This gives the digits of the decimal that each integer type becomes, and the signed type that holds it. */
const INTEGER_TYPES: Record<string, { digits: number; signed: string } | undefined> = {
  TINYINT: { digits: 3, signed: 'TINYINT' },
  UTINYINT: { digits: 5, signed: 'SMALLINT' },
  SMALLINT: { digits: 5, signed: 'SMALLINT' },
  USMALLINT: { digits: 10, signed: 'INTEGER' },
  INTEGER: { digits: 10, signed: 'INTEGER' },
  UINTEGER: { digits: 20, signed: 'BIGINT' },
  BIGINT: { digits: 20, signed: 'BIGINT' },
  UBIGINT: { digits: 21, signed: 'HUGEINT' },
  HUGEINT: { digits: 38, signed: 'HUGEINT' },
  UHUGEINT: { digits: 38, signed: 'HUGEINT' },
};

function simpleSql(type: DataType): string {
  return type.kind === 'simple' ? type.sql : '';
}

export const isSame = (a: DataType, b: DataType) => a === b || sqlOfType(a) === sqlOfType(b);
export const isNull = (type: DataType) => simpleSql(type) === NULL_TYPE;
export const isBoolean = (type: DataType) => simpleSql(type) === 'BOOLEAN';
export const isBinary = (type: DataType) => simpleSql(type) === 'BLOB';
export const isDate = (type: DataType) => simpleSql(type) === 'DATE';
export const isInterval = (type: DataType) => simpleSql(type) === 'INTERVAL';
export const isTimestamp = (type: DataType) => simpleSql(type).startsWith('TIMESTAMP');
export const isString = (type: DataType) => /^(VARCHAR|JSON|ENUM)/.test(simpleSql(type));
export const isInteger = (type: DataType) => INTEGER_TYPES[simpleSql(type)] !== undefined;
export const isFloating = (type: DataType) => /^(FLOAT|DOUBLE)$/.test(simpleSql(type));
export const isNumeric = (type: DataType) => isInteger(type) || isFloating(type) || type.kind === 'decimal';

export function listOf(item: DataType): DataType {
  return { kind: 'list', item };
}

export function typeMismatch(problem: string): BrazierError {
  return new BrazierError('TYPE_MISMATCH', problem);
}

export function wrongType(expected: string, type: DataType): BrazierError {
  return typeMismatch(`Expected ${expected}, but got the type ${nameOfType(type)}.`);
}

/** Gives a decimal or an integer type as a decimal. An integer constant takes only the digits that it has. */
export function decimalTypeOf(type: DataType, literal?: { value: unknown }): DecimalType {
  if (type.kind === 'decimal') return type;
  const digits = literal ? String(literal.value).replace('-', '').length : INTEGER_TYPES[simpleSql(type)]?.digits;
  return { kind: 'decimal', precision: digits ?? 1, scale: 0 };
}

/** Past 38 digits, Spark gives up digits after the point, but keeps six of them. */
export function boundedDecimal(precision: number, scale: number): DecimalType {
  if (precision <= MAX_PRECISION) return { kind: 'decimal', precision, scale };
  const reduced = Math.max(MAX_PRECISION - (precision - scale), Math.min(scale, LEAST_REDUCED_SCALE));
  return { kind: 'decimal', precision: MAX_PRECISION, scale: reduced };
}

function widerNumber(a: DataType, b: DataType): DataType {
  if (isFloating(a) || isFloating(b)) return DOUBLE;
  const [left, right] = [decimalTypeOf(a), decimalTypeOf(b)];
  if (isInteger(a) && isInteger(b)) {
    return simpleType(INTEGER_TYPES[simpleSql(left.precision >= right.precision ? a : b)]!.signed);
  }
  const wholeDigits = Math.max(left.precision - left.scale, right.precision - right.scale);
  const scale = Math.min(Math.max(left.scale, right.scale), MAX_PRECISION - wholeDigits);
  return { kind: 'decimal', precision: wholeDigits + scale, scale };
}

/** Gives the type that text is read as, when it meets another type. */
function typeForText(other: DataType): DataType | undefined {
  if (isString(other)) return STRING;
  if (isInteger(other)) return BIGINT;
  if (isNumeric(other)) return DOUBLE;
  return other.kind === 'simple' ? other : undefined;
}

function widerNested(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === 'list' && b.kind === 'list') return listOf(commonType([a.item, b.item]));
  if (a.kind === 'map' && b.kind === 'map') {
    return { kind: 'map', key: commonType([a.key, b.key]), value: commonType([a.value, b.value]) };
  }
  if (a.kind !== 'struct' || b.kind !== 'struct' || a.fields.length !== b.fields.length) return undefined;
  const fields = a.fields.map(({ name, type }, index) => ({ name, type: commonType([type, b.fields[index].type]) }));
  return { kind: 'struct', fields };
}

function widerType(a: DataType, b: DataType): DataType | undefined {
  if (isNull(b) || isSame(a, b)) return a;
  if (isNull(a)) return b;
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (isString(a) || isString(b)) return typeForText(isString(a) ? b : a);
  if (isDate(a) && isTimestamp(b)) return b;
  if (isTimestamp(a) && isDate(b)) return a;
  if (isTimestamp(a) && isTimestamp(b)) return TIMESTAMP;
  return widerNested(a, b);
}

/** Gives the type in which values of all these types are compared or combined. */
export function commonType(types: readonly DataType[]): DataType {
  return types.reduce((a, b) => {
    const wider = widerType(a, b);
    if (wider) return wider;
    throw typeMismatch(`The types ${nameOfType(a)} and ${nameOfType(b)} do not go together. Cast one of them.`);
  }, NULL);
}

/** Structs are cast by position, which would put a field's values under the name of another. */
export function refuseMovedFields(from: DataType, to: DataType): void {
  if (from.kind === 'list' && to.kind === 'list') refuseMovedFields(from.item, to.item);
  if (from.kind === 'map' && to.kind === 'map') refuseMovedFields(from.value, to.value);
  if (from.kind !== 'struct' || to.kind !== 'struct') return;
  for (const [index, { name, type }] of from.fields.entries()) {
    const place = to.fields.findIndex((field) => sameName(field.name, name));
    if (place >= 0 && place !== index) {
      const problem = `The types ${nameOfType(to)} and ${nameOfType(from)} have the field ${name} in different places.`;
      throw typeMismatch(`${problem} Give the fields in one order.`);
    }
    refuseMovedFields(type, to.fields[index].type);
  }
}
