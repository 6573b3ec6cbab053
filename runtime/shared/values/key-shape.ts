// This code runs for each record. Most keys that are objects have one of a few shapes. Each shape gets code of its own,
// in which V8 reads fields and prototypes with no lookup.
import { classNameOf, isKnownByItsFields } from './key-kind.js';

export interface KeyShape {
  /** These are in the order of `Object.keys`. */
  names: string[];
  className: string;
  matches(key: object): boolean;
  /** `hash.ts` compiles this at its first use. */
  hash: ((key: object, depth: number) => number) | undefined;
  /** `equality.ts` compiles this at its first use. */
  equal: ((a: object, b: object, depth: number) => boolean) | undefined;
}

const MAX_SHAPES = 16;
const MAX_FIELDS = 64;
/** Compiling is slow, so keys of ever new shapes must not each get code. */
const MISSES_PER_REPLACEMENT = 1024;

const shapes: KeyShape[] = [];
let oldest = 0;
let misses = 0;

/** Gives a shape only if the key's `partsOf` are just its class and its fields, and not for every such key. */
export function shapeOf(key: object): KeyShape | undefined {
  // `for in` would list every index of a typed array.
  if (ArrayBuffer.isView(key)) return undefined;
  for (let i = 0; i < shapes.length; i++) if (shapes[i].matches(key)) return shapes[i];
  misses++;
  if (shapes.length === MAX_SHAPES && misses < MISSES_PER_REPLACEMENT) return undefined;
  const shape = newShapeOf(key);
  if (!shape) return undefined;
  shapes[oldest] = shape;
  oldest = (oldest + 1) % MAX_SHAPES;
  misses = 0;
  return shape;
}

/** Gives code that reads a field. The name is quoted, so that data never becomes code. */
export function fieldCode(variable: string, name: string): string {
  return `${variable}[${JSON.stringify(name)}]`;
}

function newShapeOf(key: object): KeyShape | undefined {
  const prototype = Object.getPrototypeOf(key) as object | null;
  if (!isKnownByItsFields(key) || hasEnumerableProperties(prototype)) return undefined;
  const names = Object.keys(key);
  // `partsOf` leaves `constructor` out or not, depending on its value.
  if (names.length === 0 || names.length > MAX_FIELDS || names.includes('constructor')) return undefined;
  const matches = compileMatcher(prototype, names);
  return { names, className: classNameOf(key), matches, hash: undefined, equal: undefined };
}

/** `for in` cannot tell such an inherited property from a field, and only fields are part of a key. */
function hasEnumerableProperties(prototype: object | null): boolean {
  for (const _name in prototype) return true;
  return false;
}

/** Once V8 has read a field of an object, it knows the object's prototype. */
function compileMatcher(prototype: object | null, names: string[]): KeyShape['matches'] {
  const body = `return (key) => {
    let position = 0;
    for (const name in key) if (name !== names[position++]) return false;
    if (position !== ${names.length}) return false;
    ${fieldCode('key', names[0])};
    return Object.getPrototypeOf(key) === prototype;
  };`;
  return new Function('prototype', 'names', body)(prototype, names) as KeyShape['matches'];
}
