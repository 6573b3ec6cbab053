// Checks users' values against their columns' types, and puts them into DuckDB's vectors.
import { types as builtIns } from 'node:util';
import * as api from '@duckdb/node-api';
import { BrazierError } from '../../errors.js';
import { parseDecimal, rescale } from '../../values/decimals.js';
import { NULL_TYPE, sqlOfType, TIMESTAMP, type DataType } from './data-type.js';
import { parseType } from './parse-type.js';
import { describeValue, fieldOf, isRecord, refuseExtraFields } from './records.js';
import { nameOfType } from './type-names.js';

const { DuckDBTypeId: TypeId } = api;

const DAY_MS = 86_400_000;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TIME = /^([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.(\d{1,6}))?$/;

/** A converter gives undefined for a value that its type cannot hold. */
type Convert = (value: unknown) => api.DuckDBValue | undefined;

function integerOf(value: unknown, bits: number, isSigned: boolean): bigint | undefined {
  const integer = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  if (typeof integer !== 'bigint') return undefined;
  const wrapped = isSigned ? BigInt.asIntN(bits, integer) : BigInt.asUintN(bits, integer);
  return wrapped === integer ? integer : undefined;
}

function smallInteger(least: number, most: number): Convert {
  return (value) => {
    const number = typeof value === 'bigint' ? Number(value) : value;
    return typeof number === 'number' && Number.isInteger(number) && least <= number && number <= most
      ? number
      : undefined;
  };
}

function fromDate(convert: (milliseconds: number) => api.DuckDBValue | undefined): Convert {
  return (value) => (builtIns.isDate(value) && !Number.isNaN(value.getTime()) ? convert(value.getTime()) : undefined);
}

function toDouble(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  return integerOf(value, 54, true) === undefined ? undefined : Number(value);
}

function toFloat(value: unknown): number | undefined {
  const number = toDouble(value);
  return number !== undefined && Number.isFinite(Math.fround(number)) === Number.isFinite(number) ? number : undefined;
}

function toNanoseconds(milliseconds: number): api.DuckDBValue | undefined {
  const nanoseconds = integerOf(BigInt(milliseconds) * 1_000_000n, 64, true);
  return nanoseconds === undefined ? undefined : api.timestampNanosValue(nanoseconds);
}

function toTime(value: unknown): api.DuckDBValue | undefined {
  const match = typeof value === 'string' ? TIME.exec(value) : null;
  if (!match) return undefined;
  const [, hours, minutes, seconds, fraction = ''] = match;
  const wholeSeconds = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return api.timeValue(BigInt(wholeSeconds * 1e6 + Number(fraction.padEnd(6, '0'))));
}

function toInterval(value: unknown): api.DuckDBValue | undefined {
  if (!isRecord(value)) return undefined;
  const [months, days] = [integerOf(value.months, 32, true), integerOf(value.days, 32, true)];
  const micros = integerOf(value.micros, 64, true);
  if (months === undefined || days === undefined || micros === undefined) return undefined;
  return api.intervalValue(Number(months), Number(days), micros);
}

function toUuid(value: unknown): api.DuckDBValue | undefined {
  if (typeof value !== 'string' || !UUID.test(value)) return undefined;
  return api.DuckDBUUIDValue.fromUint128(BigInt(`0x${value.replaceAll('-', '')}`));
}

const toText: Convert = (value) => (typeof value === 'string' ? value : undefined);

/** This holds the simple types that can be made from JavaScript values, by their SQL. */
const SIMPLE_TYPES: Record<string, [api.DuckDBType, Convert] | undefined> = {
  VARCHAR: [api.VARCHAR, toText],
  JSON: [api.DuckDBVarCharType.create('JSON'), toText],
  BOOLEAN: [api.BOOLEAN, (value) => (typeof value === 'boolean' ? value : undefined)],
  DOUBLE: [api.DOUBLE, toDouble],
  FLOAT: [api.FLOAT, toFloat],
  TINYINT: [api.TINYINT, smallInteger(-(2 ** 7), 2 ** 7 - 1)],
  SMALLINT: [api.SMALLINT, smallInteger(-(2 ** 15), 2 ** 15 - 1)],
  INTEGER: [api.INTEGER, smallInteger(-(2 ** 31), 2 ** 31 - 1)],
  UTINYINT: [api.UTINYINT, smallInteger(0, 2 ** 8 - 1)],
  USMALLINT: [api.USMALLINT, smallInteger(0, 2 ** 16 - 1)],
  UINTEGER: [api.UINTEGER, smallInteger(0, 2 ** 32 - 1)],
  BIGINT: [api.BIGINT, (value) => integerOf(value, 64, true)],
  UBIGINT: [api.UBIGINT, (value) => integerOf(value, 64, false)],
  HUGEINT: [api.HUGEINT, (value) => integerOf(value, 128, true)],
  UHUGEINT: [api.UHUGEINT, (value) => integerOf(value, 128, false)],
  BIGNUM: [api.BIGNUM, (value) => (typeof value === 'bigint' ? value : integerOf(value, 64, true))],
  BLOB: [api.BLOB, (value) => (builtIns.isUint8Array(value) ? api.blobValue(value) : undefined)],
  DATE: [api.DATE, fromDate((time) => (time % DAY_MS === 0 ? api.dateValue(time / DAY_MS) : undefined))],
  [TIMESTAMP]: [api.TIMESTAMPTZ, fromDate((time) => api.timestampTZValue(BigInt(time) * 1000n))],
  TIMESTAMP: [api.TIMESTAMP, fromDate((time) => api.timestampValue(BigInt(time) * 1000n))],
  TIMESTAMP_S: [
    api.TIMESTAMP_S,
    fromDate((time) => (time % 1000 === 0 ? api.timestampSecondsValue(BigInt(time / 1000)) : undefined)),
  ],
  TIMESTAMP_MS: [api.TIMESTAMP_MS, fromDate((time) => api.timestampMillisValue(BigInt(time)))],
  TIMESTAMP_NS: [api.TIMESTAMP_NS, fromDate(toNanoseconds)],
  TIME: [api.TIME, toTime],
  INTERVAL: [api.INTERVAL, toInterval],
  UUID: [api.UUID, toUuid],
  [NULL_TYPE]: [api.INTEGER, () => undefined],
};

function simpleTypeOf(sql: string): [api.DuckDBType, Convert] {
  const found = SIMPLE_TYPES[sql];
  if (found) return found;
  throw new BrazierError('INVALID_TYPE', `A column of the type ${sql} cannot be made from JavaScript values.`);
}

/** Gives the library's object for a type, which is a tree or the SQL that a `Field` holds. */
export function duckDbTypeOf(given: DataType | string): api.DuckDBType {
  const type = typeof given === 'string' ? parseType(given) : given;
  switch (type.kind) {
    case 'simple':
      return simpleTypeOf(sqlOfType(type))[0];
    case 'decimal':
      return api.DECIMAL(type.precision, type.scale);
    case 'list':
      if (type.length !== undefined) return api.ARRAY(duckDbTypeOf(type.item), type.length);
      return api.LIST(duckDbTypeOf(type.item));
    case 'map':
      return api.MAP(duckDbTypeOf(type.key), duckDbTypeOf(type.value));
    case 'struct': {
      const names = type.fields.map((field) => field.name);
      return new api.DuckDBStructType(
        names,
        type.fields.map((field) => duckDbTypeOf(field.type)),
      );
    }
  }
}

function decimalConverter({ width, scale }: api.DuckDBDecimalType): Convert {
  const limit = 10n ** BigInt(width);
  return (value) => {
    const decimal = typeof value === 'object' ? undefined : parseDecimal(String(value));
    const unscaled = decimal && rescale(decimal, scale);
    if (unscaled === undefined || unscaled <= -limit || unscaled >= limit) return undefined;
    return api.decimalValue(unscaled, width, scale);
  };
}

function isList(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.iterator in value && !builtIns.isMap(value);
}

function structConverter(type: api.DuckDBStructType, path: string): Convert {
  const names = new Set(type.entryNames);
  const converters = type.entryTypes.map((field, index) =>
    checkedConverter(field, `${path}.${type.entryNames[index]}`),
  );
  return (value) => {
    if (!isRecord(value)) return undefined;
    refuseExtraFields(value, names, `${path}.`);
    const entries = type.entryNames.map((name, index) => [name, converters[index](fieldOf(value, name))] as const);
    return api.structValue(Object.fromEntries(entries));
  };
}

/** A map is read as an object, whose keys are text. This gives such a key its own type back. */
function keyOfText(text: string, type: api.DuckDBType): unknown {
  if (type.typeId === TypeId.VARCHAR || type.typeId === TypeId.DECIMAL) return text;
  if (type.typeId === TypeId.BOOLEAN && /^(true|false)$/.test(text)) return text === 'true';
  if (/^-?\d+$/.test(text)) return BigInt(text);
  if (String(Number(text)) === text) return Number(text);
  return new Date(text).toJSON() === text ? new Date(text) : text;
}

function mapConverter(type: api.DuckDBMapType, path: string): Convert {
  const convertKey = checkedConverter(type.keyType, `${path}[key]`);
  const convertValue = checkedConverter(type.valueType, `${path}[]`);
  return (map) => {
    let entries: unknown[][];
    if (builtIns.isMap(map)) entries = [...map];
    else if (isRecord(map)) entries = Object.entries(map).map(([key, value]) => [keyOfText(key, type.keyType), value]);
    else return undefined;
    const converted = entries.map(([key, value]) => ({ key: convertKey(key), value: convertValue(value) }));
    const keys = new Set(converted.filter(({ key }) => key !== null).map(({ key }) => String(key)));
    return keys.size === converted.length ? api.mapValue(converted) : undefined;
  };
}

function converterOf(type: api.DuckDBType, path: string): Convert {
  switch (type.typeId) {
    case TypeId.DECIMAL:
      return decimalConverter(type);
    case TypeId.LIST: {
      const convertItem = checkedConverter(type.valueType, `${path}[]`);
      return (value) => (isList(value) ? api.listValue(Array.from(value, convertItem)) : undefined);
    }
    case TypeId.ARRAY: {
      const convertItem = checkedConverter(type.valueType, `${path}[]`);
      return (value) => {
        const items = isList(value) ? Array.from(value, convertItem) : [];
        return items.length === type.length ? api.arrayValue(items) : undefined;
      };
    }
    case TypeId.STRUCT:
      return structConverter(type, path);
    case TypeId.MAP:
      return mapConverter(type, path);
    default:
      return simpleTypeOf(type.toString())[1];
  }
}

function checkedConverter(type: api.DuckDBType, path: string): (value: unknown) => api.DuckDBValue {
  const convert = converterOf(type, path);
  return (value) => {
    if (value === null || value === undefined) return null;
    const converted = convert(value);
    if (converted !== undefined) return converted;
    const typeName = nameOfType(parseType(type.toString()));
    const problem = `Column ${path} has the type ${typeName}, which cannot hold ${describeValue(value)}.`;
    throw new BrazierError('INVALID_VALUE', problem);
  };
}

/** Fills a vector with one value for each of its rows. `name` says what the values are, for errors. */
export function fillVector(
  vector: api.DuckDBVector,
  type: api.DuckDBType,
  values: readonly unknown[],
  name = 'result',
): void {
  const convert = checkedConverter(type, name);
  for (let row = 0; row < values.length; row++) vector.setItem(row, convert(values[row]));
  vector.flush();
}

/** Makes a chunk of up to 2,048 rows. */
export function chunkOfColumns(
  types: readonly api.DuckDBType[],
  columns: readonly unknown[][],
  names: readonly string[],
): api.DuckDBDataChunk {
  const chunk = api.DuckDBDataChunk.create([...types], columns[0].length);
  types.forEach((type, index) => fillVector(chunk.getColumnVector(index), type, columns[index], names[index]));
  return chunk;
}

/** Throws the error that `chunkOfColumns` would, and makes no chunk. */
export function checkColumns(
  types: readonly api.DuckDBType[],
  columns: readonly unknown[][],
  names: readonly string[],
): void {
  types.forEach((type, index) => columns[index].forEach(checkedConverter(type, names[index])));
}
