// This code runs for each record. Most keys that are objects have one of a few shapes, so what depends only on the shape
// is worked out once.
import { classNameOf, isKnownByItsFields } from './key-kind.js';

export interface KeyShape {
  prototype: object | null;
  /** These are in the order of `Object.keys`. */
  names: string[];
  className: string;
  sortedNames: string[];
  /** `hash.ts` keeps here the hashes of the class's name and of the sorted names. */
  hashes?: Int32Array;
}

const MAX_SHAPES = 16;

const shapes: KeyShape[] = [];
let oldest = 0;

/** Gives undefined unless the key's `partsOf` are just its class and its fields. */
export function shapeOf(key: object): KeyShape | undefined {
  const prototype = Object.getPrototypeOf(key) as object | null;
  for (let i = 0; i < shapes.length; i++) {
    if (shapes[i].prototype === prototype && hasNames(key, shapes[i].names)) return shapes[i];
  }
  if (!isKnownByItsFields(key) || hasEnumerableProperties(prototype)) return undefined;
  const names = Object.keys(key);
  // `partsOf` leaves this field out or not, depending on its value.
  if (names.includes('constructor')) return undefined;
  const shape = { prototype, names, className: classNameOf(key), sortedNames: names.toSorted(), hashes: undefined };
  shapes[oldest] = shape;
  oldest = (oldest + 1) % MAX_SHAPES;
  return shape;
}

export function hasShape(key: object, { prototype, names }: KeyShape): boolean {
  return Object.getPrototypeOf(key) === prototype && hasNames(key, names);
}

/** `for in` cannot tell such an inherited property from a field, and only fields are part of a key. */
function hasEnumerableProperties(prototype: object | null): boolean {
  return prototype !== null && !hasNames(prototype, []);
}

function hasNames(key: object, names: string[]): boolean {
  let position = 0;
  for (const name in key) if (name !== names[position++]) return false;
  return position === names.length;
}
