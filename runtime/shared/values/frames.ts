// A frame is one encoded batch. Frames laid end to end are how records are sent, cached and stored.
import { ByteReader, ByteWriter } from './bytes.js';
import { ColumnKind } from './column-kind.js';
import { readColumn } from './column-reader.js';
import { writeColumn, type Lifetime } from './column-writer.js';
import { BATCH_SIZE, isPairs, lengthOf, recordsOf, type Batch, type Column } from './column.js';
import { readColumnLazily, type LazyColumn } from './lazy-column.js';
import { RowWriter } from './row-writer.js';

/** Writes a frame that may be stored, or become part of a fingerprint. Its bytes must never change. */
export function writeFrame(out: ByteWriter, batch: Batch): void {
  write(out, batch, 'stored');
}

/** Writes a frame that only this run of the application reads. It is faster for instances and optional fields. */
export function writeTransientFrame(out: ByteWriter, batch: Batch): void {
  write(out, batch, 'transient');
}

function write(out: ByteWriter, batch: Batch, lifetime: Lifetime): void {
  writeHeader(out, batch);
  if (isPairs(batch)) {
    writeColumn(out, batch.keys, 'record[0]', lifetime);
    writeColumn(out, batch.values, 'record[1]', lifetime);
  } else {
    writeColumn(out, batch, 'record', lifetime);
  }
}

/** Writes transient frames of one sequence of records. It learns the shape of their objects, and is then faster. */
export class FrameWriter {
  private readonly records = new RowWriter('record');
  private readonly keys = new RowWriter('record[0]');
  private readonly values = new RowWriter('record[1]');

  write(out: ByteWriter, batch: Batch): void {
    // `readFramesAsPairs` need not build arrays of two items that are split into columns.
    if (startsWithPair(batch)) return writeTransientFrame(out, batch);
    writeHeader(out, batch);
    if (isPairs(batch)) {
      this.keys.write(out, batch.keys);
      this.values.write(out, batch.values);
    } else {
      this.records.write(out, batch);
    }
  }
}

function startsWithPair(batch: Batch): boolean {
  return Array.isArray(batch) && Array.isArray(batch[0]) && batch[0].length === 2;
}

function writeHeader(out: ByteWriter, batch: Batch): void {
  out.u32(lengthOf(batch) * 2 + Number(isPairs(batch)));
}

export function readFrame(input: ByteReader): Batch {
  const header = input.u32();
  const count = header >>> 1;
  if (header % 2 === 0) return readColumn(input, count);
  return { keys: readColumn(input, count), values: readColumn(input, count) };
}

/** Each piece holds whole frames. */
export function* readFrames(pieces: Iterable<Uint8Array>): Generator<Batch> {
  for (const piece of pieces) {
    const input = new ByteReader(piece);
    while (!input.done) yield readFrame(input);
  }
}

/** Gives the same records as `readFrames`, but arrays of two items come as Pairs, which need not be built. */
export function* readFramesAsPairs(pieces: Iterable<Uint8Array>): Generator<Batch> {
  for (const piece of pieces) {
    const input = new ByteReader(piece);
    while (!input.done) {
      const kindAt = input.position + 4;
      const header = input.view.getUint32(input.position, true);
      if (header % 2 === 0 && piece[kindAt] === ColumnKind.Tuples && piece[kindAt + 1] === 2) {
        input.position = kindAt + 2;
        yield { keys: readColumn(input, header / 2), values: readColumn(input, header / 2) };
      } else {
        yield readFrame(input);
      }
    }
  }
}

export interface LazyPairs {
  keys: Column | LazyColumn;
  values: Column | LazyColumn;
}

/** Reads frames of pairs for a caller that holds them, and leaves their objects unbuilt. */
export function* readPairsLazily(pieces: Iterable<Uint8Array>): Generator<LazyPairs> {
  for (const piece of pieces) {
    const input = new ByteReader(piece);
    while (!input.done) {
      const count = input.u32() >>> 1;
      yield { keys: readColumnLazily(input, count), values: readColumnLazily(input, count) };
    }
  }
}

export function encodeRecords(records: readonly unknown[]): Uint8Array<ArrayBuffer> {
  const out = new ByteWriter();
  for (let at = 0; at < records.length; at += BATCH_SIZE) writeFrame(out, records.slice(at, at + BATCH_SIZE));
  return out.copy();
}

export function decodeRecords(bytes: Uint8Array): unknown[] {
  const records: unknown[] = [];
  for (const batch of readFrames([bytes])) for (const record of recordsOf(batch)) records.push(record);
  return records;
}
