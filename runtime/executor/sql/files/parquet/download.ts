// DuckDB cannot reach S3. So each file gets a sparse local copy, which holds its footer and the column chunks that
// the query needs, each at its own offset. The rest of the copy is holes, which take no room.
import { closeSync, ftruncateSync, openSync, writeFileSync, writeSync } from 'node:fs';
import type { ByteRange } from '../../../../shared/file-systems/copy-ranges.js';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import type { ParquetPart, ParquetSource } from '../../../../shared/sql/files/plans.js';
import type { TaskDatabase } from '../../database/task-database.js';
import { verifyDownload } from './checksums.js';
import { isInPart, mergeRanges, partsFor, rowGroupsOf, type RowGroup } from './chunks.js';
import { withoutSkipped } from './statistics.js';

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
    const downloads = [];
    for (const { part, path, waitForFooter } of copies) {
      waitForFooter();
      const allGroups = rowGroupsOf(source, part, path);
      const inPart = allGroups.filter((group) => isInPart(group, part));
      const groups = withoutSkipped(inPart, source, part, path, db);
      const needed = groups.flatMap(({ chunks }) => chunks);
      fillBloomFilters(allGroups, path);
      downloads.push({ part, path, needed, wait: fetch(part, mergeRanges(needed, MAX_GAP_BYTES), path) });
      localParts.push(partsFor(groups, part, path));
    }
    for (const { part, path, needed, wait } of downloads) {
      wait();
      verifyDownload(needed, path, part);
    }
  }
  return localParts;
}

function makeEmptyCopy({ size }: ParquetPart, db: TaskDatabase): string {
  const path = db.scratchPath();
  writeFileSync(path, 'PAR1');
  withFile(path, (descriptor) => ftruncateSync(descriptor, size));
  return path;
}

/** DuckDB may look at the Bloom filter of any row group, and a hole would not read as one. */
function fillBloomFilters(groups: RowGroup[], copy: string): void {
  withFile(copy, (descriptor) => {
    for (const { bloomFilterOffset: offset } of groups.flatMap(({ chunks }) => chunks)) {
      if (offset) writeSync(descriptor, FULL_BLOOM_FILTER, 0, FULL_BLOOM_FILTER.length, offset);
    }
  });
}

function withFile(path: string, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, 'r+');
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
