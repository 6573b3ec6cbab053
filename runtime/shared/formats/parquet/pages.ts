// This reads the pages of a column chunk. hyparquet's public reader holds whole row groups and assembles some lists and
// maps wrongly, so Brazier calls its decoders directly. They are internal, so package.json pins its exact version.
import { gunzipSync } from 'node:zlib';
import type { ColumnMetaData, DataPageHeader, PageHeader } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { decompressPage, readDataPageV2 } from 'hyparquet/src/datapage.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { readVarInt, readZigZagBigInt } from 'hyparquet/src/thrift.js';
import { viewOf } from '../../values/bytes.js';
import { describePath, type Leaf } from './fields.js';
import type { Conversion, Convert } from './leaves.js';
import { verifiedPagesOf, type Encodings } from './page-checksums.js';

export type Values = ArrayLike<unknown>;
type Encoding = DataPageHeader['encoding'];

/** A chunk holds the stored bytes of one leaf column in one row group. */
export interface Chunk {
  leaf: Leaf;
  conversion: Conversion;
  codec: ColumnMetaData['codec'];
  encodings: Encodings;
  bytes: Uint8Array;
}

/** Each entry has a definition level and a repetition level. Only those at the highest definition level have a value. */
export interface DataPage {
  definitions: Uint8Array;
  /** This is empty for a column that is in no list. */
  repetitions: Uint8Array;
  valueCount: number;
  /** If the values are strings, each after its length, these are their bytes. */
  plainText?: Uint8Array;
  /** Gives the values after the `decode` step of their conversion. */
  values(): Values;
  /** The reader applies this as it hands each value on. A page's worth of objects would outlive a minor collection. */
  finish: Convert | undefined;
}

interface Sections {
  repetitions: Uint8Array;
  definitions: Uint8Array;
  values: Uint8Array;
}

const copyOfBytes = (bytes: Uint8Array) => new Uint8Array(bytes);
const decompressors = { ...compressors, GZIP: (input: Uint8Array) => new Uint8Array(gunzipSync(input)) };

export function* dataPagesOf(chunk: Chunk): Generator<DataPage> {
  let dictionary: Values = [];
  for (const [header, bytes] of verifiedPagesOf(chunk.bytes, describePath(chunk.leaf.path), chunk.encodings)) {
    if (header.type === 'DICTIONARY_PAGE') {
      const page = decompressPage(bytes, header.uncompressed_page_size, chunk.codec, decompressors);
      const stored = storedValues(page, header.dictionary_page_header!.num_values, 'PLAIN', chunk.leaf);
      dictionary = convertAll(stored, chunk.conversion.decode);
    } else if (header.type !== 'INDEX_PAGE') {
      yield dataPageOf(bytes, header, chunk, dictionary);
    }
  }
}

function dataPageOf(bytes: Uint8Array, header: PageHeader, chunk: Chunk, dictionary: Values): DataPage {
  const { leaf, conversion } = chunk;
  const { num_values: count, encoding } = (header.data_page_header_v2 ?? header.data_page_header)!;
  const sections = header.data_page_header_v2 ? sectionsOfV2(bytes, header, chunk) : sectionsOfV1(bytes, header, chunk);
  const definitions = levelsOf(sections.definitions, count, leaf.maxDefinition);
  const repetitions = levelsOf(sections.repetitions, leaf.maxRepetition > 0 ? count : 0, leaf.maxRepetition);
  const valueCount = leaf.maxDefinition === 0 ? count : countOf(definitions, leaf.maxDefinition);
  const hasDictionary = encoding.endsWith('_DICTIONARY');
  const values = () => {
    const stored = storedValues(sections.values, valueCount, encoding, leaf);
    return hasDictionary ? lookUp(stored as number[], dictionary) : convertAll(stored, conversion.decode);
  };
  const finish = hasDictionary && leaf.kind === 'binary' ? copyOfBytes : conversion.finish;
  const plainText = encoding === 'PLAIN' && conversion.isPlainText && leaf.element.type === 'BYTE_ARRAY';
  return { definitions, repetitions, valueCount, values, finish, plainText: plainText ? sections.values : undefined };
}

/** A version 1 page is compressed as a whole, and each run of levels follows its length. */
function sectionsOfV1(bytes: Uint8Array, header: PageHeader, { codec, leaf }: Chunk): Sections {
  let rest = decompressPage(bytes, header.uncompressed_page_size, codec, decompressors);
  const takeLevels = (max: number, encoding: Encoding) => {
    if (max === 0) return rest.subarray(0, 0);
    if (encoding === 'BIT_PACKED') throw new Error('its levels have the deprecated encoding BIT_PACKED');
    const levels = rest.subarray(4, 4 + viewOf(rest).getUint32(0, true));
    rest = rest.subarray(4 + levels.length);
    return levels;
  };
  const repetitions = takeLevels(leaf.maxRepetition, header.data_page_header!.repetition_level_encoding);
  const definitions = takeLevels(leaf.maxDefinition, header.data_page_header!.definition_level_encoding);
  return { repetitions, definitions, values: rest };
}

/** In a version 2 page only the values are compressed, and the header has the lengths of the levels. */
function sectionsOfV2(bytes: Uint8Array, header: PageHeader, { codec }: Chunk): Sections {
  const details = header.data_page_header_v2!;
  const definitionsStart = details.repetition_levels_byte_length;
  const valuesStart = definitionsStart + details.definition_levels_byte_length;
  const size = header.uncompressed_page_size - valuesStart;
  const rest = bytes.subarray(valuesStart);
  return {
    repetitions: bytes.subarray(0, definitionsStart),
    definitions: bytes.subarray(definitionsStart, valuesStart),
    values: details.is_compressed !== false && size > 0 ? decompressPage(rest, size, codec, decompressors) : rest,
  };
}

function levelsOf(bytes: Uint8Array, count: number, max: number): Uint8Array {
  const levels = new Uint8Array(count);
  if (max === 0 || bytes.length === 0) return levels.fill(max);
  const bitWidth = 32 - Math.clz32(max);
  readRleBitPackedHybrid({ view: viewOf(bytes), offset: 0 }, bitWidth, levels, bytes.length);
  return levels;
}

function countOf(levels: Uint8Array, level: number): number {
  let count = 0;
  for (let i = 0; i < levels.length; i++) if (levels[i] === level) count++;
  return count;
}

/** The library picks the decoder for an encoding only within a page, so it is given a page that has no levels. */
function storedValues(bytes: Uint8Array, count: number, encoding: Encoding, { element }: Leaf): Values {
  if (count === 0) return [];
  const noLevels = { num_nulls: 0, definition_levels_byte_length: 0, repetition_levels_byte_length: 0 };
  const details = { ...noLevels, num_values: count, num_rows: count, encoding, is_compressed: false };
  const header = { uncompressed_page_size: bytes.length, data_page_header_v2: details } as PageHeader;
  const column = { type: element.type, element, schemaPath: [] } as unknown as Parameters<typeof readDataPageV2>[2];
  const values = readDataPageV2(bytes, header, column).dataPage;
  if (encoding === 'DELTA_BINARY_PACKED' && values instanceof Int32Array) correctFirstValue(values, bytes);
  return values;
}

/**
 * DuckDB writes the first value of an unsigned column with 33 bits, and the library drops the highest. The other values
 * are sums of differences from the first, so all are off by the same amount.
 */
function correctFirstValue(values: Int32Array, bytes: Uint8Array): void {
  const reader = { view: viewOf(bytes), offset: 0 };
  // The first value follows the size of a block, its number of miniblocks, and the number of values.
  for (let field = 0; field < 3; field++) readVarInt(reader);
  const error = Number(BigInt.asIntN(32, readZigZagBigInt(reader))) - values[0];
  if (error === 0) return;
  for (let i = 0; i < values.length; i++) values[i] += error;
}

function convertAll(stored: Values, convert: Convert | undefined): Values {
  if (!convert) return stored;
  const values = new Array<unknown>(stored.length);
  for (let i = 0; i < values.length; i++) values[i] = convert(stored[i]);
  return values;
}

/** Puts the values in the place of their indexes. */
function lookUp(indexes: number[], dictionary: Values): Values {
  const values: unknown[] = indexes;
  for (let i = 0; i < indexes.length; i++) {
    if (indexes[i] >= dictionary.length) throw new Error('a value is not in its dictionary');
    values[i] = dictionary[indexes[i]];
  }
  return values;
}
