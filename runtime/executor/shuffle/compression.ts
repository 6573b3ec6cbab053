// Brotli is part of Node. At quality 0 it is nearly as fast as Zstandard, which Node 20 lacks. LZ4 is faster, but has no
// entropy coding and a window of only 64 KiB, so it leaves three times as many bytes of text.
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

const PARAMS = { [constants.BROTLI_PARAM_QUALITY]: 0 };
/** For less than this, starting the compressor takes longer than compressing. */
const MIN_BYTES = 4096;
/** Bytes that shrink less than this, such as random numbers, are also the slowest to compress and to decompress. */
const MAX_RATIO = 0.6;
/** After a try that did not pay, this many times its bytes are passed over before the next try. */
const BACKOFF = 32;

/** Compresses the segments of one map task. */
export class SegmentCompressor {
  private bytesToPassOver = 0;

  compressIfItPays(content: Buffer): Buffer | undefined {
    this.bytesToPassOver -= content.length;
    if (content.length < MIN_BYTES || this.bytesToPassOver > 0) return undefined;
    const mostBytes = Math.floor(content.length * MAX_RATIO);
    const compressed = brotliCompressSync(content, { params: PARAMS, chunkSize: mostBytes });
    if (compressed.length <= mostBytes) return compressed;
    this.bytesToPassOver = BACKOFF * content.length;
    return undefined;
  }
}

export function decompress(compressed: Uint8Array, contentLength: number): Buffer {
  // With a byte to spare, Node fills one buffer and neither allocates a second nor joins any.
  return brotliDecompressSync(compressed, { chunkSize: contentLength + 1 });
}
