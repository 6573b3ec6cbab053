// A row layout describes records of one shape, so that code can be compiled to write and read them.
import { isPrimitiveLeaf } from './column-types.js';
import { hasHiddenProperties, isAssignable } from './object-fields.js';

/** `any` is a primitive value or a list of them, which is kept in a column beside the rows. */
export type Leaf = 'integer' | 'number' | 'boolean' | 'string' | 'date' | 'any';

export interface TuplePart {
  items: Part[];
}

export interface ObjectPart {
  /** This is an index into the layout's `classes`. A plain object has none. */
  classIndex?: number;
  fields: FieldPart[];
}

/** Where records disagree on the order of their keys, a key has several optional fields. */
export type FieldPart = [key: string, part: Part, isOptional?: true];

/** The value may be null or undefined. The part is null while nothing else has been seen. */
export interface NullablePart {
  nullable: Part | null;
}

export type Part = Leaf | TuplePart | ObjectPart | NullablePart;

export interface RowLayout {
  root: Part;
  /** These are prototypes. */
  classes: object[];
}

/** A decoded string keeps all the text of its rows alive, so a field with longer ones is a leaf `any`. */
export const MAX_STRING_LENGTH = 127;

/** Gives the part, and all parts within it. */
export function partsWithin(part: Part): Part[] {
  if (typeof part === 'string') return [part];
  if ('nullable' in part) return part.nullable === null ? [part] : [part, ...partsWithin(part.nullable)];
  const inner = 'items' in part ? part.items : part.fields.map(([, field]) => field);
  return [part, ...inner.flatMap(partsWithin)];
}

/** Tells whether the value fits the leaf `any`. It runs for each record. */
export function isPrimitiveOrList(value: unknown): boolean {
  if (!Array.isArray(value)) return isPrimitive(value);
  // A RegExp match is an array with properties of its own.
  if (value.constructor !== Array || (value as RegExpMatchArray).index !== undefined) return false;
  for (let i = 0; i < value.length; i++) if (!isPrimitive(value[i])) return false;
  return true;
}

function isPrimitive(value: unknown): boolean {
  return value === null || isPrimitiveLeaf(value);
}

/** Tells whether assigning its items or fields makes the object again. */
export function hasOnlyPlainProperties(object: object): boolean {
  const keys = Object.keys(object);
  if (Array.isArray(object)) return keys.length === object.length;
  const prototype = Object.getPrototypeOf(object) as object;
  return !hasHiddenProperties(object, keys.length) && keys.every((key) => isAssignable(object, key, prototype));
}
