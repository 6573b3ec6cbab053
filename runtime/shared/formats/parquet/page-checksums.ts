// Spark and Hive give each page a CRC-32 of its stored bytes. DuckDB and most other writers give none.
import { crc32 } from 'node:zlib';
import type { ColumnMetaData, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { viewOf } from '../../values/bytes.js';

/** A page header takes less than this, unless its statistics hold long values. */
export const USUAL_HEADER_BYTES = 4096;

export type Encodings = ColumnMetaData['encodings'];

/** A writer may fall back to PLAIN, and has two names for a dictionary, so a footer is not trusted to list these. */
const USUAL_ENCODINGS: Encodings = ['PLAIN', 'PLAIN_DICTIONARY', 'RLE_DICTIONARY'];

/** Yields the stored pages of a column chunk, and throws at a damaged one. `encodings` is the footer's list for it. */
export function* verifiedPagesOf(
  chunk: Uint8Array,
  column: string,
  encodings: Encodings,
): Generator<[PageHeader, Uint8Array]> {
  const reader = { view: viewOf(chunk), offset: 0 };
  while (reader.offset < chunk.length - 1) {
    const header = parquetHeader(reader);
    const bytes = chunk.subarray(reader.offset, reader.offset + header.compressed_page_size);
    reader.offset += bytes.length;
    if (header.crc !== undefined && crc32(bytes) !== header.crc >>> 0) {
      throw new Error(`a page of column ${column} does not match its checksum`);
    }
    if (!hasFieldsOfItsType(header)) throw new Error(`a page header of column ${column} contradicts its own type`);
    if (header.crc !== undefined) verifyEncoding(header, column, encodings);
    yield [header, bytes];
  }
}

/** No checksum covers a page's type, and DuckDB reads another column's values if one bit of it is wrong. */
function hasFieldsOfItsType(header: PageHeader): boolean {
  const { type, data_page_header: data, data_page_header_v2: dataV2, dictionary_page_header: dictionary } = header;
  if (type === 'DATA_PAGE') return data !== undefined;
  if (type === 'DATA_PAGE_V2') return dataV2 !== undefined;
  if (type === 'DICTIONARY_PAGE') return dictionary !== undefined;
  return (data ?? dataV2 ?? dictionary) === undefined;
}

/** No checksum covers a page's encoding either, and the same bytes give other values in another one. */
function verifyEncoding(header: PageHeader, column: string, encodings: Encodings): void {
  const details = header.data_page_header_v2 ?? header.data_page_header;
  if (!details) return;
  const { encoding } = details;
  if (USUAL_ENCODINGS.includes(encoding) || encodings.includes(encoding)) return;
  throw new Error(`a page of column ${column} has the encoding ${encoding}, which the footer does not list`);
}

/** Takes the first bytes of a page. It gives true if they do not show that the page has no checksum. */
export function mayHaveChecksum(start: Uint8Array): boolean {
  try {
    return parquetHeader({ view: viewOf(start), offset: 0 }).crc !== undefined;
  } catch {
    return true;
  }
}
