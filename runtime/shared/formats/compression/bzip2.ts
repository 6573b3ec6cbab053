// The library's stream decodes all the input that it holds at once, and a megabyte of bzip2 can hold gigabytes of text.
// So this calls its decoder directly, for one block at a time.
import bitIterator from 'unbzip2-stream/lib/bit_iterator.js';
import bzip2 from 'unbzip2-stream/lib/bzip2.js';

const BLOCK_SIZE_UNIT = 100_000;

/** Parallel compressors write several streams into a file, so this reads streams up to the file's size. */
export function* decompressBzip2(chunks: Iterator<Uint8Array>, size: number): Generator<Uint8Array> {
  const bits = bitIterator(() => {
    const next = chunks.next();
    if (next.done) throw new Error('it ends within a block');
    return next.value;
  });
  while (bits.bytesRead < size) {
    const scratch = new Int32Array(bzip2.header(bits) * BLOCK_SIZE_UNIT);
    let checksum: number | null = 0;
    while (checksum !== null) {
      const block = new GrowingBytes(scratch.length);
      checksum = bzip2.decompress(bits, (byte) => block.push(byte), scratch, scratch.length, checksum);
      yield block.bytes.subarray(0, block.length);
    }
  }
}

class GrowingBytes {
  bytes: Uint8Array;
  length = 0;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  push(byte: number): void {
    if (this.length === this.bytes.length) this.bytes = Buffer.concat([this.bytes], this.length * 2);
    this.bytes[this.length] = byte;
    this.length += 1;
  }
}
