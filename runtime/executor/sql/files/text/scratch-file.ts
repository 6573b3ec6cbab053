import { BufferedFile } from '../../../../shared/disk/buffered-file.js';
import { MIB } from '../../../../shared/settings/units.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { TaskDatabase } from '../../database/task-database.js';

const MIN_BUFFER_BYTES = 2 * MIB;
/** A block shrinks to a few kilobytes when few columns are read, so many go into one write. */
const WRITE_BYTES = MIB / 4;

/** DuckDB cannot read a range of a file, so a task copies its records to a file that DuckDB reads whole. */
export class ScratchFile {
  /** This is its path, as SQL. */
  readonly sql: string;
  private readonly file: BufferedFile;

  constructor(db: TaskDatabase) {
    const path = db.scratchPath();
    this.sql = quoteText(path);
    this.file = new BufferedFile(path, WRITE_BYTES);
  }

  /** A buffer of this size holds any two of its records. */
  get bufferBytes(): number {
    return Math.max(MIN_BUFFER_BYTES, 2 * this.file.longestPieceBytes + 2);
  }

  write(block: Buffer | string): void {
    this.file.write(typeof block === 'string' ? Buffer.from(block) : block);
  }

  close(): void {
    try {
      this.file.flush();
    } finally {
      this.file.close();
    }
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
