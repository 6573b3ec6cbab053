// This file describes a column's type as a tree. It loads no DuckDB, so any thread may use it.
import { quoteName } from '../schema/quote.js';

export interface DecimalType {
  kind: 'decimal';
  precision: number;
  scale: number;
}

export interface StructType {
  kind: 'struct';
  fields: { name: string; type: DataType }[];
}

/** A `simple` type has no parts that Brazier looks into. Its `sql` is DuckDB's own spelling, such as `INTEGER`. */
export type DataType =
  | { kind: 'simple'; sql: string }
  | DecimalType
  | { kind: 'list'; item: DataType; length?: number }
  | { kind: 'map'; key: DataType; value: DataType }
  | StructType;

export const TIMESTAMP = 'TIMESTAMP WITH TIME ZONE';
/** A decimal has at most this many digits, in DuckDB as in Spark. */
export const MAX_PRECISION = 38;
export const NULL_TYPE = '"NULL"';

export function simpleType(sql: string): DataType {
  return { kind: 'simple', sql };
}

/** Gives the type as DuckDB's SQL, which is what a `Field` holds. */
export function sqlOfType(type: DataType): string {
  switch (type.kind) {
    case 'simple':
      return type.sql;
    case 'decimal':
      return `DECIMAL(${type.precision},${type.scale})`;
    case 'list':
      return `${sqlOfType(type.item)}[${type.length ?? ''}]`;
    case 'map':
      return `MAP(${sqlOfType(type.key)}, ${sqlOfType(type.value)})`;
    case 'struct': {
      const fields = type.fields.map((field) => `${quoteName(field.name)} ${sqlOfType(field.type)}`);
      return fields.length === 0 ? 'STRUCT' : `STRUCT(${fields.join(', ')})`;
    }
  }
}
