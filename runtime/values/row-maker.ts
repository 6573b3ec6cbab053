// Hot. A literal builds a row several times faster than assigning its fields, so each shape gets compiled code.
import { BoundedCache } from '../bounded-cache.js';
import type { Column } from './column.js';

type MakeRows = (count: number, fields: Column[]) => unknown[];

interface RowMaker {
  width: number;
  makeFor(fields: Column[]): MakeRows;
}

const makers = new BoundedCache<number | string, RowMaker>(500);

/** `shape` is the width of a tuple, or an object's keys as JSON. */
export function rowMaker(shape: number | string): RowMaker {
  const make = () => (typeof shape === 'number' ? tupleMaker(shape) : objectMaker(JSON.parse(shape) as string[]));
  return makers.get(shape, make);
}

// Tuples of numbers get code apart from other tuples, or V8 would box their items.
function tupleMaker(width: number): RowMaker {
  const literal = `[${Array.from({ length: width }, (_, field) => `f${field}[i]`).join(', ')}]`;
  const numeric = compile(width, `${literal} /* numbers */`);
  const general = compile(width, literal);
  return { width, makeFor: (fields) => (fields.some(Array.isArray) ? general : numeric) };
}

/** A key for an object literal. It is quoted, so that data never becomes code. */
export function literalKey(key: string): string {
  // Only in brackets is __proto__ an ordinary key.
  return key === '__proto__' ? '["__proto__"]' : JSON.stringify(String(key));
}

function objectMaker(keys: string[]): RowMaker {
  const make = compile(keys.length, `{ ${keys.map((key, field) => `${literalKey(key)}: f${field}[i]`).join(', ')} }`);
  return { width: keys.length, makeFor: () => make };
}

function compile(width: number, literal: string): MakeRows {
  const fields = Array.from({ length: width }, (_, field) => `const f${field} = fields[${field}];`);
  const body = `${fields.join(' ')}
    const rows = new Array(count);
    for (let i = 0; i < count; i++) rows[i] = ${literal};
    return rows;`;
  return new Function('count', 'fields', body) as MakeRows;
}

type MakeVectors = (view: DataView, at: number, count: number) => number[][];

export const MAX_VECTOR_WIDTH = 32;
const vectorMakers: MakeVectors[] = [];

/** For lists of numbers that have one length. A literal has no holes, so the user's loops over it check for none. */
export function vectorMaker(width: number): MakeVectors {
  if (vectorMakers[width]) return vectorMakers[width];
  const items = Array.from({ length: width }, (_, i) => `view.getFloat64(at + ${i * 8}, true)`);
  const body = `const rows = new Array(count);
    for (let i = 0; i < count; i++, at += ${width * 8}) rows[i] = [${items.join(', ')}];
    return rows;`;
  return (vectorMakers[width] = new Function('view', 'at', 'count', body) as MakeVectors);
}
