// This file maps the types that users write to DuckDB's types. It loads no DuckDB.
import { BrazierError, messageOf } from '../../errors.js';
import type { Field } from '../schema/field.js';
import { NULL_TYPE, sqlOfType, TIMESTAMP, type DataType, type StructType } from './data-type.js';
import { parseFields, parseType } from './parse-type.js';

/** This gives the JavaScript value of each simple type. */
export interface SimpleValues {
  string: string;
  number: number;
  double: number;
  float: number;
  tinyint: number;
  smallint: number;
  int: number;
  integer: number;
  bigint: bigint;
  long: bigint;
  boolean: boolean;
  date: Date;
  timestamp: Date;
  timestamp_ntz: Date;
  binary: Uint8Array;
}

/** A list is written as an array of one type, and a struct as an object of types. Spark's text for a type works too. */
export type ColumnType = keyof SimpleValues | `decimal(${number},${number})` | (string & {}) | ListType | Schema;

type ListType = readonly [ColumnType];

/** A schema gives the name and type of each column. */
export interface Schema {
  readonly [column: string]: ColumnType;
}

/** The first name of a type is the one that `schema()` gives. */
const NAMES_OF_TYPES: Record<string, string[]> = {
  VARCHAR: ['string', 'varchar', 'text'],
  DOUBLE: ['number', 'double'],
  FLOAT: ['float', 'real'],
  TINYINT: ['tinyint', 'byte'],
  SMALLINT: ['smallint', 'short'],
  INTEGER: ['int', 'integer'],
  BIGINT: ['bigint', 'long'],
  BOOLEAN: ['boolean', 'bool'],
  DATE: ['date'],
  [TIMESTAMP]: ['timestamp', 'timestamp_ltz', 'timestamptz'],
  TIMESTAMP: ['timestamp_ntz'],
  BLOB: ['binary', 'blob'],
  [NULL_TYPE]: ['void'],
};

/** These types of DuckDB go by their own names. */
const OTHER_TYPES = [
  ...['UTINYINT', 'USMALLINT', 'UINTEGER', 'UBIGINT', 'HUGEINT', 'UHUGEINT', 'BIGNUM'],
  ...['TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP_NS', 'TIME', 'INTERVAL', 'UUID', 'JSON'],
];

const TYPES_BY_NAME = new Map([
  ...Object.entries(NAMES_OF_TYPES).flatMap(([sql, names]) => names.map((name) => [name, sql] as const)),
  ...OTHER_TYPES.map((sql) => [sql.toLowerCase(), sql] as const),
]);

function simpleTypeNamed(name: string): string | undefined {
  // As in Spark, the length of `varchar(10)` is not kept.
  return TYPES_BY_NAME.get(name.toLowerCase().replace(/^(var)?char\( \d+ \)$/, 'string'));
}

/** Checks a type that a user wrote. `path` says where it stands, for errors. */
export function dataTypeOf(given: unknown, path = 'The type'): DataType {
  if (typeof given === 'string') return parseType(given, simpleTypeNamed);
  if (Array.isArray(given) && given.length === 1) return { kind: 'list', item: dataTypeOf(given[0], `${path}[0]`) };
  if (typeof given === 'object' && given !== null && !Array.isArray(given)) return structOf(given as Schema, path);
  throw new BrazierError('INVALID_TYPE', `${path} is ${messageOf(given)}. Expected a name, [TYPE] or { name: TYPE }.`);
}

/** Checks a schema that a user wrote, as an object or as text such as `id int, name string`. */
export function structOf(schema: Schema | string, path = 'The schema'): StructType {
  if (typeof schema === 'string') return withDistinctNames(parseFields(schema, simpleTypeNamed), path);
  const fields = Object.entries(schema).map(([name, type]) => ({ name, type: dataTypeOf(type, `${path}.${name}`) }));
  if (fields.length === 0) throw new BrazierError('INVALID_TYPE', `${path} has no field.`);
  return withDistinctNames({ kind: 'struct', fields }, path);
}

export function withDistinctNames(struct: StructType, path: string): StructType {
  const seen = new Set<string>();
  for (const { name } of struct.fields) {
    if (name === '') throw new BrazierError('INVALID_TYPE', `${path} has a field with an empty name.`);
    if (seen.has(name.toLowerCase())) {
      throw new BrazierError('INVALID_TYPE', `${path} has two fields named ${name}, since case does not count.`);
    }
    seen.add(name.toLowerCase());
  }
  return struct;
}

export function fieldsOfStruct(struct: StructType): Field[] {
  return struct.fields.map(({ name, type }) => ({ name, type: sqlOfType(type) }));
}

export function fieldsOfSchema(schema: Schema | string): Field[] {
  return fieldsOfStruct(structOf(schema));
}

/** Gives a type as users write it. */
export function columnTypeOf(type: DataType): ColumnType {
  if (type.kind === 'list') return [columnTypeOf(type.item)];
  if (type.kind !== 'struct') return nameOfType(type);
  return Object.fromEntries(type.fields.map((field) => [field.name, columnTypeOf(field.type)]));
}

/** Gives a type as one line of text, such as `array<int>`. */
export function nameOfType(type: DataType): string {
  switch (type.kind) {
    case 'simple':
      return NAMES_OF_TYPES[type.sql]?.[0] ?? type.sql.replace(/^[\w ]+/, (name) => name.toLowerCase());
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'list':
      return `array<${nameOfType(type.item)}>`;
    case 'map':
      return `map<${nameOfType(type.key)},${nameOfType(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${field.name}:${nameOfType(field.type)}`).join(',')}>`;
  }
}
