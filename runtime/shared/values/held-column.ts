// This code runs for each record.
// Records that wait for a sort, a grouping or a join are packed a chunk at a time: numbers into a typed array,
// strings into one joined string. The collector then has nothing to trace or to copy, and their size is exact.
import { isWide } from './bytes.js';
import { ColumnBuilder, type Column } from './column.js';
import { sizeOfColumn } from './size.js';

const CHUNK_BITS = 12;
const CHUNK_SIZE = 1 << CHUNK_BITS;
const IN_CHUNK = CHUNK_SIZE - 1;
const MAX_JOINED_LENGTH = 1 << 26;

class Chunk {
  numbers: Float64Array | null = null;
  /** String `i` lies between `starts[i]` and `starts[i + 1]` of `text`. */
  starts: Int32Array | null = null;
  text = '';
  items: unknown[] | null = null;
}

/** This column is filled, then sealed, then read in any order. */
export class HeldColumn {
  length = 0;
  /** This tells what all sealed values are. */
  kind: 'numbers' | 'strings' | 'mixed' | undefined = undefined;
  /** This tells whether a string has a character beyond Latin-1. */
  isWide = false;
  private readonly chunks: Chunk[] = [];
  private readonly open = new ColumnBuilder();
  private sealedBytes = 0;

  get bytes(): number {
    return this.sealedBytes + sizeOfColumn(this.open.column());
  }

  push(value: unknown): void {
    this.open.push(value);
    if ((++this.length & IN_CHUNK) === 0) this.seal();
  }

  seal(): void {
    if (this.open.length === 0) return;
    const chunk = this.pack(this.open.column());
    const kind = chunk.numbers ? 'numbers' : chunk.starts ? 'strings' : 'mixed';
    this.kind = (this.kind ?? kind) === kind ? kind : 'mixed';
    this.chunks.push(chunk);
    this.open.clear();
  }

  get(row: number): unknown {
    const { numbers, starts, text, items } = this.chunks[row >>> CHUNK_BITS];
    const at = row & IN_CHUNK;
    if (numbers !== null) return numbers[at];
    return starts !== null ? text.slice(starts[at], starts[at + 1]) : items![at];
  }

  /** The column must hold numbers. */
  numberAt(row: number): number {
    return this.chunks[row >>> CHUNK_BITS].numbers![row & IN_CHUNK];
  }

  /** The column must hold strings. */
  lengthAt(row: number): number {
    const starts = this.chunks[row >>> CHUNK_BITS].starts!;
    return starts[(row & IN_CHUNK) + 1] - starts[row & IN_CHUNK];
  }

  /** Gives as many characters of a string from `offset` on as fill 32 bits, with zeros past the end. */
  charactersAt(row: number, offset: number): number {
    const { starts, text } = this.chunks[row >>> CHUNK_BITS];
    const end = starts![(row & IN_CHUNK) + 1];
    const bits = this.isWide ? 16 : 8;
    let at = starts![row & IN_CHUNK] + offset;
    let packed = 0;
    for (let shift = 32 - bits; shift >= 0 && at < end; shift -= bits) packed |= text.charCodeAt(at++) << shift;
    return packed;
  }

  /** Gives the values of `rows[from]` to `rows[to - 1]`. */
  gather(rows: Uint32Array, from: number, to: number): unknown[] {
    if (this.kind === 'numbers') return this.gatherNumbers(rows, from, to);
    const values = new Array<unknown>(to - from);
    for (let i = from; i < to; i++) values[i - from] = this.get(rows[i]);
    return values;
  }

  // This is a method of its own, so that V8 keeps these arrays unboxed.
  private gatherNumbers(rows: Uint32Array, from: number, to: number): number[] {
    const numbers = new Array<number>(to - from);
    for (let i = from; i < to; i++) numbers[i - from] = this.numberAt(rows[i]);
    return numbers;
  }

  private pack(values: Column): Chunk {
    const chunk = new Chunk();
    chunk.starts = Array.isArray(values) ? startsOfStrings(values) : null;
    if (!Array.isArray(values)) {
      chunk.numbers = new Float64Array(values);
      this.sealedBytes += values.byteLength;
    } else if (chunk.starts) {
      chunk.text = values.join('');
      const wide = isWide(chunk.text);
      this.isWide ||= wide;
      this.sealedBytes += chunk.starts.byteLength + chunk.text.length * (wide ? 2 : 1);
    } else {
      chunk.items = values;
      this.sealedBytes += sizeOfColumn(values);
    }
    return chunk;
  }
}

function startsOfStrings(values: unknown[]): Int32Array | null {
  if (typeof values[0] !== 'string') return null;
  const starts = new Int32Array(values.length + 1);
  for (let i = 0, end = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== 'string' || (end += value.length) > MAX_JOINED_LENGTH) return null;
    starts[i + 1] = end;
  }
  return starts;
}
