// Turns DuckDB's vectors into users' values. All of them survive a structured clone.
import * as api from '@duckdb/node-api';
import bindings, { type Vector } from '@duckdb/node-bindings';
import { BrazierError } from '../../errors.js';
import { formatDecimal } from '../../values/decimals.js';
import { markCutDigits } from './cut-digits.js';

const { DuckDBTypeId: TypeId } = api;

const DAY_MS = 86_400_000;
const MAX_DATE_MS = 8.64e15;
const INFINITE_TIMESTAMP = 2n ** 63n - 1n;

/** A string takes 16 bytes in a vector: its length, then the text itself if it is short, or else a prefix and a pointer. */
const STRING_BYTES = 16;
const MAX_INLINE_LENGTH = 12;

type ReadValue = (row: number) => unknown;

/** This counts the timestamps that have lost digits on this thread. */
let cutTimestamps = 0;

/** Gives an array of values for each column of the chunk. */
export function columnsOfChunk(chunk: api.DuckDBDataChunk): unknown[][] {
  const { rowCount } = chunk;
  const cutBefore = cutTimestamps;
  const columns = Array.from({ length: chunk.columnCount }, (_, index) => {
    const vector = bindings.data_chunk_get_vector(chunk.chunk, index);
    const type = api.DuckDBLogicalType.create(bindings.vector_get_column_type(vector)).asType();
    const read = readerOf(vector, type, rowCount);
    const values = new Array<unknown>(rowCount);
    for (let row = 0; row < rowCount; row++) values[row] = read(row);
    return values;
  });
  if (cutTimestamps > cutBefore) markCutDigits(columns);
  return columns;
}

function readerOf(vector: Vector, type: api.DuckDBType, count: number): ReadValue {
  if (count === 0) return () => null;
  const read = nonNullReaderOf(vector, type, count);
  const validity = bindings.vector_get_validity(vector, Math.ceil(count / 64) * 8);
  if (!validity) return read;
  return (row) => (validity[row >> 3] & (1 << (row & 7)) ? read(row) : null);
}

interface TypedArrayClass<Items> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Items;
  BYTES_PER_ELEMENT: number;
}

function itemsOf<Items>(vector: Vector, ArrayClass: TypedArrayClass<Items>, length: number): Items {
  const data = bindings.vector_get_data(vector, length * ArrayClass.BYTES_PER_ELEMENT);
  return new ArrayClass(data.buffer, data.byteOffset, length);
}

function nonNullReaderOf(vector: Vector, type: api.DuckDBType, count: number): ReadValue {
  switch (type.typeId) {
    case TypeId.INTEGER: {
      const items = itemsOf(vector, Int32Array, count);
      return (row) => items[row];
    }
    case TypeId.BIGINT: {
      const items = itemsOf(vector, BigInt64Array, count);
      return (row) => items[row];
    }
    case TypeId.DOUBLE: {
      const items = itemsOf(vector, Float64Array, count);
      return (row) => items[row];
    }
    case TypeId.DATE: {
      const days = itemsOf(vector, Int32Array, count);
      return (row) => dateOf(days[row] * DAY_MS);
    }
    case TypeId.VARCHAR:
      return stringReader(vector, count);
    case TypeId.LIST:
      return listReader(vector, count, (child, size) => readerOf(child, type.valueType, size));
    case TypeId.ARRAY: {
      const readItem = readerOf(bindings.array_vector_get_child(vector), type.valueType, count * type.length);
      return (row) => Array.from({ length: type.length }, (_, index) => readItem(row * type.length + index));
    }
    case TypeId.MAP:
      return mapReader(vector, type, count);
    case TypeId.STRUCT:
      return structReader(vector, type, count);
    default: {
      const items = api.DuckDBVector.create(vector, count, type);
      return (row) => valueOf(items.getItem(row));
    }
  }
}

/** The library's own reader is slower, and drops a U+FEFF at the start of a string. */
function stringReader(vector: Vector, count: number): ReadValue {
  const data = bindings.vector_get_data(vector, count * STRING_BYTES);
  const entries = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return (row) => {
    const start = row * STRING_BYTES;
    const length = entries.readUInt32LE(start);
    if (length <= MAX_INLINE_LENGTH) return entries.toString('utf8', start + 4, start + 4 + length);
    const bytes = bindings.get_data_from_pointer(data.buffer as ArrayBuffer, data.byteOffset + start + 8, length);
    return Buffer.from(bytes.buffer, bytes.byteOffset, length).toString('utf8');
  };
}

function listReader(vector: Vector, count: number, itemReader: (child: Vector, size: number) => ReadValue) {
  const offsetsAndLengths = itemsOf(vector, BigUint64Array, count * 2);
  const readItem = itemReader(bindings.list_vector_get_child(vector), bindings.list_vector_get_size(vector));
  return (row: number) => {
    const offset = Number(offsetsAndLengths[row * 2]);
    const items = new Array<unknown>(Number(offsetsAndLengths[row * 2 + 1]));
    for (let index = 0; index < items.length; index++) items[index] = readItem(offset + index);
    return items;
  };
}

function mapReader(vector: Vector, type: api.DuckDBMapType, count: number): ReadValue {
  const entryType = api.TUPLE([type.keyType, type.valueType]);
  const readEntries = listReader(vector, count, (child, size) => readerOf(child, entryType, size));
  return (row) => objectOfEntries(readEntries(row) as [unknown, unknown][]);
}

function objectOfEntries(entries: [unknown, unknown][]): object {
  const object = Object.fromEntries(entries.map(([key, value]) => [textOfKey(key), value]));
  if (Object.keys(object).length === entries.length) return object;
  throw new BrazierError('UNREADABLE_VALUE', 'Two keys of a map have the same text. Select its entries instead.');
}

function textOfKey(key: unknown): string {
  if (key instanceof Date) return key.toISOString();
  if (typeof key !== 'object') return String(key);
  throw new BrazierError(
    'UNREADABLE_VALUE',
    "A map's keys are not text, numbers or dates. Select its entries instead.",
  );
}

function structReader(vector: Vector, type: api.DuckDBStructType, count: number): ReadValue {
  const readers = type.entryTypes.map((entryType, index) => {
    return readerOf(bindings.struct_vector_get_child(vector, index), entryType, count);
  });
  if (type.isTuple) return (row) => readers.map((read) => read(row));
  return (row) => Object.fromEntries(type.entryNames.map((name, index) => [name, readers[index](row)]));
}

function dateOf(milliseconds: number): Date {
  if (Math.abs(milliseconds) <= MAX_DATE_MS) return new Date(milliseconds);
  const problem = 'A date or timestamp is infinite, or further from 1970 than a JavaScript Date can be.';
  throw new BrazierError('UNREADABLE_VALUE', `${problem} Cast its column to a string.`);
}

/** A `Date` has no unit below the millisecond, so the time is rounded down to one. */
function dateOfTicks(ticks: bigint, ticksInMillisecond: bigint): Date {
  if (ticks >= INFINITE_TIMESTAMP || ticks <= -INFINITE_TIMESTAMP) return dateOf(Infinity);
  const remainder = ticks % ticksInMillisecond;
  if (remainder !== 0n) cutTimestamps += 1;
  const roundsUp = remainder < 0n;
  return dateOf(Number(ticks / ticksInMillisecond) - (roundsUp ? 1 : 0));
}

/** Converts the library's value of a type that has no reader of its own. */
function valueOf(value: api.DuckDBValue): unknown {
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof api.DuckDBDecimalValue) return formatDecimal(value.value, value.scale);
  if (value instanceof api.DuckDBTimestampValue) return dateOfTicks(value.micros, 1000n);
  if (value instanceof api.DuckDBTimestampTZValue) return dateOfTicks(value.micros, 1000n);
  if (value instanceof api.DuckDBTimestampSecondsValue) return dateOf(Number(value.seconds) * 1000);
  if (value instanceof api.DuckDBTimestampMillisecondsValue) return dateOf(Number(value.millis));
  if (value instanceof api.DuckDBTimestampNanosecondsValue) return dateOfTicks(value.nanos, 1_000_000n);
  if (value instanceof api.DuckDBTimestampTZNanosecondsValue) return dateOfTicks(value.nanos, 1_000_000n);
  if (value instanceof api.DuckDBDateValue) return dateOf(value.days * DAY_MS);
  if (value instanceof api.DuckDBBlobValue || value instanceof api.DuckDBGeometryValue) {
    return new Uint8Array(value.bytes);
  }
  if (value instanceof api.DuckDBIntervalValue) return { months: value.months, days: value.days, micros: value.micros };
  if (value instanceof api.DuckDBVariantValue) return valueOf(value.value);
  if (value instanceof api.DuckDBUnionValue) return { tag: value.tag, value: valueOf(value.value) };
  if ('items' in value) return value.items.map(valueOf);
  if (value instanceof api.DuckDBStructValue) {
    return Object.fromEntries(Object.entries(value.entries).map(([name, field]) => [name, valueOf(field)]));
  }
  if (value instanceof api.DuckDBMapValue) {
    return objectOfEntries(value.entries.map((entry) => [valueOf(entry.key), valueOf(entry.value)]));
  }
  // What is left are times of day, UUIDs and bit strings.
  return value.toString();
}
