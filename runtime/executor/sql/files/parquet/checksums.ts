// DuckDB ignores the checksums of pages, and so would read a damaged page as other values.
import { closeSync, openSync, readSync } from 'node:fs';
import { parquetError } from '../../../../shared/formats/parquet/footer.js';
import {
  mayHaveChecksum,
  USUAL_HEADER_BYTES,
  verifiedPagesOf,
} from '../../../../shared/formats/parquet/page-checksums.js';
import type { Chunk } from './chunks.js';

/** Reads the chunks from `localPath`. An error names `path`, of which that may be a copy. */
export function verifyChunks(chunks: Chunk[], localPath: string, path: string): void {
  const descriptor = openSync(localPath, 'r');
  try {
    for (const { start, end, column } of chunks) {
      if (!mayHaveChecksum(read(descriptor, start, Math.min(end, start + USUAL_HEADER_BYTES)))) continue;
      Array.from(verifiedPagesOf(read(descriptor, start, end), column));
    }
  } catch (error) {
    throw parquetError(error, path);
  } finally {
    closeSync(descriptor);
  }
}

function read(descriptor: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(end - start);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}
