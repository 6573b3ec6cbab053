// The values of one top-level column in one row group.
import type { ColumnMetaData, PageHeader, SchemaTree } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { assembleNested } from 'hyparquet/src/assemble.js';
import { readColumn, readPage } from 'hyparquet/src/column.js';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { convert } from 'hyparquet/src/convert.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { gunzipSync } from 'node:zlib';
import { leafOf, type Leaf, type Parsers } from './leaves.js';

export interface Chunk {
  meta: ColumnMetaData;
  bytes: Uint8Array;
}

type Decoding = Parameters<typeof readColumn>[2];
type Reader = Parameters<typeof readColumn>[0];
type Values = ArrayLike<unknown>;

const decompressors = { ...compressors, GZIP: (input: Uint8Array) => new Uint8Array(gunzipSync(input)) };

/** A flat column is decoded page by page, as a row group may hold millions of rows. */
export function* pagesOf(root: SchemaTree, column: SchemaTree, chunks: Chunk[], parsers: Parsers): Generator<Values> {
  const isFlat = column.children.length === 0 && column.element.repetition_type !== 'REPEATED';
  if (isFlat) return yield* flatPages(...open(root, chunks[0], parsers));

  const leaves = new Map<string, unknown[]>();
  for (const chunk of chunks) {
    const [reader, decoding, leaf] = open(root, chunk, parsers);
    const { data } = readColumn(reader, { groupStart: 0, selectStart: 0, selectEnd: Infinity, groupRows: 0 }, decoding);
    const values = data.flatMap((page) => Array.from(page as Values));
    leaves.set(
      chunk.meta.path_in_schema.join('.'),
      leaf.finish ? (finishAll(values, leaf.finish) as unknown[]) : values,
    );
  }
  assembleNested(leaves, column, parsers);
  yield leaves.get(column.element.name)!.map(withNulls);
}

function open(root: SchemaTree, { meta, bytes }: Chunk, parsers: Parsers): [Reader, Decoding, Leaf] {
  const schemaPath = [root];
  for (const name of meta.path_in_schema) {
    schemaPath.push(schemaPath.at(-1)!.children.find(({ element }) => element.name === name)!);
  }
  const leaf = leafOf(schemaPath.at(-1)!.element);
  const { type, codec, path_in_schema: pathInSchema } = meta;
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  const decoding = { type, codec, pathInSchema, schemaPath, element: leaf.element, parsers, utf8: false };
  return [reader, { ...decoding, compressors: decompressors }, leaf];
}

function* flatPages(reader: Reader, decoding: Decoding, { finish }: Leaf): Generator<Values> {
  let dictionary: ReturnType<typeof convert> | undefined;
  while (reader.offset < reader.view.byteLength - 1) {
    const header = readPageHeader(reader);
    const { data = [] } = readPage(reader, header, decoding, dictionary, undefined, 0);
    if (header.type === 'DICTIONARY_PAGE') dictionary = convert(data, decoding);
    else yield finish ? Array.from(data as Values, (value) => finishAll(value, finish)) : data;
  }
}

/** The field numbers are those of parquet.thrift. */
function readPageHeader(reader: Reader): PageHeader {
  const {
    field_1,
    field_2,
    field_3,
    field_5: v1,
    field_7: dictionary,
    field_8: v2,
  } = deserializeTCompactProtocol(reader);
  return {
    type: PageTypes[field_1],
    uncompressed_page_size: field_2,
    compressed_page_size: field_3,
    dictionary_page_header: dictionary && { num_values: dictionary.field_1, encoding: Encodings[dictionary.field_2] },
    data_page_header: v1 && {
      num_values: v1.field_1,
      encoding: Encodings[v1.field_2],
      definition_level_encoding: Encodings[v1.field_3],
      repetition_level_encoding: Encodings[v1.field_4],
    },
    data_page_header_v2: v2 && {
      num_values: v2.field_1,
      num_nulls: v2.field_2,
      num_rows: v2.field_3,
      encoding: Encodings[v2.field_4],
      definition_levels_byte_length: v2.field_5,
      repetition_levels_byte_length: v2.field_6,
      is_compressed: v2.field_7 ?? true,
    },
  };
}

function finishAll(value: unknown, finish: NonNullable<Leaf['finish']>): unknown {
  if (Array.isArray(value)) return value.map((item) => finishAll(item, finish));
  return value === null || value === undefined ? value : finish(value);
}

function withNulls(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value, withNulls);
  if (value?.constructor !== Object) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withNulls(member)]));
}
