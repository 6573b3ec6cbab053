// These are the types of Parquet columns, as users write them and as plain data. Every value may be null.
import { invalidOption, type SaveOptions } from './options.js';

const SCALARS = ['string', 'number', 'float', 'int', 'bigint', 'boolean', 'date', 'timestamp', 'binary'] as const;
const MAX_PRECISION = 38;

export type Scalar = (typeof SCALARS)[number];

/** A list is written as an array of one type, and a struct as an object of types. */
type ParquetType = Scalar | `decimal(${number},${number})` | readonly [ParquetType] | ParquetSchema;

export interface ParquetSchema {
  readonly [column: string]: ParquetType;
}

export interface ParquetSaveOptions extends SaveOptions<'snappy' | 'gzip' | 'none'> {
  /** By default, it is inferred from all records. */
  schema?: ParquetSchema;
}

export interface StructType {
  kind: 'struct';
  fields: [name: string, type: Type][];
}

export interface DecimalType {
  kind: 'decimal';
  precision: number;
  scale: number;
}

/** `unknown` is inferred where only nulls were seen. */
export type Type = { kind: Scalar | 'unknown' } | DecimalType | { kind: 'list'; item: Type } | StructType;

export function parseSchema(schema: ParquetSchema, path = 'schema'): StructType {
  const entries = Object.entries(schema);
  if (entries.length === 0) throw invalidOption(`${path} has no field.`);
  return { kind: 'struct', fields: entries.map(([name, type]) => [name, parseType(type, `${path}.${name}`)]) };
}

function parseType(given: unknown, path: string): Type {
  if (Array.isArray(given) && given.length === 1) return { kind: 'list', item: parseType(given[0], `${path}[0]`) };
  if (given?.constructor?.name === 'Object') return parseSchema(given as ParquetSchema, path);
  const scalar = SCALARS.find((name) => name === given);
  if (scalar) return { kind: scalar };
  const [, precision, scale] = (/^decimal\((\d+), ?(\d+)\)$/.exec(String(given)) ?? []).map(Number);
  if (precision >= 1 && precision <= MAX_PRECISION && scale <= precision) return { kind: 'decimal', precision, scale };
  const types = `${SCALARS.join(', ')}, decimal(PRECISION,SCALE) of up to ${MAX_PRECISION} digits, [TYPE] or {name: TYPE}`;
  throw invalidOption(`${path} is ${JSON.stringify(given)}. Expected ${types}.`);
}
