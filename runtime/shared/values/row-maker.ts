// This code runs for each record.
// A literal builds a row several times faster than assigning its fields, so each shape gets compiled code.
import { BoundedCache } from '../bounded-cache.js';
import type { Column } from './column.js';

type MakeRows = (count: number, fields: Column[]) => unknown[];
export type ValueAt = (row: number) => unknown;

export interface RowMaker {
  width: number;
  makeFor(fields: Column[]): MakeRows;
  /** Gives a function that builds any one row. */
  makeOne(fields: ValueAt[]): ValueAt;
}

const makers = new BoundedCache<number | string, RowMaker>(500);

/** `shape` is the width of a tuple, or an object's keys as JSON. */
export function rowMaker(shape: number | string): RowMaker {
  const make = () => (typeof shape === 'number' ? tupleMaker(shape) : objectMaker(JSON.parse(shape) as string[]));
  return makers.get(shape, make);
}

// Tuples of numbers get code apart from other tuples, or V8 would box their items.
function tupleMaker(width: number): RowMaker {
  const numeric = compile(width, (items) => `[${items.join(', ')}] /* numbers */`);
  const general = compile(width, (items) => `[${items.join(', ')}]`);
  return { ...general, makeFor: (fields) => (fields.some(Array.isArray) ? general : numeric).makeFor(fields) };
}

/** Gives a key for an object literal. It is quoted, so that data never becomes code. */
export function literalKey(key: string): string {
  // Only in brackets is __proto__ an ordinary key.
  return key === '__proto__' ? '["__proto__"]' : JSON.stringify(String(key));
}

function objectMaker(keys: string[]): RowMaker {
  return compile(keys.length, (values) => `{ ${keys.map((key, i) => `${literalKey(key)}: ${values[i]}`).join(', ')} }`);
}

/** `rowCode` gives the code of a row from the code of its values. It may use `prototype`, and what `preamble` defines. */
function compile(width: number, rowCode: (values: string[]) => string, preamble = '', prototype?: object): RowMaker {
  const fields = Array.from({ length: width }, (_, field) => `f${field}`);
  const definitions = fields.map((field, i) => `const ${field} = fields[${i}];`).join(' ');
  const body = `${preamble}
    function makeRows(count, fields) {
      ${definitions}
      const rows = new Array(count);
      for (let i = 0; i < count; i++) rows[i] = ${rowCode(fields.map((field) => `${field}[i]`))};
      return rows;
    }
    function makeOne(fields) {
      ${definitions}
      return (row) => (${rowCode(fields.map((field) => `${field}(row)`))});
    }
    return { width: ${width}, makeFor: () => makeRows, makeOne };`;
  return new Function('prototype', body)(prototype) as RowMaker;
}

const instanceMakers = new WeakMap<object, BoundedCache<string, RowMaker>>();

/** `keys` is JSON. The class's own constructor is never run. */
export function instanceMaker(prototype: object, keys: string): RowMaker {
  if (!instanceMakers.has(prototype)) instanceMakers.set(prototype, new BoundedCache(50));
  return instanceMakers.get(prototype)!.get(keys, () => compileInstances(prototype, JSON.parse(keys) as string[]));
}

let constructorCount = 0;

function compileInstances(prototype: object, keys: string[]): RowMaker {
  const preamble = instanceConstructorCode('Row', 'prototype', keys);
  return compile(keys.length, (values) => `new Row(${values.join(', ')})`, preamble, prototype);
}

/** Gives code that defines a constructor, which takes the values of the keys. `prototype` is code too. */
export function instanceConstructorCode(name: string, prototype: string, keys: string[]): string {
  const parameters = keys.map((_, i) => `f${i}`).join(', ');
  constructorCount++;
  // V8 shares compiled code between equal sources, so each has a number.
  return `// ${constructorCount}
    function ${name}(${parameters}) { ${keys.map((key, i) => `this[${JSON.stringify(key)}] = f${i};`).join(' ')} }
    Object.defineProperty(${name}, 'name', { value: ${prototype}.constructor?.name });
    ${name}.prototype = ${prototype};`;
}

type AssignField = (rows: unknown[], gaps: number[], values: Column) => void;

/** The keys of a dictionary are too many, and each too rare, to get code of their own. */
const MIN_ROWS_TO_COMPILE = 32;
const assigners = new BoundedCache<string, AssignField>(500);

/** Gives some of the rows a field. Each gap is the distance from one of those rows to the next, the first from row 0. */
export function assignField(rows: unknown[], key: string, gaps: number[], values: Column): void {
  if (gaps.length >= MIN_ROWS_TO_COMPILE) return assigners.get(key, () => compileAssigner(key))(rows, gaps, values);
  for (let i = 0, row = 0; i < gaps.length; i++) {
    row += gaps[i];
    (rows[row] as Record<string, unknown>)[key] = values[i];
  }
}

function compileAssigner(key: string): AssignField {
  const body = `for (let i = 0, row = 0; i < gaps.length; i++) rows[row += gaps[i]][${JSON.stringify(key)}] = values[i];`;
  return new Function('rows', 'gaps', 'values', body) as AssignField;
}

type MakeVectors = (view: DataView, at: number, count: number) => number[][];

export const MAX_VECTOR_WIDTH = 32;
const vectorMakers: MakeVectors[] = [];

/** This is for lists of numbers that have one length. A literal has no holes, so the user's loops over it check for none. */
export function vectorMaker(width: number): MakeVectors {
  if (vectorMakers[width]) return vectorMakers[width];
  const items = Array.from({ length: width }, (_, i) => `view.getFloat64(at + ${i * 8}, true)`);
  const body = `const rows = new Array(count);
    for (let i = 0; i < count; i++, at += ${width * 8}) rows[i] = [${items.join(', ')}];
    return rows;`;
  vectorMakers[width] = new Function('view', 'at', 'count', body) as MakeVectors;
  return vectorMakers[width];
}
