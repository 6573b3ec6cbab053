import { BrazierError } from '../errors.js';
import { Group } from './group.js';

/** Keys of different kinds sort in this order, except that numbers and bigints sort together. Hashes hold the numbers. */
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
  /** Any other object is of this kind, and compares as its `partsOf`. */
  Composite,
}

/** The codec sends nothing deeper than this either. */
const MAX_KEY_DEPTH = 1000;
/** Sorting a Map or a Set takes as much stack as this many levels of a key do. */
const DEPTH_OF_SORTING = 4;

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

/** Gives the depth of a key's parts. Counting it finds a cycle, which would otherwise overflow the stack. */
export function deeper(depth: number): number {
  if (depth < MAX_KEY_DEPTH) return depth + 1;
  const problem = `A key is cyclic (it contains itself), or is nested more than ${MAX_KEY_DEPTH} deep.`;
  throw new BrazierError('INVALID_KEY', `${problem} Keys compare by value, so use an id as the key.`);
}

/** Gives the items of a key of the kind Array. A group is one, since it becomes an array wherever it is sent. */
export function itemsOf(key: unknown): unknown[] {
  return Array.isArray(key) ? key : [...(key as Group)];
}

/** Orders two keys that lie `depth` levels inside other keys. */
export type CompareKeys = (a: unknown, b: unknown, depth: number) => number;

/** Gives what decides an object's equality and hash: the name of its class, then its contents in a fixed order. */
export function partsOf(key: object, compare: CompareKeys, depth: number): unknown[] {
  const parts: unknown[] = [classNameOf(key)];
  if (!isKnownByItsFields(key)) {
    if (key instanceof Map || key instanceof Set) parts.push(sorted([...key], compare, depth));
    else if (key instanceof ArrayBuffer) parts.push(new Uint8Array(key));
    else if (key instanceof DataView) parts.push(new Uint8Array(key.buffer, key.byteOffset, key.byteLength));
    else if (ArrayBuffer.isView(key)) return [...parts, ...(key as Float64Array)];
    else if (key instanceof Error) parts.push(key.message);
    else parts.push(String(key));
  }
  for (const name of Object.keys(key).sort()) {
    const part = (key as Record<string, unknown>)[name];
    // Libraries such as decimal.js give each instance its class as a property.
    if (name !== 'constructor' || typeof part !== 'function') parts.push(name, part);
  }
  return parts;
}

export function classNameOf(key: object): string {
  const prototype = Object.getPrototypeOf(key) as { constructor?: { name: string } } | null;
  return prototype?.constructor?.name ?? 'Object';
}

/** Tells whether an object of the kind Composite has no contents but its fields. */
export function isKnownByItsFields(key: object): boolean {
  if (Object.getPrototypeOf(key) === Object.prototype) return true;
  const isContainer = key instanceof Map || key instanceof Set || key instanceof ArrayBuffer || ArrayBuffer.isView(key);
  return !isContainer && !(key instanceof Error) && !isKnownByItsText(key);
}

function sorted(entries: unknown[], compare: CompareKeys, depth: number): unknown[] {
  return entries.sort((a, b) => compare(a, b, depth + DEPTH_OF_SORTING));
}

/** These objects keep their state where no property shows it. */
function isKnownByItsText(key: object): boolean {
  if (key instanceof RegExp || key instanceof URL || key instanceof URLSearchParams) return true;
  return key instanceof Intl.Locale || isTemporal(key);
}

export function isTemporal(key: object): boolean {
  const tag: unknown = Reflect.get(key, Symbol.toStringTag);
  return typeof tag === 'string' && tag.startsWith('Temporal.');
}
