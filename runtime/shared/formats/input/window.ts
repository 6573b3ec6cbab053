import { BrazierError } from '../../errors.js';
import { formatBytes } from '../../settings/units.js';
import { readFully, type ByteSource } from './byte-source.js';

/** This is small enough for a block, its text and its records to stay in the processor's cache. */
const BLOCK_BYTES = 64 * 1024;
const LONGEST_LINE_END = 2;

/** Gives the length of the whole records at the start of the bytes, or 0 if the first is not whole. */
export type WholeRecords = (bytes: Buffer) => number;

/** A window holds the next bytes of a file, in one reused buffer that grows only for a long record. */
export class Window {
  private buffer = Buffer.alloc(0);
  private from = 0;
  private to = 0;
  private ended = false;

  constructor(
    private readonly source: ByteSource,
    /** This is the offset in the file of the first byte that is not consumed. */
    public position: number,
    private readonly maxRecordBytes: number,
    /** Names the place of an offset, for an error. */
    private readonly placeOf: (offset: number) => string,
  ) {}

  /** Gives whole records, or all that is left of the file. The bytes are valid until the next `peek` or `look`. */
  peek(lengthOfWhole: WholeRecords): Buffer {
    const limit = this.maxRecordBytes + LONGEST_LINE_END;
    for (let size = Math.min(BLOCK_BYTES, limit); ; size = Math.min(size * 2, limit)) {
      const bytes = this.look(size);
      if (bytes.length < size) return bytes;
      const length = lengthOfWhole(bytes);
      if (length > 0) return bytes.subarray(0, length);
      if (size === limit) throw recordTooLong(`The record at ${this.placeOf(this.position)}`, this.maxRecordBytes);
    }
  }

  /** Gives so many bytes, or fewer at the end of the file. */
  look(size: number): Buffer {
    if (this.to - this.from < size && !this.ended) this.fill(size);
    return this.buffer.subarray(this.from, Math.min(this.from + size, this.to));
  }

  consume(length: number): void {
    this.from += length;
    this.position += length;
  }

  close(): void {
    this.source.close();
  }

  private fill(size: number): void {
    const held = this.buffer;
    if (held.length < size) this.buffer = Buffer.allocUnsafe(size);
    this.to = held.copy(this.buffer, 0, this.from, this.to);
    this.from = 0;
    this.to += readFully(this.source, this.buffer.subarray(this.to, size));
    this.ended = this.to < size;
  }
}

export function recordTooLong(what: string, limit: number): BrazierError {
  const problem = `${what} is longer than spark.files.maxRecordBytes (${formatBytes(limit)}).`;
  return new BrazierError('RECORD_TOO_LONG', `${problem} If it is meant to be, raise that setting.`);
}
