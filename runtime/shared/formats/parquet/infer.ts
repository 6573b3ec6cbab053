import { hasFields, kindOf, unwritable, type PartitionWriter } from '../output/encoder.js';
import type { StructType, Type } from '../../file-options/parquet-schema.js';

const MAX_DEPTH = 50;
const UNKNOWN: Type = { kind: 'unknown' };

/** Finds the type of a partition's records. */
export function schemaFinder(partitionBy: string[]): PartitionWriter {
  const schema: StructType = { kind: 'struct', fields: [] };
  return {
    write(records) {
      for (const record of records) addFields(schema, asRow(record), '', 0, partitionBy);
    },
    close: () => [schema],
  };
}

export function asRow(record: unknown): Record<string, unknown> {
  if (hasFields(record)) return record;
  throw unwritable(`A Parquet row is an object, not ${kindOf(record)}. Map each record to an object first.`);
}

/** Gives the one schema of a job. A column that is always null holds strings. */
export function mergeSchemas(schemas: StructType[]): StructType {
  const merged = schemas.reduce<Type>((a, b) => merge(a, b, ''), { kind: 'struct', fields: [] });
  return withDefaultTypes(merged, '') as StructType;
}

/** Gives a type that covers both `known` and the value. Where it can, it changes `known` in place. */
function widen(known: Type, value: unknown, path: string, depth: number): Type {
  if (value === null || value === undefined) return known;
  if (depth > MAX_DEPTH) throw unwritable(`A record refers to itself, or nests more than ${MAX_DEPTH} deep.`);
  const type = known.kind === 'unknown' ? shapeOf(value, path) : known;
  if (typeof value === type.kind) return type;
  if (shapeOf(value, path).kind !== type.kind) throw conflict(path, type, shapeOf(value, path));
  if (type.kind === 'struct') addFields(type, value as Record<string, unknown>, `${path}.`, depth + 1);
  if (type.kind === 'list') {
    for (const item of value as Iterable<unknown>) type.item = widen(type.item, item, `${path}[]`, depth + 1);
  }
  return type;
}

function addFields(type: StructType, row: Record<string, unknown>, prefix: string, depth: number, skip: string[] = []) {
  const { fields } = type;
  let next = 0;
  for (const key of Object.keys(row)) {
    if (skip.includes(key)) continue;
    // Records mostly have their fields in one order.
    let index = fields[next]?.[0] === key ? next : fields.findIndex(([name]) => name === key);
    if (index < 0) {
      index = fields.length;
      fields.push([key, UNKNOWN]);
    }
    fields[index][1] = widen(fields[index][1], row[key], prefix + key, depth);
    next = index + 1;
  }
}

function shapeOf(value: unknown, path: string): Type {
  const kind = typeof value;
  if (kind === 'string' || kind === 'number' || kind === 'bigint' || kind === 'boolean') return { kind };
  if (value instanceof Date) return { kind: 'timestamp' };
  if (value instanceof Uint8Array) return { kind: 'binary' };
  if (isList(value)) return { kind: 'list', item: UNKNOWN };
  if (hasFields(value)) return { kind: 'struct', fields: [] };
  throw unwritable(`Column ${path} holds ${kindOf(value)}, for which Parquet has no type here. Convert it first.`);
}

export function isList(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && Symbol.iterator in value! && !(value instanceof Map);
}

function merge(a: Type, b: Type, path: string): Type {
  if (a.kind === 'unknown') return b;
  if (b.kind === 'unknown') return a;
  if (a.kind === 'list' && b.kind === 'list') return { kind: 'list', item: merge(a.item, b.item, `${path}[]`) };
  if (a.kind === 'struct' && b.kind === 'struct') {
    const fields = new Map(a.fields);
    for (const [name, type] of b.fields) fields.set(name, merge(fields.get(name) ?? UNKNOWN, type, within(path, name)));
    return { kind: 'struct', fields: [...fields] };
  }
  if (a.kind !== b.kind) throw conflict(path, a, b);
  return a;
}

function withDefaultTypes(type: Type, path: string): Type {
  if (type.kind === 'unknown') return { kind: 'string' };
  if (type.kind === 'list') return { kind: 'list', item: withDefaultTypes(type.item, `${path}[]`) };
  if (type.kind !== 'struct') return type;
  if (path !== '' && type.fields.length === 0) {
    throw unwritable(`Column ${path} holds only empty objects, which Parquet cannot store. Give a schema.`);
  }
  return {
    kind: 'struct',
    fields: type.fields.map(([name, field]) => [name, withDefaultTypes(field, within(path, name))]),
  };
}

function within(path: string, name: string): string {
  return path === '' ? name : `${path}.${name}`;
}

function conflict(path: string, a: Type, b: Type): Error {
  const problem = `Column ${path} is a ${a.kind} in one record and a ${b.kind} in another.`;
  return unwritable(`${problem} Convert the values to one type, or give a schema that takes both.`);
}
