import { closeSync, openSync, writeFileSync } from 'node:fs';
import { MIB } from '../../../../shared/settings/units.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { TaskDatabase } from '../../database/task-database.js';

const MIN_BUFFER_BYTES = 2 * MIB;

/** DuckDB cannot read a range of a file, so a task copies its records to a file that DuckDB reads whole. */
export class ScratchFile {
  /** This is its path, as SQL. */
  readonly sql: string;
  private readonly descriptor: number;
  private longestBlock = 0;

  constructor(db: TaskDatabase) {
    const path = db.scratchPath();
    this.sql = quoteText(path);
    this.descriptor = openSync(path, 'w');
  }

  /** A buffer of this size holds any two of its records. */
  get bufferBytes(): number {
    return Math.max(MIN_BUFFER_BYTES, 2 * this.longestBlock + 2);
  }

  write(block: Buffer | string): void {
    const bytes = typeof block === 'string' ? Buffer.from(block) : block;
    this.longestBlock = Math.max(this.longestBlock, bytes.length);
    writeFileSync(this.descriptor, bytes);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

export function writeScratchFile(blocks: Iterable<Buffer | string>, db: TaskDatabase): ScratchFile {
  const file = new ScratchFile(db);
  try {
    for (const block of blocks) file.write(block);
  } finally {
    file.close();
  }
  return file;
}
