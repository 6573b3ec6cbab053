// A row layout is learnt from the records themselves, and is made more general whenever one does not fit.
import { MAX_TUPLE_WIDTH } from './column-kind.js';
import { keepsStateInProperties } from './instances.js';
import {
  hasOnlyPlainProperties,
  isPrimitiveOrList,
  MAX_STRING_LENGTH,
  partsWithin,
  type FieldPart,
  type Leaf,
  type ObjectPart,
  type Part,
  type RowLayout,
  type TuplePart,
} from './row-layout.js';

/** A row has 16 bits for the optional fields of an object. */
const MAX_OPTIONAL_FIELDS = 16;
/** V8 does not optimize a very long function. */
const MAX_PARTS = 128;
/** Each of a record's objects is compared with the others. This also ends the search in a record that holds itself. */
const MAX_OBJECTS = 16;

/** Gives a layout that fits these records, and those that `known` fits. It gives undefined if it finds none. */
export function layoutFor(records: unknown[], known?: RowLayout): RowLayout | undefined {
  const learner = new LayoutLearner([...(known?.classes ?? [])]);
  let root = known?.root ?? null;
  for (const record of records) {
    const wider = learner.widenRoot(root, record);
    if (wider === undefined) return undefined;
    root = wider;
  }
  if (root === null) return undefined;
  const parts = partsWithin(root);
  const isTooLarge = parts.length > MAX_PARTS || parts.filter(canBeObject).length > MAX_OBJECTS;
  // Columns hold primitive values and lists of them better.
  const hasObjects = parts.some((part) => part !== 'any' && canBeObject(part));
  return hasObjects && !isTooLarge ? { root, classes: learner.classes } : undefined;
}

function canBeObject(part: Part): boolean {
  return typeof part === 'string' ? part === 'date' || part === 'any' : !('nullable' in part);
}

/** Each method gives a part that fits the value too, or undefined. A `known` part of null has seen no value yet. */
class LayoutLearner {
  private objectsLeft = 0;

  constructor(readonly classes: object[]) {}

  widenRoot(known: Part | null, record: unknown): Part | undefined {
    this.objectsLeft = MAX_OBJECTS;
    return this.widen(known, record);
  }

  private widen(known: Part | null, value: unknown): Part | undefined {
    if (known === 'any') return isPrimitiveOrList(value) ? known : undefined;
    const isNullable = typeof known === 'object' && known !== null && 'nullable' in known;
    if (value === null || value === undefined) return isNullable ? known : { nullable: known };
    if (isNullable) {
      const inner = this.widen(known.nullable, value);
      return inner === undefined || inner === 'any' ? inner : { nullable: inner };
    }
    const exact = typeof value === 'object' ? this.object(known, value) : widenLeaf(known, value);
    return exact ?? (isPrimitiveOrList(value) ? 'any' : undefined);
  }

  private object(known: Part | null, value: object): Part | undefined {
    this.objectsLeft--;
    if (this.objectsLeft < 0) return undefined;
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Date.prototype) return known === null || known === 'date' ? 'date' : undefined;
    if (prototype === null || typeof known === 'string') return undefined;
    if (Array.isArray(value)) return known === null || 'items' in known ? this.tuple(known, value) : undefined;
    return known === null || 'fields' in known ? this.fields(known, value, prototype) : undefined;
  }

  private tuple(known: TuplePart | null, value: unknown[]): Part | undefined {
    const { length } = value;
    if (length === 0 || length > MAX_TUPLE_WIDTH || (known && known.items.length !== length)) return undefined;
    if (value.constructor !== Array || !hasOnlyPlainProperties(value)) return undefined;
    const items = Array.from(value, (item, index) => this.widen(known?.items[index] ?? null, item));
    return items.every((item) => item !== undefined) ? { items } : undefined;
  }

  private fields(known: ObjectPart | null, value: object, prototype: object): Part | undefined {
    const keys = Object.keys(value);
    const isOrdinary = prototype === Object.prototype || keepsStateInProperties(prototype);
    if (keys.length > MAX_PARTS || !isOrdinary || !hasOnlyPlainProperties(value)) return undefined;
    const classIndex = this.indexOfClass(prototype);
    if (known && known.classIndex !== classIndex) return undefined;
    const fields: FieldPart[] = [];
    const remaining = [...(known?.fields ?? [])];
    for (const key of keys) {
      const at = remaining.findIndex(([name]) => name === key);
      fields.push(...remaining.splice(0, Math.max(0, at)).map(asOptional));
      const before = at === -1 ? undefined : remaining.shift();
      const part = this.widen(before?.[1] ?? null, Reflect.get(value, key));
      if (part === undefined) return undefined;
      const isOptional = before ? before[2] : known !== null;
      fields.push(isOptional ? [key, part, true] : [key, part]);
    }
    fields.push(...remaining.map(asOptional));
    const optionalCount = fields.filter(([, , isOptional]) => isOptional).length;
    return optionalCount <= MAX_OPTIONAL_FIELDS ? { classIndex, fields } : undefined;
  }

  private indexOfClass(prototype: object): number | undefined {
    if (prototype === Object.prototype) return undefined;
    if (!this.classes.includes(prototype)) this.classes.push(prototype);
    return this.classes.indexOf(prototype);
  }
}

function asOptional([key, part]: FieldPart): FieldPart {
  return [key, part, true];
}

function widenLeaf(known: Part | null, value: unknown): Leaf | undefined {
  const leaf = leafOf(value);
  if (known === null || known === leaf) return leaf;
  const isNumeric = (part: Part | undefined) => part === 'integer' || part === 'number';
  return isNumeric(known) && isNumeric(leaf) ? 'number' : undefined;
}

function leafOf(value: unknown): Leaf | undefined {
  if (typeof value === 'number') return Object.is(value | 0, value) ? 'integer' : 'number';
  if (typeof value === 'string') return value.length <= MAX_STRING_LENGTH ? 'string' : undefined;
  return typeof value === 'boolean' ? 'boolean' : undefined;
}
