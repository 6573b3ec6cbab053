// This code runs for each record. A lazy column is a decoded column whose objects are not built until they are asked
// for, one at a time and in any order. So it gives the collector nothing to trace or to copy.
import { viewOf, type ByteReader } from './bytes.js';
import { ColumnKind, Presence } from './column-kind.js';
import { readColumn, readEncodedRows, readLengths, readObjectMaker } from './column-reader.js';
import type { Column } from './column.js';
import { rowMaker, type RowMaker, type ValueAt } from './row-maker.js';
import type { ReadCode } from './row-read-code.js';
import { sizeOfColumn } from './size.js';

/** The closures and typed arrays of one column take about this much, whatever its length. */
const COLUMN_OVERHEAD_BYTES = 400;
/** With fewer rows, that overhead is larger than the objects. */
const MIN_ROWS = 64;
/** Each field that only some rows have costs time and memory for every row. */
const MAX_OPTIONAL_FIELDS = 12;
const KINDS_OF_OBJECTS: number[] = [
  ColumnKind.Structs,
  ColumnKind.Objects,
  ColumnKind.Tuples,
  ColumnKind.Dates,
  ColumnKind.Rows,
];
const ABSENT = -1;
const NULL = -2;

export class LazyColumn {
  constructor(
    readonly length: number,
    /** This estimates the memory that it holds. */
    readonly bytes: number,
    /** It builds a new value at each call. */
    readonly get: ValueAt,
  ) {}
}

/** Reads the next column, lazily if it holds many objects. */
export function readColumnLazily(input: ByteReader, count: number): Column | LazyColumn {
  const kind = input.view.getUint8(input.position);
  if (count < MIN_ROWS || !KINDS_OF_OBJECTS.includes(kind)) return readColumn(input, count);
  const reader = new LazyReader(input);
  const get = reader.column(count);
  return new LazyColumn(count, reader.bytes, get);
}

export function valueIn(column: Column | LazyColumn, row: number): unknown {
  return column instanceof LazyColumn ? column.get(row) : column[row];
}

class LazyReader {
  bytes = 0;

  constructor(private readonly input: ByteReader) {}

  column(count: number): ValueAt {
    const { input } = this;
    this.bytes += COLUMN_OVERHEAD_BYTES;
    const start = input.position;
    switch (input.u8()) {
      case ColumnKind.Rows:
        return this.encodedRows(count);
      case ColumnKind.Strings:
        return this.strings(count);
      case ColumnKind.Dates:
        return this.dates(count);
      case ColumnKind.Tuples:
        return this.rows(count, rowMaker(input.u8()));
      case ColumnKind.Structs:
        return this.rows(count, rowMaker(input.string()));
      case ColumnKind.Objects:
        return this.objects(count) ?? this.decodedFrom(start, count);
      case ColumnKind.Optional:
        return this.optional(count);
      default:
        return this.decodedFrom(start, count);
    }
  }

  /** Each kind of column has a function of its own, so that V8 sees one kind of array in each. */
  private decodedFrom(start: number, count: number): ValueAt {
    this.input.position = start;
    const values = readColumn(this.input, count);
    this.bytes += sizeOfColumn(values);
    if (values instanceof Int32Array) return (row) => values[row];
    if (values instanceof Float64Array) return (row) => values[row];
    return (row) => values[row];
  }

  private encodedRows(count: number): ValueAt {
    const { code, rows, text, textBytes, columns } = readEncodedRows(this.input, count);
    this.bytes += columns.reduce((sum, column) => sum + sizeOfColumn(column), rows.length + textBytes);
    // A view of the input would keep all the bytes around the rows alive.
    return rowAt(code, viewOf(new Uint8Array(rows)), text, columns);
  }

  private strings(count: number): ValueAt {
    const lengths = readLengths(this.input, count);
    const starts = new Int32Array(count + 1);
    for (let i = 0; i < count; i++) starts[i + 1] = starts[i] + lengths[i];
    const textStart = this.input.position;
    const text = this.input.string();
    this.bytes += starts.byteLength + this.input.position - textStart;
    return (row) => text.slice(starts[row], starts[row + 1]);
  }

  private dates(count: number): ValueAt {
    const times = new Float64Array(count);
    new Uint8Array(times.buffer).set(this.input.raw(times.byteLength));
    this.bytes += times.byteLength;
    return (row) => new Date(times[row]);
  }

  private rows(count: number, { width, makeOne }: RowMaker): ValueAt {
    return makeOne(Array.from({ length: width }, () => this.column(count)));
  }

  private objects(count: number): ValueAt | undefined {
    const { input } = this;
    const required = this.rows(count, readObjectMaker(input));
    const others: OptionalField[] = [];
    const otherCount = input.varint();
    if (otherCount > MAX_OPTIONAL_FIELDS) return undefined;
    while (others.length < otherCount) {
      const key = input.string();
      const gaps = readLengths(input, input.varint());
      const places = new Int32Array(count).fill(ABSENT);
      for (let i = 0, row = 0; i < gaps.length; i++) {
        row += gaps[i];
        places[row] = i;
      }
      this.bytes += places.byteLength;
      others.push({ key, places, valueAt: this.column(gaps.length) });
    }
    return others.length === 0 ? required : objectAt(required, others);
  }

  private optional(count: number): ValueAt {
    const presence = this.input.raw(count);
    const places = new Int32Array(count);
    let presentCount = 0;
    for (let i = 0; i < count; i++) {
      if (presence[i] === Presence.Present) places[i] = presentCount++;
      else places[i] = presence[i] === Presence.Null ? NULL : ABSENT;
    }
    this.bytes += places.byteLength;
    return optionalAt(places, this.column(presentCount));
  }
}

/** `places` tells where each row's value lies among those of the rows that have the field. */
interface OptionalField {
  key: string;
  places: Int32Array;
  valueAt: ValueAt;
}

function rowAt({ readOne }: ReadCode, rows: DataView, text: string, columns: Column[]): ValueAt {
  return (row) => readOne(row, rows, text, columns);
}

function objectAt(required: ValueAt, others: OptionalField[]): ValueAt {
  return (row) => {
    const object = required(row) as Record<string, unknown>;
    for (const { key, places, valueAt } of others) {
      if (places[row] !== ABSENT) object[key] = valueAt(places[row]);
    }
    return object;
  };
}

function optionalAt(places: Int32Array, presentAt: ValueAt): ValueAt {
  return (row) => {
    const place = places[row];
    if (place >= 0) return presentAt(place);
    return place === NULL ? null : undefined;
  };
}
