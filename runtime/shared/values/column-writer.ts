// This code runs for each record. Each shape has a loop of its own, so that V8 sees one kind of value in each.
import type { ByteWriter } from './bytes.js';
import { Encoder } from './codec.js';
import { ColumnKind, MAX_TUPLE_WIDTH, Presence } from './column-kind.js';
import { ColumnBuilder, type Column } from './column.js';
import { instanceExtension } from './instances.js';
import { fieldsOf, type Field } from './object-fields.js';
import {
  allArrays,
  allBooleans,
  allDates,
  allNumbers,
  allOfOneShape,
  allOfPrototype,
  allStrings,
  byType,
  isLeaf,
  isPlainObject,
  isPrimitiveLeaf,
  prototypeOf,
} from './column-types.js';
import { writeBooleans, writeDates, writeLength, writeNulls, writeNumbers, writeStrings } from './leaf-columns.js';
import { SharedParts } from './shared-parts.js';
import { Unsendable } from './unsendable.js';

// Splitting a cycle into columns would never end. Past these limits the general encoding takes over.
const MAX_DEPTH = 8;
const MAX_NESTED_ITEMS = 1 << 22;

/** Stored columns have only the layouts of format version 1. Transient ones never outlive the application. */
export type Lifetime = 'stored' | 'transient';

/** Writes the values, split by field where their shape allows. An error calls them `name`. */
export function writeColumn(out: ByteWriter, values: Column, name: string, lifetime: Lifetime): void {
  if (!Array.isArray(values)) return void writeNumbers(out, values);
  const start = out.length;
  try {
    if (new ColumnSplitter(out, values, lifetime).write(values, 0)) return;
  } catch (error) {
    // The general encoding meets the same obstacle, and knows the path to it.
    if (!(error instanceof Unsendable)) throw error;
  }
  out.length = start;
  try {
    writeGeneral(out, values);
  } catch (error) {
    throw error instanceof Unsendable ? error.asError(name) : error;
  }
}

function writeGeneral(out: ByteWriter, values: Column): true {
  out.u8(ColumnKind.General);
  const encoder = new Encoder(out, instanceExtension());
  for (let i = 0; i < values.length; i++) {
    encoder.value(values[i]);
    encoder.forget();
  }
  return true;
}

/** Each method returns false if the records must go to the general encoding whole. */
class ColumnSplitter {
  private readonly sharedParts?: SharedParts;
  /** Records that format version 1 does not split keep their shared parts, so they must with later layouts too. */
  private mustKeepSharedParts = false;
  private listDepth = 0;

  constructor(
    private readonly out: ByteWriter,
    records: unknown[],
    private readonly lifetime: Lifetime,
  ) {
    if (lifetime === 'transient') this.sharedParts = new SharedParts(records);
  }

  write(values: Column, depth: number): boolean {
    const { out } = this;
    if (!Array.isArray(values)) return writeNumbers(out, values);
    if (depth > MAX_DEPTH) return false;
    const first = values[0];
    if (typeof first === 'string' && allStrings(values)) return writeStrings(out, values);
    if (typeof first === 'number' && allNumbers(values)) return writeNumbers(out, new Float64Array(values));
    if (Array.isArray(first) && allArrays(values)) return this.arrays(values, depth);
    if (isPlainObject(first) && allOfOneShape(values)) return this.structs(values, depth);
    if (values.every((value) => value === null)) return writeNulls(out);
    if (values.includes(null) || values.includes(undefined)) return this.optional(values, depth);
    if (this.lifetime === 'transient') return this.transient(values, depth);
    // Any other object may point back at its record, which only the general encoding of the whole record keeps.
    return values.every(isLeaf) && writeGeneral(out, values);
  }

  /** Writes values that fit none of the stored layouts. */
  private transient(values: unknown[], depth: number): boolean {
    if (allBooleans(values)) return writeBooleans(this.out, values);
    if (allDates(values)) return this.mayHold(Date.prototype) && writeDates(this.out, values);
    const prototype = prototypeOf(values[0]);
    if (!prototype || !allOfPrototype(values, prototype)) return this.mixed(values, depth);
    if (prototype === Buffer.prototype) return this.mayHold(prototype) && writeGeneral(this.out, values);
    return this.objects(values, prototype, depth);
  }

  /** Notes a column of objects, and tells whether the records can still be split. */
  private mayHold(prototype: object, required: string[] = [], possible = required): boolean {
    this.sharedParts?.add({ prototype, required, possible, isRepeated: this.listDepth > 0 });
    if (!this.mustKeepSharedParts) return true;
    return !this.sharedParts!.areFound();
  }

  private arrays(rows: unknown[][], depth: number): boolean {
    if (!this.mayHold(Array.prototype)) return false;
    const width = rows[0].length;
    const areTuples = width > 0 && width <= MAX_TUPLE_WIDTH && rows.every((row) => row.length === width);
    return areTuples ? this.tuples(rows, width, depth) : this.lists(rows, depth);
  }

  private tuples(rows: unknown[][], width: number, depth: number): boolean {
    this.out.u8(ColumnKind.Tuples);
    this.out.u8(width);
    for (let position = 0; position < width; position++) {
      const items = new ColumnBuilder(rows.length);
      for (let i = 0; i < rows.length; i++) items.push(rows[i][position]);
      if (!this.write(items.column(), depth + 1)) return false;
    }
    return true;
  }

  private lists(rows: unknown[][], depth: number): boolean {
    this.out.u8(ColumnKind.Lists);
    let total = 0;
    for (let i = 0; i < rows.length; i++) {
      writeLength(this.out, rows[i].length);
      total += rows[i].length;
    }
    if (depth > 0 && total > MAX_NESTED_ITEMS) return false;
    const numbers = typeof rows[0].at(0) === 'number' ? flattenNumbers(rows, total) : undefined;
    this.listDepth++;
    const isWritten = this.write(numbers ?? flatten(rows), depth + 1);
    this.listDepth--;
    return isWritten;
  }

  private structs(rows: Record<string, unknown>[], depth: number): boolean {
    const keys = Object.keys(rows[0]);
    if (!this.mayHold(Object.prototype, keys)) return false;
    this.out.u8(ColumnKind.Structs);
    this.out.string(JSON.stringify(keys));
    const fields = keys.map(() => new ColumnBuilder(rows.length));
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      let position = 0;
      for (const key in row) fields[position++].push(row[key]);
    }
    return fields.every((field) => this.write(field.column(), depth + 1));
  }

  private objects(rows: object[], prototype: object, depth: number): boolean {
    const { out } = this;
    const fields = fieldsOf(rows, prototype);
    if (!fields) return false;
    const keys = fields.map(({ key }) => key);
    const isInEveryRow = (field: Field) => field.values.length === rows.length;
    const required = fields.filter(isInEveryRow).map(({ key }) => key);
    this.mustKeepSharedParts = true;
    if (!this.mayHold(prototype, required, keys)) return false;
    out.u8(ColumnKind.Objects);
    new Encoder(out, instanceExtension()).value(Object.create(prototype));
    const firstOptional = fields.findIndex((field) => !isInEveryRow(field));
    const leading = firstOptional === -1 ? fields.length : firstOptional;
    out.string(JSON.stringify(keys.slice(0, leading)));
    if (!fields.slice(0, leading).every(({ values }) => this.write(values.column(), depth + 1))) return false;
    out.varint(fields.length - leading);
    for (const field of fields.slice(leading)) {
      out.string(field.key);
      writeRowGaps(out, field.listRows());
      if (!this.write(field.values.column(), depth + 1)) return false;
    }
    return true;
  }

  private optional(values: unknown[], depth: number): boolean {
    const { out } = this;
    out.u8(ColumnKind.Optional);
    const present = new ColumnBuilder(values.length);
    for (const value of values) {
      if (value === null) out.u8(Presence.Null);
      else if (value === undefined) out.u8(Presence.Undefined);
      else {
        out.u8(Presence.Present);
        present.push(value);
      }
    }
    return this.write(present.column(), depth);
  }

  private mixed(values: unknown[], depth: number): boolean {
    const { out } = this;
    const split = byType(values);
    if (!split || split.columns.length === 1) return values.every(isPrimitiveLeaf) && writeGeneral(out, values);
    this.mustKeepSharedParts ||= !values.every(isLeaf);
    out.u8(ColumnKind.Mixed);
    out.u8(split.columns.length);
    out.raw(split.types);
    return split.columns.every((column) => {
      out.varint(column.length);
      return this.write(column, depth);
    });
  }
}

/** Writes the distance from each row number to the next, as `assignField` takes them. */
function writeRowGaps(out: ByteWriter, rows: number[]): void {
  out.varint(rows.length);
  for (let i = 0; i < rows.length; i++) writeLength(out, i === 0 ? rows[0] : rows[i] - rows[i - 1]);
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
