// Finds the column chunks of a Parquet file that a task reads.
import type { ByteRange } from '../../../../shared/file-systems/copy-ranges.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import {
  mayBeStored,
  type ParquetPart,
  type ParquetSource,
  type RowRange,
  type StoredColumn,
} from '../../../../shared/sql/files/plans.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { TaskDatabase } from '../../database/task-database.js';
import { skippedRowGroups } from './statistics.js';

export interface Chunk extends ByteRange {
  column: string;
  rowGroup: number;
  rowsInGroup: number;
  /** This is its place among the chunks of its row group. */
  position: number;
  bloomFilterOffset: number | null;
}

interface PartChunks {
  /** These are the chunks of the scan's columns, in all row groups of the file. */
  ofColumns: Chunk[];
  /** Of those, these are in the part, and in row groups that may match the query's filters. */
  needed: Chunk[];
  /** These are the rows of each such row group. */
  rows: RowRange[];
}

/** Only the footer of the file at `path` is read. */
export function chunksOfPart(source: ParquetSource, part: ParquetPart, path: string, db: TaskDatabase): PartChunks {
  const schema = source.schemas[part.schemaIndex];
  const chunks = chunksOf(path, db);
  const groups = rowRangesOf(chunks, part.rows);
  for (const rowGroup of skippedRowGroups(source, schema, path, db)) groups.delete(rowGroup);
  const positions = chunkPositionsOf(source, schema);
  const ofColumns = chunks.filter(({ position }) => positions.has(position));
  return { ofColumns, needed: ofColumns.filter(({ rowGroup }) => groups.has(rowGroup)), rows: [...groups.values()] };
}

function chunksOf(path: string, db: TaskDatabase): Chunk[] {
  // Some writers give 0 as the offset of a page that is not there.
  const start = 'least(nullif(dictionary_page_offset, 0), nullif(data_page_offset, 0))';
  const rows = db.run(`
    SELECT
      path_in_schema AS "column",
      row_group_id::DOUBLE AS rowGroup,
      row_group_num_rows::DOUBLE AS rowsInGroup,
      column_id::DOUBLE AS position,
      ${start}::DOUBLE AS start,
      (${start} + total_compressed_size)::DOUBLE AS "end",
      bloom_filter_offset::DOUBLE AS bloomFilterOffset
    FROM parquet_metadata(${quoteText(path)})
    ORDER BY row_group_id, column_id`);
  return rows as unknown as Chunk[];
}

/** Gives the rows of each row group that is within the part, by the group's number. */
function rowRangesOf(chunks: Chunk[], within: RowRange = { start: 0, end: Infinity }): Map<number, RowRange> {
  const ranges = new Map<number, RowRange>();
  let start = 0;
  for (const { rowGroup, rowsInGroup } of chunks.filter(({ position }) => position === 0)) {
    const end = start + rowsInGroup;
    if (end > start && start >= within.start && end <= within.end) ranges.set(rowGroup, { start, end });
    start = end;
  }
  return ranges;
}

function chunkPositionsOf({ columns }: ParquetSource, schema: StoredColumn[]): Set<number> {
  const stored = columns.filter(mayBeStored);
  const owners = schema.flatMap(({ name, chunkCount }) => new Array<string>(chunkCount).fill(name));
  return new Set([...owners.keys()].filter((position) => findByName(stored, owners[position])));
}
