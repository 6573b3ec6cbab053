import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BUCKET_COLUMN } from '../../../shared/sql/fragments/fragment.js';
import { quoteText } from '../../../shared/sql/schema/quote.js';
import type { TaskDatabase } from '../database/task-database.js';

/** These files are read once and soon. Version 2's encodings make them small, at less cost than compression. */
const OPTIONS =
  'FORMAT parquet, PARQUET_VERSION v2, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 256, WRITE_BLOOM_FILTER false';

export interface BucketFiles {
  rows: number;
  /** This lists the paths of each bucket's files. */
  buckets: string[][];
}

/** Runs a query into scratch files. With several buckets, the query has a column that names each row's. */
export function writeParquet(sql: string, bucketCount: number, db: TaskDatabase): BucketFiles {
  const path = db.scratchPath();
  const partitioning = bucketCount > 1 ? `, PARTITION_BY (${BUCKET_COLUMN})` : '';
  const [{ Count: count }] = db.run(`COPY (${sql}) TO ${quoteText(path)} (${OPTIONS}${partitioning})`);
  const rows = Number(count);
  const buckets = Array.from({ length: bucketCount }, (): string[] => []);
  if (rows === 0) return { rows, buckets };
  if (bucketCount === 1) return { rows, buckets: [[path]] };
  for (const folder of readdirSync(path)) {
    const bucket = Number(folder.slice(`${BUCKET_COLUMN}=`.length));
    for (const file of readdirSync(join(path, folder))) buckets[bucket].push(join(path, folder, file));
  }
  return { rows, buckets };
}
