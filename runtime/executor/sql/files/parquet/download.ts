// DuckDB cannot reach S3. So each file gets a sparse local copy, which holds its footer and the column chunks that
// the query needs, each at its own offset. The rest of the copy is holes, which take no room.
import { closeSync, ftruncateSync, openSync, writeFileSync, writeSync } from 'node:fs';
import type { ByteRange } from '../../../../shared/file-systems/copy-ranges.js';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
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

interface Chunk extends ByteRange {
  rowGroup: number;
  rowsInGroup: number;
  /** This is its place among the chunks of its row group. */
  position: number;
  bloomFilterOffset: number | null;
}

/** This many files are fetched at once. */
const FILES_AT_ONCE = 8;
/** Chunks with no more than this between them are fetched by one request. */
const MAX_GAP_BYTES = 4096;
/** This is the smallest Bloom filter, with its Thrift header. All its bits are set, so it may hold any value. */
const FULL_BLOOM_FILTER = Buffer.from(`15401c1c00001c1c00001c1c000000${'ff'.repeat(32)}`, 'hex');

/** Gives the parts as they are in their local copies, less the row groups that cannot match. */
export function downloadParts(
  source: ParquetSource,
  parts: ParquetPart[],
  db: TaskDatabase,
  task: FileTask,
): ParquetPart[][] {
  const fetch = (part: ParquetPart, ranges: ByteRange[], copy: string) => {
    for (const { start, end } of ranges) task.count('inputBytes', end - start);
    return task.io.start('copyRanges', part, ranges, copy);
  };
  const localParts: ParquetPart[][] = [];
  for (let first = 0; first < parts.length; first += FILES_AT_ONCE) {
    const copies = parts.slice(first, first + FILES_AT_ONCE).map((part) => {
      const path = makeEmptyCopy(part, db);
      return {
        part,
        path,
        waitForFooter: fetch(part, [{ start: part.size - part.footerBytes, end: part.size }], path),
      };
    });
    const waits = [];
    for (const { part, path, waitForFooter } of copies) {
      waitForFooter();
      const { rows, bytes } = planDownload(source, part, path, db);
      waits.push(fetch(part, bytes, path));
      localParts.push(rows.map((range) => ({ ...part, path, rows: range })));
    }
    for (const wait of waits) wait();
  }
  return localParts;
}

function makeEmptyCopy({ size }: ParquetPart, db: TaskDatabase): string {
  const path = db.scratchPath();
  writeFileSync(path, 'PAR1');
  withFile(path, (descriptor) => ftruncateSync(descriptor, size));
  return path;
}

function planDownload(source: ParquetSource, part: ParquetPart, copy: string, db: TaskDatabase) {
  const schema = source.schemas[part.schemaIndex];
  const chunks = chunksOf(copy, db);
  const skipped = skippedRowGroups(source, schema, copy, db);
  const groups = rowRangesOf(chunks, part.rows);
  for (const rowGroup of skipped) groups.delete(rowGroup);
  const positions = chunkPositionsOf(source, schema);
  const used = chunks.filter(({ position }) => positions.has(position));
  fillBloomFilters(used, copy);
  const fetched = used.filter(({ rowGroup }) => groups.has(rowGroup));
  return { rows: merged([...groups.values()], 0), bytes: merged(fetched, MAX_GAP_BYTES) };
}

function chunksOf(copy: string, db: TaskDatabase): Chunk[] {
  // Some writers give 0 as the offset of a page that is not there.
  const start = 'least(nullif(dictionary_page_offset, 0), nullif(data_page_offset, 0))';
  const rows = db.run(`
    SELECT
      row_group_id::DOUBLE AS rowGroup,
      row_group_num_rows::DOUBLE AS rowsInGroup,
      column_id::DOUBLE AS position,
      ${start}::DOUBLE AS start,
      (${start} + total_compressed_size)::DOUBLE AS "end",
      bloom_filter_offset::DOUBLE AS bloomFilterOffset
    FROM parquet_metadata(${quoteText(copy)})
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

/** DuckDB may look at the Bloom filter of any row group, and a hole would not read as one. */
function fillBloomFilters(chunks: Chunk[], copy: string): void {
  withFile(copy, (descriptor) => {
    for (const { bloomFilterOffset: offset } of chunks) {
      if (offset) writeSync(descriptor, FULL_BLOOM_FILTER, 0, FULL_BLOOM_FILTER.length, offset);
    }
  });
}

function merged(ranges: ByteRange[], maxGap: number): ByteRange[] {
  const result: ByteRange[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start - last.end <= maxGap) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}

function withFile(path: string, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, 'r+');
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
