// Finds the types of JavaScript values. This file loads no DuckDB, so tasks may use it.
import { types as builtIns } from 'node:util';
import { BrazierError } from '../../errors.js';
import { NULL_TYPE, simpleType, TIMESTAMP, type DataType, type StructType } from './data-type.js';
import { describeValue, isRecord } from './records.js';
import { nameOfType, withDistinctNames } from './type-names.js';

const MAX_DEPTH = 50;
const UNKNOWN = simpleType(NULL_TYPE);
const PRIMITIVE_TYPES: Record<string, DataType | undefined> = {
  string: simpleType('VARCHAR'),
  number: simpleType('DOUBLE'),
  bigint: simpleType('BIGINT'),
  boolean: simpleType('BOOLEAN'),
};

function cannotInfer(problem: string): BrazierError {
  return new BrazierError('CANNOT_INFER_SCHEMA', problem);
}

export function isUnknown(type: DataType): boolean {
  return type.kind === 'simple' && type.sql === NULL_TYPE;
}

function fieldPath(path: string, name: string): string {
  return path === '' ? name : `${path}.${name}`;
}

/** Gives the type of one value. Where it holds only null, the type is `NULL_TYPE`. */
export function typeOfValue(value: unknown, path: string, depth = 0): DataType {
  if (value === null || value === undefined) return UNKNOWN;
  const primitive = PRIMITIVE_TYPES[typeof value];
  if (primitive) return primitive;
  if (depth > MAX_DEPTH) throw cannotInfer(`A record refers to itself, or nests more than ${MAX_DEPTH} deep.`);
  if (builtIns.isDate(value)) return simpleType(TIMESTAMP);
  if (builtIns.isUint8Array(value)) return simpleType('BLOB');
  if (builtIns.isMap(value)) {
    const key = typeOfAll(value.keys(), `${path}[key]`, depth);
    return { kind: 'map', key, value: typeOfAll(value.values(), `${path}[]`, depth) };
  }
  if (Symbol.iterator in Object(value)) {
    return { kind: 'list', item: typeOfAll(value as Iterable<unknown>, `${path}[]`, depth) };
  }
  if (!isRecord(value)) {
    throw cannotInfer(`Column ${path} holds ${describeValue(value)}, which a table cannot hold. Convert it first.`);
  }
  const fields = Object.keys(value).map((name) => {
    return { name, type: typeOfValue(value[name], fieldPath(path, name), depth + 1) };
  });
  return { kind: 'struct', fields };
}

function typeOfAll(values: Iterable<unknown>, path: string, depth: number): DataType {
  let type = UNKNOWN;
  for (const value of values) type = mergeTypes(type, typeOfValue(value, path, depth + 1), path);
  return type;
}

/** Gives the one type that holds the values of both. */
export function mergeTypes(a: DataType, b: DataType, path = ''): DataType {
  if (a === b || isUnknown(b)) return a;
  if (isUnknown(a)) return b;
  if (a.kind === 'simple' && b.kind === 'simple' && a.sql === b.sql) return a;
  if (a.kind === 'list' && b.kind === 'list') return { kind: 'list', item: mergeTypes(a.item, b.item, `${path}[]`) };
  if (a.kind === 'map' && b.kind === 'map') {
    const key = mergeTypes(a.key, b.key, `${path}[key]`);
    return { kind: 'map', key, value: mergeTypes(a.value, b.value, `${path}[]`) };
  }
  if (a.kind === 'struct' && b.kind === 'struct') return mergeStructs(a, b, path);
  const problem = `Column ${path} has the type ${nameOfType(a)} in one record and ${nameOfType(b)} in another.`;
  throw cannotInfer(`${problem} Convert the values to one type, or give a schema that takes both.`);
}

export function mergeStructs(a: StructType, b: StructType, path = ''): StructType {
  const types = new Map(a.fields.map(({ name, type }) => [name, type]));
  for (const { name, type } of b.fields) {
    types.set(name, mergeTypes(types.get(name) ?? UNKNOWN, type, fieldPath(path, name)));
  }
  return { kind: 'struct', fields: Array.from(types, ([name, type]) => ({ name, type })) };
}

export const NO_FIELDS: StructType = { kind: 'struct', fields: [] };

/** Widens the type of the records seen so far, which starts as `NO_FIELDS`, by one more. */
export function addRecordType(known: StructType, record: unknown): StructType {
  if (!isRecord(record)) {
    throw cannotInfer(`A row is an object, not ${describeValue(record)}. Map each record to an object first.`);
  }
  if (hasSamePrimitives(known, record)) return known;
  return mergeStructs(known, typeOfValue(record, '') as StructType);
}

/** Most records are flat and like the last, and this check allocates no type for them. */
function hasSamePrimitives({ fields }: StructType, record: Record<string, unknown>): boolean {
  return Object.keys(record).every((name, index) => {
    const value = record[name];
    return fields[index]?.name === name && (value === null || fields[index].type === PRIMITIVE_TYPES[typeof value]);
  });
}

/** Finishes an inferred type. What was always null holds strings. */
export function settleType<Type extends DataType>(type: Type, path?: string): Type;
export function settleType(type: DataType, path = ''): DataType {
  switch (type.kind) {
    case 'list':
      return { kind: 'list', item: settleType(type.item, `${path}[]`) };
    case 'map':
      return { kind: 'map', key: settleType(type.key, `${path}[key]`), value: settleType(type.value, `${path}[]`) };
    case 'struct': {
      const subject = path === '' ? 'The data' : `Column ${path}`;
      if (type.fields.length === 0) throw cannotInfer(`${subject} has no field to infer a type from. Give a schema.`);
      const fields = type.fields.map(({ name, type }) => ({ name, type: settleType(type, fieldPath(path, name)) }));
      return withDistinctNames({ kind: 'struct', fields }, subject);
    }
    default:
      return isUnknown(type) ? simpleType('VARCHAR') : type;
  }
}

/** Gives the schema that holds all the records. */
export function inferStruct(records: Iterable<unknown>): StructType {
  let struct = NO_FIELDS;
  for (const record of records) struct = addRecordType(struct, record);
  return settleType(struct);
}
