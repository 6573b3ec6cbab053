// Finds the column chunks of a Parquet file that a task reads.
import type { ColumnMetaData } from 'hyparquet';
import { readAt } from '../../../../shared/disk/read-at.js';
import type { ByteRange } from '../../../../shared/file-systems/copy-ranges.js';
import { parseFooter, startOf } from '../../../../shared/formats/parquet/footer.js';
import type { Encodings } from '../../../../shared/formats/parquet/page-checksums.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import {
  mayBeStored,
  type ParquetPart,
  type ParquetSource,
  type RowRange,
} from '../../../../shared/sql/files/plans.js';

export interface Chunk extends ByteRange {
  column: string;
  valueCount: number;
  encodings: Encodings;
  bloomFilterOffset: number;
}

export interface RowGroup {
  /** This is its place in the file. */
  number: number;
  rows: RowRange;
  /** These are the chunks of the scan's columns. */
  chunks: Chunk[];
}

/** Gives all row groups of the part's file. Only the footer is read, from the file or its copy at `path`. */
export function rowGroupsOf(source: ParquetSource, part: ParquetPart, path: string): RowGroup[] {
  const footer = parseFooter(part, readRange(path, { start: part.size - part.footerBytes, end: part.size }));
  const positions = chunkPositionsOf(source, part);
  const groups: RowGroup[] = [];
  for (const [number, { num_rows: rowCount, columns }] of footer.row_groups.entries()) {
    const start = groups.at(-1)?.rows.end ?? 0;
    const chunks = positions.map((position) => chunkOf(columns[position].meta_data!));
    groups.push({ number, rows: { start, end: start + Number(rowCount) }, chunks });
  }
  return groups;
}

export function isInPart(
  { rows: { start, end } }: RowGroup,
  { rows = { start: 0, end: Infinity } }: ParquetPart,
): boolean {
  return end > start && start >= rows.start && end <= rows.end;
}

/** Gives the places, among the chunks of a row group, of those that the scan reads. */
export function chunkPositionsOf({ columns, schemas }: ParquetSource, { schemaIndex }: ParquetPart): number[] {
  const stored = columns.filter(mayBeStored);
  const owners = schemas[schemaIndex].flatMap(({ name, chunkCount }) => new Array<string>(chunkCount).fill(name));
  return [...owners.keys()].filter((position) => findByName(stored, owners[position]));
}

/** Gives parts that read these row groups of the file at `path`, and no others. */
export function partsFor(groups: RowGroup[], part: ParquetPart, path: string): ParquetPart[] {
  const ranges = groups.map(({ rows }) => rows);
  return mergeRanges(ranges, 0).map((rows) => ({ ...part, path, rows }));
}

export function mergeRanges(ranges: ByteRange[], maxGap: number): ByteRange[] {
  const result: ByteRange[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start - last.end <= maxGap) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}

export function readRange(path: string, { start, end }: ByteRange): Buffer {
  const bytes = Buffer.allocUnsafeSlow(end - start);
  const length = readAt(path, start, bytes);
  return bytes.subarray(0, length);
}

function chunkOf(metadata: ColumnMetaData): Chunk {
  const start = startOf(metadata);
  return {
    start,
    end: start + Number(metadata.total_compressed_size),
    column: metadata.path_in_schema.join('.'),
    valueCount: Number(metadata.num_values),
    encodings: metadata.encodings,
    bloomFilterOffset: Number(metadata.bloom_filter_offset ?? 0),
  };
}
