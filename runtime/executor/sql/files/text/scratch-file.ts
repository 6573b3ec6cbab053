import { closeSync, openSync, writeFileSync } from 'node:fs';
import { MIB } from '../../../../shared/settings/units.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { TaskDatabase } from '../../database/task-database.js';

const MIN_BUFFER_BYTES = 2 * MIB;
/** A block shrinks to a few kilobytes when few columns are read, and each write has a fixed cost. */
const PENDING_BYTES = MIB / 4;

/** DuckDB cannot read a range of a file, so a task copies its records to a file that DuckDB reads whole. */
export class ScratchFile {
  /** This is its path, as SQL. */
  readonly sql: string;
  private readonly descriptor: number;
  private longestBlock = 0;
  private readonly pending = Buffer.allocUnsafe(PENDING_BYTES);
  private pendingLength = 0;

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
    if (this.pendingLength + bytes.length > PENDING_BYTES) this.flush();
    if (bytes.length > PENDING_BYTES) {
      writeFileSync(this.descriptor, bytes);
    } else {
      this.pending.set(bytes, this.pendingLength);
      this.pendingLength += bytes.length;
    }
  }

  close(): void {
    try {
      this.flush();
    } finally {
      closeSync(this.descriptor);
    }
  }

  private flush(): void {
    writeFileSync(this.descriptor, this.pending.subarray(0, this.pendingLength));
    this.pendingLength = 0;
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
