// Spark and Hive give each page a CRC-32 of its stored bytes. DuckDB and most other writers give none.
import { crc32 } from 'node:zlib';
import type { PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { viewOf } from '../../values/bytes.js';

/** A page header takes less than this, unless its statistics hold long values. */
export const USUAL_HEADER_BYTES = 4096;

/** Yields the stored pages of a column chunk, and throws at one that does not match its checksum. */
export function* verifiedPagesOf(chunk: Uint8Array, column: string): Generator<[PageHeader, Uint8Array]> {
  const reader = { view: viewOf(chunk), offset: 0 };
  while (reader.offset < chunk.length - 1) {
    const header = parquetHeader(reader);
    const bytes = chunk.subarray(reader.offset, reader.offset + header.compressed_page_size);
    reader.offset += bytes.length;
    if (header.crc !== undefined && crc32(bytes) !== header.crc >>> 0) {
      throw new Error(`a page of column ${column} does not match its checksum`);
    }
    yield [header, bytes];
  }
}

/** Takes the first bytes of a page. It gives true if they do not show that the page has no checksum. */
export function mayHaveChecksum(start: Uint8Array): boolean {
  try {
    return parquetHeader({ view: viewOf(start), offset: 0 }).crc !== undefined;
  } catch {
    return true;
  }
}
