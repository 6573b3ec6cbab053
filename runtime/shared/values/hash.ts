// This code runs for each record. Both hashes are the same in every process, and equal keys hash alike. Stored
// checkpoints are partitioned by them, so they must never change.
import { compareContents } from './equality.js';
import { deeper, itemsOf, KeyKind, kindOf, partsOf } from './key-kind.js';
import { fieldCode, shapeOf, type KeyShape } from './key-shape.js';

const double = new Float64Array(1);
const doubleHalves = new Int32Array(double.buffer);

/** Gives a well-mixed 32-bit hash, for tables. No two 32-bit integers share one. */
export function hashKey(key: unknown): number {
  if (typeof key === 'string') return hashString(key);
  if (typeof key === 'number') return hashNumber(key);
  return hashOther(key, 0);
}

/**
 * Gives the hash that picks a partition. For 32-bit integers, strings, booleans and null it is the JVM's, so they land where
 * Spark puts them. It is unrelated to `hashKey`, or all keys of a partition would crowd into a part of a table.
 */
export function partitionHash(key: unknown): number {
  if (typeof key === 'number' && (key | 0) === key) return key | 0;
  if (typeof key === 'string') {
    let hash = 0;
    for (let i = 0; i < key.length; i++) hash = (Math.imul(hash, 31) + key.charCodeAt(i)) | 0;
    return hash;
  }
  if (typeof key === 'boolean') return key ? 1231 : 1237;
  return key === null ? 0 : mix(hashKey(key) ^ 0x5bd1e995);
}

export function mix(bits: number): number {
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

function hashString(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return mix(hash);
}

export function hashNumber(number: number): number {
  if ((number | 0) === number) return mix(number);
  if (Number.isNaN(number)) return 0x7ff80000;
  double[0] = number;
  return mix(mix(doubleHalves[0]) ^ doubleHalves[1]);
}

const TRUE_HASH = hashString('true') ^ KeyKind.Boolean;
const FALSE_HASH = hashString('false') ^ KeyKind.Boolean;

function hashOther(key: unknown, depth: number): number {
  const kind = kindOf(key);
  switch (kind) {
    case KeyKind.Array:
      return hashItems(itemsOf(key), kind, deeper(depth));
    case KeyKind.Bytes:
      return hashItems(key as Uint8Array, kind, depth);
    case KeyKind.Composite: {
      const shape = shapeOf(key as object);
      if (!shape) return hashItems(partsOf(key as object, compareContents, depth), kind, deeper(depth));
      shape.hash ??= compileHash(shape);
      return shape.hash(key as object, deeper(depth));
    }
    case KeyKind.Boolean:
      return key ? TRUE_HASH : FALSE_HASH;
    case KeyKind.Date:
      return hashKey((key as Date).getTime()) ^ kind;
    default:
      return hashString(String(key)) ^ kind;
  }
}

function hashItems(items: ArrayLike<unknown>, seed: number, depth: number): number {
  let hash = seed;
  for (let i = 0; i < items.length; i++) hash = combine(hash, hashPart(items[i], depth));
  return hash;
}

function compileHash({ className, names }: KeyShape): NonNullable<KeyShape['hash']> {
  const fields = names.map((name) => ({ name, hash: `hashPart(${fieldCode('key', name)}, depth)` }));
  const body = `return (key, depth) => ${fieldsHashCode(className, fields)};`;
  return new Function('combine', 'hashPart', body)(combine, hashPart);
}

/** Gives code for what `hashItems` gives for an object's `partsOf`, from code for each field's hash. It calls `combine`. */
export function fieldsHashCode(className: string, fields: { name: string; hash: string }[]): string {
  const inOrder = fields.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const parts = inOrder.flatMap(({ name, hash }) => [String(hashKey(name)), hash]);
  return itemsHashCode(parts, combine(KeyKind.Composite, hashKey(className)));
}

/** Gives code for what `hashItems` gives, from code for each item's hash. It calls `combine`. */
export function itemsHashCode(items: string[], seed: number = KeyKind.Array): string {
  return items.reduce((code, item) => `combine(${code}, ${item})`, String(seed));
}

function hashPart(part: unknown, depth: number): number {
  if (typeof part === 'string') return hashString(part);
  if (typeof part === 'number') return hashNumber(part);
  if (typeof part === 'boolean') return part ? TRUE_HASH : FALSE_HASH;
  return hashOther(part, depth);
}

export function combine(hash: number, partHash: number): number {
  return mix((Math.imul(hash, 31) + partHash + 1) | 0);
}
