// This code runs for each record.
// Each shape makes its arrays at a place of its own, so that V8 keeps arrays of numbers unboxed.
import { BrazierError } from '../errors.js';
import { viewOf, type ByteReader } from './bytes.js';
import { Decoder } from './codec.js';
import { ColumnKind, Presence } from './column-kind.js';
import type { Column } from './column.js';
import { instanceExtension } from './instances.js';
import { assignField, instanceMaker, MAX_VECTOR_WIDTH, rowMaker, vectorMaker, type RowMaker } from './row-maker.js';
import { readCodes, type ReadCode } from './row-read-code.js';

export function readColumn(input: ByteReader, count: number): Column {
  const kind = input.u8();
  switch (kind) {
    case ColumnKind.General:
      return readGeneral(input, count);
    case ColumnKind.Integers:
      return copyInto(new Int32Array(count), input);
    case ColumnKind.Doubles:
      return copyInto(new Float64Array(count), input);
    case ColumnKind.Strings:
      return readStrings(input, count);
    case ColumnKind.Tuples:
      return readRows(input, count, rowMaker(input.u8()));
    case ColumnKind.Lists:
      return readLists(input, count);
    case ColumnKind.Structs:
      return readRows(input, count, rowMaker(input.string()));
    case ColumnKind.Optional:
      return readOptional(input, count);
    case ColumnKind.Nulls:
      return new Array<unknown>(count).fill(null);
    case ColumnKind.Booleans:
      return readBooleans(input, count);
    case ColumnKind.Dates:
      return readDates(input, count);
    case ColumnKind.Objects:
      return readObjects(input, count);
    case ColumnKind.Mixed:
      return readMixed(input, count);
    case ColumnKind.Rows: {
      const { code, rows, text, columns } = readEncodedRows(input, count);
      return code.readAll(count, viewOf(rows), text, columns);
    }
    default:
      throw new BrazierError('CORRUPT_DATA', `Encoded records hold an unknown kind of column (${kind}).`);
  }
}

export interface EncodedRows {
  code: ReadCode;
  rows: Uint8Array;
  text: string;
  textBytes: number;
  columns: Column[];
}

/** Reads what follows the kind `Rows`, and builds no record. */
export function readEncodedRows(input: ByteReader, count: number): EncodedRows {
  const layout = input.string();
  const emptyInstances = new Decoder(input, instanceExtension()).value() as object[];
  const code = readCodes.get(layout, emptyInstances.map(Object.getPrototypeOf) as object[]);
  const rows = input.raw(count * code.rowBytes);
  const textStart = input.position;
  const text = input.string();
  const textBytes = input.position - textStart;
  const columns = Array.from({ length: code.columnCount }, () => readColumn(input, input.varint()));
  return { code, rows, text, textBytes, columns };
}

function readGeneral(input: ByteReader, count: number): unknown[] {
  const decoder = new Decoder(input, instanceExtension());
  const values = new Array<unknown>(count);
  for (let i = 0; i < count; i++) {
    values[i] = decoder.value();
    decoder.forget();
  }
  return values;
}

function copyInto(numbers: Int32Array | Float64Array, input: ByteReader): Column {
  // Asking a small typed array for its buffer moves it off the heap, which costs more than this loop.
  if (numbers.length > 8) new Uint8Array(numbers.buffer).set(input.raw(numbers.byteLength));
  else for (let i = 0; i < numbers.length; i++) numbers[i] = numbers instanceof Int32Array ? input.u32() : input.f64();
  return numbers;
}

export function readLengths(input: ByteReader, count: number): number[] {
  const lengths = new Array<number>(count);
  for (let i = 0; i < count; i++) {
    const length = input.u8();
    lengths[i] = length < 255 ? length : input.u32();
  }
  return lengths;
}

function readStrings(input: ByteReader, count: number): string[] {
  const lengths = readLengths(input, count);
  const joined = input.string();
  const strings = new Array<string>(count);
  for (let i = 0, at = 0; i < count; i++) strings[i] = joined.slice(at, (at += lengths[i]));
  return strings;
}

function readRows(input: ByteReader, count: number, { width, makeFor }: RowMaker): unknown[] {
  const fields: Column[] = [];
  for (let field = 0; field < width; field++) fields.push(readColumn(input, count));
  return makeFor(fields)(count, fields);
}

/** Reads the class of a column of objects, and the keys that all of them start with. */
export function readObjectMaker(input: ByteReader): RowMaker {
  const emptyObject = new Decoder(input, instanceExtension()).value();
  const prototype = Object.getPrototypeOf(emptyObject) as object;
  const keys = input.string();
  return prototype === Object.prototype ? rowMaker(keys) : instanceMaker(prototype, keys);
}

function readObjects(input: ByteReader, count: number): unknown[] {
  const objects = readRows(input, count, readObjectMaker(input));
  for (let left = input.varint(); left > 0; left--) {
    const key = input.string();
    const gaps = readLengths(input, input.varint());
    assignField(objects, key, gaps, readColumn(input, gaps.length));
  }
  return objects;
}

function readBooleans(input: ByteReader, count: number): boolean[] {
  const bytes = input.raw(count);
  const booleans = new Array<boolean>(count);
  for (let i = 0; i < count; i++) booleans[i] = bytes[i] === 1;
  return booleans;
}

function readDates(input: ByteReader, count: number): Date[] {
  const dates = new Array<Date>(count);
  for (let i = 0; i < count; i++) dates[i] = new Date(input.f64());
  return dates;
}

function readMixed(input: ByteReader, count: number): unknown[] {
  const typeCount = input.u8();
  const types = input.raw(count);
  const columns = Array.from({ length: typeCount }, () => readColumn(input, input.varint()));
  const taken = new Uint32Array(typeCount);
  const values = new Array<unknown>(count);
  for (let i = 0; i < count; i++) values[i] = columns[types[i]][taken[types[i]]++];
  return values;
}

function readLists(input: ByteReader, count: number): unknown[] {
  const lengths = readLengths(input, count);
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (input.view.getUint8(input.position) === ColumnKind.Doubles) {
    return doubleLists(input.view, input.skip(1 + total * 8) + 1, lengths);
  }
  const items = readColumn(input, total);
  if (items instanceof Int32Array) return integerLists(items, lengths);
  let at = 0;
  return lengths.map((length) => items.slice(at, (at += length)));
}

function doubleLists(view: DataView, at: number, lengths: number[]): number[][] {
  const width = lengths[0];
  if (width <= MAX_VECTOR_WIDTH && lengths.every((length) => length === width)) {
    return vectorMaker(width)(view, at, lengths.length);
  }
  const lists = new Array<number[]>(lengths.length);
  for (let i = 0; i < lengths.length; i++) {
    const list = new Array<number>(lengths[i]);
    for (let j = 0; j < list.length; j++, at += 8) list[j] = view.getFloat64(at, true);
    lists[i] = list;
  }
  return lists;
}

function integerLists(items: Int32Array, lengths: number[]): number[][] {
  const lists = new Array<number[]>(lengths.length);
  for (let i = 0, at = 0; i < lengths.length; i++) {
    const list = new Array<number>(lengths[i]);
    for (let j = 0; j < list.length; j++) list[j] = items[at++];
    lists[i] = list;
  }
  return lists;
}

function readOptional(input: ByteReader, count: number): unknown[] {
  const presence = input.raw(count);
  const presentCount = presence.reduce((sum, mark) => sum + Number(mark === Presence.Present), 0);
  const present = readColumn(input, presentCount);
  const values = new Array<unknown>(count);
  for (let i = 0, next = 0; i < count; i++) {
    if (presence[i] === Presence.Present) values[i] = present[next++];
    else values[i] = presence[i] === Presence.Null ? null : undefined;
  }
  return values;
}
