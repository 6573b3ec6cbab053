// DuckDB ignores the checksums of pages, and so would read a damaged page as other values.
import { MIB } from '../../../../shared/settings/units.js';
import { parquetError } from '../../../../shared/formats/parquet/footer.js';
import {
  mayHaveChecksum,
  USUAL_HEADER_BYTES,
  verifiedPagesOf,
} from '../../../../shared/formats/parquet/page-checksums.js';
import type { ParquetPart, ParquetSource } from '../../../../shared/sql/files/plans.js';
import type { TaskDatabase } from '../../database/task-database.js';
import { chunkPositionsOf, isInPart, partsFor, readRange, rowGroupsOf, type Chunk } from './chunks.js';
import { withoutSkipped } from './statistics.js';

/** Fewer bytes are verified in less time than it takes to ask DuckDB which row groups can match. */
const MIN_BYTES_TO_FILTER = 4 * MIB;

/** Verifies a local part that DuckDB will read at `path`. It gives parts that hold only what was verified. */
export function verifyPart(source: ParquetSource, part: ParquetPart, path: string, db: TaskDatabase): ParquetPart[] {
  if (chunkPositionsOf(source, part).length === 0) return [{ ...part, path }];
  const groups = rowGroupsOf(source, part, path).filter((group) => isInPart(group, part));
  const needed = part.columnBytes < MIN_BYTES_TO_FILTER ? groups : withoutSkipped(groups, source, part, path, db);
  verifyChunks(
    needed.flatMap(({ chunks }) => chunks),
    path,
    part,
  );
  return needed.length === groups.length ? [{ ...part, path }] : partsFor(needed, part, path);
}

/** Verifies the chunks that were downloaded to `path`, if their writer gave them checksums. */
export function verifyDownload(chunks: Chunk[], path: string, part: ParquetPart): void {
  const firstHeaderOf = ({ start, end }: Chunk) =>
    readRange(path, { start, end: Math.min(end, start + USUAL_HEADER_BYTES) });
  if (chunks.some((chunk) => mayHaveChecksum(firstHeaderOf(chunk)))) verifyChunks(chunks, path, part);
}

function verifyChunks(chunks: Chunk[], path: string, part: ParquetPart): void {
  try {
    for (const chunk of chunks) verifyChunk(chunk, readRange(path, chunk));
  } catch (error) {
    throw parquetError(error, part.path);
  }
}

/** No checksum covers a page's header, so its count of values is compared with the footer's. */
function verifyChunk({ column, valueCount, encodings }: Chunk, bytes: Buffer): void {
  let found = 0;
  for (const [header] of verifiedPagesOf(bytes, column, encodings)) {
    found += (header.data_page_header_v2 ?? header.data_page_header)?.num_values ?? 0;
  }
  if (found !== valueCount) throw new Error(`the pages of column ${column} hold ${found} values, not ${valueCount}`);
}
