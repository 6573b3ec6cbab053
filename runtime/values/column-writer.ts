// Hot. Each shape has a loop of its own, so that V8 sees one kind of value in each.
import type { ByteWriter } from './bytes.js';
import { Encoder } from './codec.js';
import { ColumnKind, Presence } from './column-kind.js';
import { ColumnBuilder, type Column } from './column.js';
import { instanceExtension } from './instances.js';
import { Unsendable } from './unsendable.js';

// Splitting a cycle into columns would never end. Past these limits the general encoding takes over.
const MAX_DEPTH = 8;
const MAX_NESTED_ITEMS = 1 << 22;
const MAX_TUPLE_WIDTH = 4;
const MAX_STRUCT_WIDTH = 256;
const MAX_JOINED_LENGTH = 1 << 28;

/** Writes the values, split by field where their shape allows. An error calls them `name`. */
export function writeColumn(out: ByteWriter, values: Column, name: string): void {
  const start = out.length;
  if (writeShaped(out, values, 0)) return;
  out.length = start;
  try {
    writeGeneral(out, values);
  } catch (error) {
    throw error instanceof Unsendable ? error.asError(name) : error;
  }
}

function writeGeneral(out: ByteWriter, values: Column): void {
  out.u8(ColumnKind.General);
  const encoder = new Encoder(out, instanceExtension());
  for (let i = 0; i < values.length; i++) {
    encoder.value(values[i]);
    encoder.forget();
  }
}

function writeShaped(out: ByteWriter, values: Column, depth: number): boolean {
  if (!Array.isArray(values)) return writeNumbers(out, values);
  if (depth > MAX_DEPTH) return false;
  const first = values[0];
  if (typeof first === 'string' && allStrings(values)) return writeStrings(out, values);
  if (typeof first === 'number' && allNumbers(values)) return writeNumbers(out, new Float64Array(values));
  if (Array.isArray(first) && allArrays(values)) return writeArrays(out, values, depth);
  if (isPlainObject(first) && allOfOneShape(values)) return writeStructs(out, values, depth);
  if (values.every((value) => value === null)) return writeNulls(out);
  if (values.includes(null) || values.includes(undefined)) return writeOptional(out, values, depth);
  // Any other object may point back at its record, which only the general encoding of the whole record keeps.
  if (!values.every(isLeaf)) return false;
  writeGeneral(out, values);
  return true;
}

function allStrings(values: unknown[]): values is string[] {
  let length = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== 'string') return false;
    length += value.length;
  }
  return length <= MAX_JOINED_LENGTH;
}

function allNumbers(values: unknown[]): values is number[] {
  for (let i = 0; i < values.length; i++) if (typeof values[i] !== 'number') return false;
  return true;
}

function allArrays(values: unknown[]): values is unknown[][] {
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    // A RegExp match is an array with properties of its own.
    if (!Array.isArray(value) || value.constructor !== Array || (value as RegExpMatchArray).index !== undefined)
      return false;
  }
  const first = values[0] as unknown[];
  return first.length > MAX_STRUCT_WIDTH || Object.keys(first).length === first.length;
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function allOfOneShape(values: unknown[]): values is Record<string, unknown>[] {
  const keys = Object.keys(values[0] as object);
  if (keys.length > MAX_STRUCT_WIDTH || Object.getOwnPropertySymbols(values[0]).length > 0) return false;
  for (let i = 1; i < values.length; i++) {
    const value = values[i];
    if (!isPlainObject(value)) return false;
    let position = 0;
    for (const key in value) if (key !== keys[position++]) return false;
    if (position !== keys.length) return false;
  }
  return true;
}

function isLeaf(value: unknown): boolean {
  if (typeof value !== 'object') return typeof value !== 'function' && typeof value !== 'symbol';
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Date.prototype || prototype === Buffer.prototype;
}

function writeNulls(out: ByteWriter): true {
  out.u8(ColumnKind.Nulls);
  return true;
}

function writeNumbers(out: ByteWriter, numbers: Float64Array | Int32Array): true {
  const integers = numbers instanceof Int32Array || allIntegers(numbers);
  out.u8(integers ? ColumnKind.Integers : ColumnKind.Doubles);
  if (integers && numbers.length <= 16) for (const number of numbers) out.u32(number);
  else out.raw(integers ? new Int32Array(numbers) : numbers);
  return true;
}

function allIntegers(numbers: Float64Array): boolean {
  for (let i = 0; i < numbers.length; i++) {
    const number = numbers[i];
    if ((number | 0) !== number || (number === 0 && 1 / number < 0)) return false;
  }
  return true;
}

function writeStrings(out: ByteWriter, strings: string[]): true {
  out.u8(ColumnKind.Strings);
  for (let i = 0; i < strings.length; i++) writeLength(out, strings[i].length);
  out.string(strings.join(''));
  return true;
}

function writeLength(out: ByteWriter, length: number): void {
  out.u8(Math.min(length, 255));
  if (length >= 255) out.u32(length);
}

function writeArrays(out: ByteWriter, rows: unknown[][], depth: number): boolean {
  const width = rows[0].length;
  if (width > 0 && width <= MAX_TUPLE_WIDTH && rows.every((row) => row.length === width)) {
    out.u8(ColumnKind.Tuples);
    out.u8(width);
    for (let position = 0; position < width; position++) {
      const items = new ColumnBuilder();
      for (let i = 0; i < rows.length; i++) items.push(rows[i][position]);
      if (!writeShaped(out, items.column(), depth + 1)) return false;
    }
    return true;
  }
  out.u8(ColumnKind.Lists);
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    writeLength(out, rows[i].length);
    total += rows[i].length;
  }
  if (depth > 0 && total > MAX_NESTED_ITEMS) return false;
  const numbers = typeof rows[0].at(0) === 'number' ? flattenNumbers(rows, total) : undefined;
  return writeShaped(out, numbers ?? flatten(rows), depth + 1);
}

function flattenNumbers(rows: unknown[][], total: number): Float64Array | undefined {
  const numbers = new Float64Array(total);
  let at = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    for (let j = 0; j < row.length; j++) {
      const item = row[j];
      if (typeof item !== 'number') return undefined;
      numbers[at++] = item;
    }
  }
  return numbers;
}

function flatten(rows: unknown[][]): unknown[] {
  const items: unknown[] = [];
  for (const row of rows) for (let j = 0; j < row.length; j++) items.push(row[j]);
  return items;
}

function writeStructs(out: ByteWriter, rows: Record<string, unknown>[], depth: number): boolean {
  const keys = Object.keys(rows[0]);
  out.u8(ColumnKind.Structs);
  out.string(JSON.stringify(keys));
  const fields = keys.map(() => new ColumnBuilder());
  for (const row of rows) {
    let position = 0;
    for (const key in row) fields[position++].push(row[key]);
  }
  return fields.every((field) => writeShaped(out, field.column(), depth + 1));
}

function writeOptional(out: ByteWriter, values: unknown[], depth: number): boolean {
  out.u8(ColumnKind.Optional);
  const present = new ColumnBuilder();
  for (const value of values) {
    if (value === null) out.u8(Presence.Null);
    else if (value === undefined) out.u8(Presence.Undefined);
    else {
      out.u8(Presence.Present);
      present.push(value);
    }
  }
  return writeShaped(out, present.column(), depth);
}
