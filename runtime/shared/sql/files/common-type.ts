// Finds one type for a column that different files store differently. No value may change on the way to it.
import {
  MAX_PRECISION,
  NULL_TYPE,
  simpleType,
  sqlOfType,
  TIMESTAMP,
  type DataType,
  type StructType,
} from '../values/data-type.js';

/** This lists the integer types from the narrowest, each with the size of its positive range in bits. */
const INTEGERS = [
  { sql: 'TINYINT', bits: 7, isSigned: true },
  { sql: 'UTINYINT', bits: 8, isSigned: false },
  { sql: 'SMALLINT', bits: 15, isSigned: true },
  { sql: 'USMALLINT', bits: 16, isSigned: false },
  { sql: 'INTEGER', bits: 31, isSigned: true },
  { sql: 'UINTEGER', bits: 32, isSigned: false },
  { sql: 'BIGINT', bits: 63, isSigned: true },
  { sql: 'UBIGINT', bits: 64, isSigned: false },
  { sql: 'HUGEINT', bits: 127, isSigned: true },
];

/** In each list, a type holds every value of those before it. */
const WIDENINGS = [
  ['FLOAT', 'DOUBLE'],
  ['TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP', 'TIMESTAMP_NS'],
  ['TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP', TIMESTAMP],
  ['JSON', 'VARCHAR'],
  ['UUID', 'VARCHAR'],
];

function integerTypeOf(type: DataType): (typeof INTEGERS)[number] | undefined {
  return INTEGERS.find(({ sql }) => type.kind === 'simple' && type.sql === sql);
}

/** Gives undefined for a type that is no integer. */
export function integerRangeOf(type: DataType): { lowest: bigint; highest: bigint } | undefined {
  const integer = integerTypeOf(type);
  if (!integer) return undefined;
  const limit = 2n ** BigInt(integer.bits);
  return { lowest: integer.isSigned ? -limit : 0n, highest: limit - 1n };
}

/** Gives the narrowest type that holds the values of both, or undefined if there is none. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  const [first, second] = [sqlOfType(a), sqlOfType(b)];
  if (first === second || second === NULL_TYPE) return a;
  if (first === NULL_TYPE) return b;
  if (a.kind === 'struct' && b.kind === 'struct') return commonStruct(a, b);
  if (a.kind === 'list' && b.kind === 'list') {
    const item = commonType(a.item, b.item);
    return item && { kind: 'list', item };
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [commonType(a.key, b.key), commonType(a.value, b.value)];
    return key && value && { kind: 'map', key, value };
  }
  const widening = WIDENINGS.find((types) => types.includes(first) && types.includes(second));
  if (widening) return widening.indexOf(first) > widening.indexOf(second) ? a : b;
  return commonInteger(a, b) ?? commonDecimal(a, b) ?? commonDouble(a, b) ?? commonDouble(b, a);
}

function commonStruct(a: StructType, b: StructType): StructType | undefined {
  const fields = new Map(a.fields.map((field) => [field.name.toLowerCase(), field]));
  for (const field of b.fields) {
    const known = fields.get(field.name.toLowerCase()) ?? field;
    const type = commonType(known.type, field.type);
    if (!type) return undefined;
    fields.set(field.name.toLowerCase(), { name: known.name, type });
  }
  return { kind: 'struct', fields: [...fields.values()] };
}

function commonInteger(a: DataType, b: DataType): DataType | undefined {
  const [first, second] = [integerTypeOf(a), integerTypeOf(b)];
  if (!first || !second) return undefined;
  const needsSign = first.isSigned || second.isSigned;
  const neededBits = Math.max(first.bits, second.bits);
  const wide = INTEGERS.find(({ bits, isSigned }) => bits >= neededBits && (isSigned || !needsSign));
  return wide && simpleType(wide.sql);
}

function commonDecimal(a: DataType, b: DataType): DataType | undefined {
  const [first, second] = [digitsOf(a), digitsOf(b)];
  if (!first || !second) return undefined;
  const scale = Math.max(first.afterPoint, second.afterPoint);
  const precision = Math.max(first.beforePoint, second.beforePoint) + scale;
  return precision <= MAX_PRECISION ? { kind: 'decimal', precision, scale } : undefined;
}

function digitsOf(type: DataType): { beforePoint: number; afterPoint: number } | undefined {
  if (type.kind === 'decimal') return { beforePoint: type.precision - type.scale, afterPoint: type.scale };
  const integer = integerTypeOf(type);
  return integer && { beforePoint: String(2n ** BigInt(integer.bits)).length, afterPoint: 0 };
}

/** A double holds every integer of 32 bits, but not every one of 64. */
function commonDouble(integer: DataType, float: DataType): DataType | undefined {
  const fits = (integerTypeOf(integer)?.bits ?? Infinity) <= 32;
  return fits && ['FLOAT', 'DOUBLE'].includes(sqlOfType(float)) ? simpleType('DOUBLE') : undefined;
}
