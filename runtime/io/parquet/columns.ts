// The values of one top-level column in one row group.
import type { ColumnMetaData, SchemaTree } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { assembleNested } from 'hyparquet/src/assemble.js';
import { readColumn } from 'hyparquet/src/column.js';
import { gunzipSync } from 'node:zlib';
import { flatPages, type Decoding, type Reader, type Values } from './flat-pages.js';
import { leafOf, type Leaf, type Parsers } from './leaves.js';

export interface Chunk {
  meta: ColumnMetaData;
  bytes: Uint8Array;
}

const decompressors = { ...compressors, GZIP: (input: Uint8Array) => new Uint8Array(gunzipSync(input)) };

/** A flat column is decoded page by page, as a row group may hold millions of rows. */
export function* pagesOf(root: SchemaTree, column: SchemaTree, chunks: Chunk[], parsers: Parsers): Generator<Values> {
  const isFlat = column.children.length === 0 && column.element.repetition_type !== 'REPEATED';
  if (isFlat) {
    const [reader, decoding, { finish }] = open(root, chunks[0], parsers);
    for (const page of flatPages(reader, decoding))
      yield finish ? Array.from(page, (value) => finishAll(value, finish)) : page;
    return;
  }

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

function finishAll(value: unknown, finish: NonNullable<Leaf['finish']>): unknown {
  if (Array.isArray(value)) return value.map((item) => finishAll(item, finish));
  return value === null || value === undefined ? value : finish(value);
}

function withNulls(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value, withNulls);
  if (value?.constructor !== Object) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withNulls(member)]));
}
