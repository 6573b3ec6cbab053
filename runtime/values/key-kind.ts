import { BrazierError } from '../errors.js';
import { Group } from './group.js';

/** The kinds of key, in the order in which they sort. */
export enum KeyKind {
  Undefined,
  Null,
  Boolean,
  Number,
  BigInt,
  String,
  Date,
  Bytes,
  Array,
  /** Any other object: it compares as its `partsOf`. */
  Composite,
}

export function kindOf(key: unknown): KeyKind {
  switch (typeof key) {
    case 'number':
      return KeyKind.Number;
    case 'string':
      return KeyKind.String;
    case 'boolean':
      return KeyKind.Boolean;
    case 'bigint':
      return KeyKind.BigInt;
    case 'undefined':
      return KeyKind.Undefined;
    case 'object':
      if (key === null) return KeyKind.Null;
      if (Array.isArray(key) || key instanceof Group) return KeyKind.Array;
      if (key instanceof Date) return KeyKind.Date;
      return key instanceof Uint8Array ? KeyKind.Bytes : KeyKind.Composite;
    default:
      throw new BrazierError('INVALID_KEY', `A ${typeof key} cannot be a key, or part of one: keys compare by value.`);
  }
}

/** The items of a key of the kind Array. A group is one, since it becomes an array wherever it is sent. */
export function itemsOf(key: unknown): unknown[] {
  return Array.isArray(key) ? key : [...(key as Group)];
}

/** What decides an object's equality, hash and order: the name of its class, then its contents in a fixed order. */
export function partsOf(key: object, compare: (a: unknown, b: unknown) => number): unknown[] {
  const prototype = Object.getPrototypeOf(key) as { constructor?: { name: string } } | null;
  const parts: unknown[] = [prototype?.constructor?.name ?? 'Object'];
  if (key instanceof Map || key instanceof Set) parts.push([...key].sort(compare));
  else if (key instanceof RegExp || key instanceof URL || key instanceof URLSearchParams) parts.push(String(key));
  else if (key instanceof ArrayBuffer) parts.push(new Uint8Array(key));
  else if (key instanceof DataView) parts.push(new Uint8Array(key.buffer, key.byteOffset, key.byteLength));
  else if (ArrayBuffer.isView(key)) return [...parts, ...(key as Float64Array)];
  else if (key instanceof Error) parts.push(key.message);
  for (const name of Object.keys(key).sort()) parts.push(name, (key as Record<string, unknown>)[name]);
  return parts;
}
