import { closeSync, openSync, writeFileSync } from 'node:fs';
import { MIB } from '../../../../shared/settings/units.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { TaskDatabase } from '../../database/task-database.js';

export interface ScratchFile {
  /** This is its path, as SQL. */
  sql: string;
  /** A buffer of this size holds any two of its records. */
  bufferBytes: number;
}

const MIN_BUFFER_BYTES = 2 * MIB;

/** DuckDB cannot read a range of a file, so a task copies its records to a file that DuckDB reads whole. */
export function writeScratchFile(blocks: Iterable<Buffer | string>, db: TaskDatabase): ScratchFile {
  const path = db.scratchPath();
  const descriptor = openSync(path, 'w');
  let longest = 0;
  try {
    for (const block of blocks) {
      const bytes = typeof block === 'string' ? Buffer.from(block) : block;
      longest = Math.max(longest, bytes.length);
      writeFileSync(descriptor, bytes);
    }
  } finally {
    closeSync(descriptor);
  }
  return { sql: quoteText(path), bufferBytes: Math.max(MIN_BUFFER_BYTES, 2 * longest + 2) };
}
