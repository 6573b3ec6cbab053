// Hot. The pages of a column that is not nested. The library decodes the values, but its handling of nulls is made for
// nested lists, and it makes a view and then a string of every string in a page at once.
import type { PageHeader } from 'hyparquet';
import { parquetHeader, readPage, type readColumn } from 'hyparquet/src/column.js';
import { convert, convertWithDictionary } from 'hyparquet/src/convert.js';
import { decompressPage, readDataPageV2 } from 'hyparquet/src/datapage.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { asBuffer, viewOf } from '../../values/bytes.js';
import { BATCH_SIZE } from '../../values/column.js';

export type Reader = Parameters<typeof readColumn>[0];
export type Decoding = Parameters<typeof readColumn>[2];
export type Values = ArrayLike<unknown>;
type Dictionary = ReturnType<typeof convert> | undefined;

interface Sections {
  /** Empty for a column that has no nulls. */
  levels: Uint8Array;
  values: Uint8Array;
}

export function* flatPages(reader: Reader, decoding: Decoding): Generator<Values> {
  let dictionary: Dictionary;
  while (reader.offset < reader.view.byteLength - 1) {
    const header = parquetHeader(reader);
    if (header.type === 'DICTIONARY_PAGE') {
      dictionary = convert(readPage(reader, header, decoding, undefined, undefined, 0).data!, decoding);
      continue;
    }
    const { buffer, byteOffset } = reader.view;
    const bytes = new Uint8Array(buffer, byteOffset + reader.offset, header.compressed_page_size);
    reader.offset += bytes.length;
    yield* dataPage(sectionsOf(bytes, header, decoding), header, decoding, dictionary);
  }
}

function sectionsOf(bytes: Uint8Array, header: PageHeader, { codec, compressors, element }: Decoding): Sections {
  const { uncompressed_page_size: size, data_page_header_v2: v2 } = header;
  if (v2) {
    const start = v2.repetition_levels_byte_length + v2.definition_levels_byte_length;
    const rest = bytes.subarray(start);
    const isPacked = v2.is_compressed !== false && size > start;
    const values = isPacked ? decompressPage(rest, size - start, codec, compressors) : rest;
    return { levels: bytes.subarray(v2.repetition_levels_byte_length, start), values };
  }
  const page = decompressPage(bytes, size, codec, compressors);
  const start = element.repetition_type === 'REQUIRED' ? 0 : 4 + viewOf(page).getUint32(0, true);
  return { levels: page.subarray(4, start), values: page.subarray(start) };
}

function* dataPage(
  { levels, values }: Sections,
  header: PageHeader,
  decoding: Decoding,
  dictionary: Dictionary,
): Generator<Values> {
  const { num_values: rows, encoding } = (header.data_page_header_v2 ?? header.data_page_header)!;
  const isPresent = new Uint8Array(rows).fill(1);
  if (levels.length > 0) readRleBitPackedHybrid({ view: viewOf(levels), offset: 0 }, 1, isPresent, levels.length);
  if (encoding === 'PLAIN' && decoding.element.converted_type === 'UTF8') {
    return yield* plainStrings(asBuffer(values), isPresent);
  }

  const count = isPresent.includes(0) ? isPresent.reduce((sum, mark) => sum + mark, 0) : rows;
  if (count === 0) return yield new Array<null>(rows).fill(null);
  const noLevels = { num_nulls: 0, definition_levels_byte_length: 0, repetition_levels_byte_length: 0 };
  const v2 = { ...noLevels, num_values: count, num_rows: count, encoding, is_compressed: false };
  const bare = { ...header, uncompressed_page_size: values.length, data_page_header_v2: v2 };
  const { dataPage: raw } = readDataPageV2(values, bare, { ...decoding, schemaPath: decoding.schemaPath.slice(0, 1) });
  const present: Values = convertWithDictionary(raw, dictionary, encoding, decoding);
  let next = 0;
  yield count === rows ? present : Array.from(isPresent, (mark) => (mark ? present[next++] : null));
}

function* plainStrings(bytes: Buffer, isPresent: Uint8Array): Generator<Values> {
  for (let row = 0, at = 0; row < isPresent.length;) {
    const strings = new Array<string | null>(Math.min(BATCH_SIZE, isPresent.length - row)).fill(null);
    for (let i = 0; i < strings.length; i++) {
      if (isPresent[row++] === 0) continue;
      const start = at + 4;
      at = start + bytes.readUInt32LE(at);
      strings[i] = bytes.toString('utf8', start, at);
    }
    yield strings;
  }
}
