// These modules are internal to unbzip2-stream, so package.json pins its exact version.
declare module 'unbzip2-stream/lib/bit_iterator.js' {
  export interface BitReader {
    (count: number): number;
    bytesRead: number;
  }
  export default function bitIterator(nextChunk: () => Uint8Array): BitReader;
}

declare module 'unbzip2-stream/lib/bzip2.js' {
  import type { BitReader } from 'unbzip2-stream/lib/bit_iterator.js';

  const bzip2: {
    /** Gives the stream's block size, in units of 100,000 bytes. */
    header(bits: BitReader): number;
    /** Decodes one block. It gives the checksum of the stream so far, or null at the stream's end. */
    decompress(
      bits: BitReader,
      onByte: (byte: number) => void,
      scratch: Int32Array,
      blockSize: number,
      checksum: number,
    ): number | null;
  };
  export default bzip2;
}
