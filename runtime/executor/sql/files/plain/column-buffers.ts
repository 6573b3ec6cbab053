import { MIB } from '../../../../shared/settings/units.js';

/** A block is longer only if one of its lines is. */
export const MAX_BLOCK_BYTES = MIB / 8;
/** A value takes no more bytes than its line. The rest keeps the columns apart in the processor's cache. */
const COLUMN_BYTES = 2 * MAX_BLOCK_BYTES + 192;
/** No line is shorter than 8 bytes. */
const MAX_ROWS_OF_BLOCK = MAX_BLOCK_BYTES / 8;
export const PRESENCE_BYTES = (2 * MAX_ROWS_OF_BLOCK) / 8;

/** Holds the encoded values of some lines, with a fixed part of each array for each column. */
export class ColumnBuffers {
  rows = 0;
  readonly values: Uint8Array;
  /** Each column's values end at this offset of `values`. */
  readonly ends: Int32Array;
  /** Each row has a bit, which a null clears. */
  readonly presence: Uint8Array;

  constructor(columnCount: number) {
    this.values = new Uint8Array(columnCount * COLUMN_BYTES);
    this.ends = new Int32Array(columnCount);
    this.presence = new Uint8Array(columnCount * PRESENCE_BYTES);
    this.clear();
  }

  get hasRoomForBlock(): boolean {
    const hasRoom = (end: number, column: number) => end - column * COLUMN_BYTES <= MAX_BLOCK_BYTES;
    return this.rows <= MAX_ROWS_OF_BLOCK && this.ends.every(hasRoom);
  }

  valuesOf(column: number): Uint8Array {
    return this.values.subarray(column * COLUMN_BYTES, this.ends[column]);
  }

  presenceOf(column: number): Uint8Array {
    const start = column * PRESENCE_BYTES;
    return this.presence.subarray(start, start + Math.ceil(this.rows / 8));
  }

  clear(): void {
    this.rows = 0;
    for (const column of this.ends.keys()) this.ends[column] = column * COLUMN_BYTES;
    this.presence.fill(0xff);
  }
}
