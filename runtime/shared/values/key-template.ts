// The code that this makes runs for each record. A template describes keys that are arrays or plain objects of one
// shape, and turns each into a row of numbers, and back.
import { BoundedCache } from '../bounded-cache.js';
import { isPlainObject } from './column-types.js';
import { combine, fieldsHashCode, hashKey, hashNumber, itemsHashCode } from './hash.js';
import { KeyKind } from './key-kind.js';
import { fieldCode } from './key-shape.js';
import { literalKey } from './row-maker.js';
import { isNotDateCode, isNotTupleCode } from './type-check-code.js';

/** A dictionary gives a number to each string, or other primitive value, within keys. */
export interface Dictionary {
  idOf(value: unknown, mayAdd: boolean): number;
  hashAt(id: number): number;
  valueAt(id: number): unknown;
}

export interface KeyTemplate {
  /** A row has this many numbers. */
  width: number;
  /** Writes the key's row and its `hashKey`. It returns false for a key that could not be rebuilt from a row. */
  pack(key: unknown, row: Float64Array, hash: Int32Array, dictionary: Dictionary, mayAdd: boolean): boolean;
  /** Builds a new key from the row that starts at `at`. */
  unpack(rows: Float64Array, at: number, dictionary: Dictionary): unknown;
}

type Layout = 'number' | 'boolean' | 'date' | 'primitive' | Layout[] | { fields: [name: string, layout: Layout][] };

/** This also ends the search in a key that contains itself. */
const MAX_PARTS = 40;

const templates = new BoundedCache<string, KeyTemplate>(64);

/** Gives the template of keys like this one, if they can have one. */
export function templateOf(key: unknown): KeyTemplate | undefined {
  const layout = layoutOf(key, { partsLeft: MAX_PARTS });
  if (typeof layout !== 'object') return undefined;
  return templates.get(JSON.stringify(layout), () => compile(layout));
}

function layoutOf(value: unknown, budget: { partsLeft: number }): Layout | undefined {
  budget.partsLeft--;
  if (budget.partsLeft < 0) return undefined;
  if (typeof value === 'number') return 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value !== 'object' || value === null) return 'primitive';
  if (value instanceof Date) return Reflect.ownKeys(value).length === 0 ? 'date' : undefined;
  if (!hasOnlyParts(value)) return undefined;
  const fields: [string, Layout][] = [];
  for (const [name, part] of Object.entries(value)) {
    const layout = layoutOf(part, budget);
    if (!layout) return undefined;
    fields.push([name, layout]);
  }
  return Array.isArray(value) ? fields.map(([, layout]) => layout) : { fields };
}

/** Tells whether a literal can make the value. `constructor` is left out, since it may not count as part of a key. */
function hasOnlyParts(value: object): boolean {
  if (Array.isArray(value)) return value.length <= MAX_PARTS && Reflect.ownKeys(value).length === value.length + 1;
  if (!isPlainObject(value) || Object.hasOwn(value, 'constructor')) return false;
  return Reflect.ownKeys(value).length === Object.keys(value).length;
}

function compile(layout: Layout): KeyTemplate {
  const code = new TemplateCode();
  const { hash, literal } = code.part(layout, 'key');
  // Nothing enters the dictionary until the whole key is known to fit.
  const body = `return {
    width: ${code.writes.length},
    pack(key, row, hash, dictionary, mayAdd) {
      ${code.checks.join('\n')}
      ${code.writes.join('\n')}
      hash[0] = ${hash};
      return true;
    },
    unpack: (rows, at, dictionary) => (${literal}),
  };`;
  const constants = { combine, hashNumber, isPlainNumber, isPrimitive, asInteger, names: code.names };
  return new Function(...Object.keys(constants), body)(...Object.values(constants)) as KeyTemplate;
}

/** Rows are compared with `===`, which is wrong for NaN, and which would let 0 stand for -0. */
function isPlainNumber(value: unknown): boolean {
  return typeof value === 'number' && value === value && !Object.is(value, -0);
}

function isPrimitive(value: unknown): boolean {
  if (typeof value === 'string' || typeof value === 'boolean') return true;
  return value === null || value === undefined || typeof value === 'bigint' || isPlainNumber(value);
}

/** V8 would otherwise give an integer from a Float64Array a box, in every object of the key's shape. */
function asInteger(number: number): number {
  return (number | 0) === number ? number | 0 : number;
}

/** These expressions give the hash of a part of a key, and build that part from a row. */
interface PartCode {
  hash: string;
  literal: string;
}

class TemplateCode {
  readonly checks: string[] = [];
  /** There is one for each number of a row. */
  readonly writes: string[] = [];
  /** These are the field names of each object. */
  readonly names: string[][] = [];
  private variableCount = 0;

  part(layout: Layout, expression: string): PartCode {
    this.variableCount++;
    const value = `v${this.variableCount}`;
    this.checks.push(`const ${value} = ${expression};`);
    if (layout === 'number') return this.number(value);
    if (layout === 'boolean') return this.boolean(value);
    if (layout === 'primitive') return this.primitive(value);
    this.refuseIf(`typeof ${value} !== 'object' || ${value} === null`);
    if (layout === 'date') return this.date(value);
    return Array.isArray(layout) ? this.array(layout, value) : this.object(layout.fields, value);
  }

  private number(value: string): PartCode {
    const at = this.writes.length;
    this.refuseIf(`!isPlainNumber(${value})`);
    this.writes.push(`row[${at}] = ${value};`);
    return { hash: `hashNumber(${value})`, literal: `asInteger(rows[at + ${at}])` };
  }

  private boolean(value: string): PartCode {
    const at = this.writes.length;
    this.refuseIf(`typeof ${value} !== 'boolean'`);
    this.writes.push(`row[${at}] = ${value} ? 1 : 0;`);
    return { hash: `(${value} ? ${hashKey(true)} : ${hashKey(false)})`, literal: `rows[at + ${at}] === 1` };
  }

  private primitive(value: string): PartCode {
    const at = this.writes.length;
    this.refuseIf(`!isPrimitive(${value})`);
    this.writes.push(`const id${at} = dictionary.idOf(${value}, mayAdd); row[${at}] = id${at};`);
    return { hash: `dictionary.hashAt(id${at})`, literal: `dictionary.valueAt(rows[at + ${at}] | 0)` };
  }

  private date(value: string): PartCode {
    this.refuseIf(isNotDateCode(value));
    const time = this.part('number', `${value}.getTime()`);
    return { hash: `(${time.hash} ^ ${KeyKind.Date})`, literal: `new Date(${time.literal})` };
  }

  private array(layouts: Layout[], value: string): PartCode {
    this.refuseIf(isNotTupleCode(value, layouts.length));
    const items = layouts.map((layout, index) => this.part(layout, `${value}[${index}]`));
    return {
      hash: itemsHashCode(items.map(({ hash }) => hash)),
      literal: `[${items.map(({ literal }) => literal).join(', ')}]`,
    };
  }

  private object(fields: [string, Layout][], value: string): PartCode {
    const names = `names[${this.names.length}]`;
    const count = `${value}Count`;
    this.names.push(fields.map(([name]) => name));
    this.checks.push(`let ${count} = 0;
      for (const name in ${value}) {
        if (name !== ${names}[${count}]) return false;
        ${count}++;
      }`);
    this.refuseIf(`${count} !== ${fields.length}`);
    const parts = fields.map(([name, layout]) => ({ name, ...this.part(layout, fieldCode(value, name)) }));
    // Once V8 has read a field of an object, it knows the object's prototype.
    this.refuseIf(`Object.getPrototypeOf(${value}) !== Object.prototype`);
    return {
      hash: fieldsHashCode('Object', parts),
      literal: `{ ${parts.map(({ name, literal }) => `${literalKey(name)}: ${literal}`).join(', ')} }`,
    };
  }

  private refuseIf(condition: string): void {
    this.checks.push(`if (${condition}) return false;`);
  }
}
