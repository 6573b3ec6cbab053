// A result task sends two figures, and then its records as frames. With the figures, the driver can refuse a result that
// is too large before it decodes any of it.
import { BrazierError } from '../errors.js';
import { formatCount } from '../format.js';
import { MIB } from '../settings/units.js';
import { ByteWriter, viewOf } from '../values/bytes.js';
import { lengthOf, recordsOf, type Batch } from '../values/column.js';
import { writeTransientFrame } from '../values/frames.js';
import { sizeOfColumn } from '../values/size.js';

/** V8 ends the whole process, with no error to catch, when an array grows much past this. */
export const MAX_ARRAY_LENGTH = 112_000_000;

const HEADER_BYTES = 8;
/** Only a batch that has a huge record makes a frame larger than this. */
const HUGE_FRAME_BYTES = 2 * MIB;

export class TaskResultWriter {
  private readonly out = new ByteWriter(64);
  count = 0;
  private largestBatchBytes = 0;

  constructor() {
    this.out.raw(new Uint8Array(HEADER_BYTES));
  }

  get bytes(): number {
    return this.out.length - HEADER_BYTES;
  }

  add(batch: Batch): void {
    this.count += lengthOf(batch);
    checkArrayLength(this.count, "One task's result");
    const start = this.out.length;
    writeTransientFrame(this.out, batch);
    if (this.out.length - start < HUGE_FRAME_BYTES) return;
    this.largestBatchBytes = Math.max(this.largestBatchBytes, sizeOfColumn(recordsOf(batch)));
  }

  finish(): Uint8Array {
    this.out.setU32(0, this.count);
    this.out.setU32(4, Math.ceil(this.largestBatchBytes / MIB));
    return this.out.copy();
  }
}

export interface TaskResult {
  count: number;
  /** This estimates the heap that the largest batch will take, if that is huge. A batch is decoded in one step. */
  largestBatchBytes: number;
  frames: Uint8Array;
}

export function readTaskResult(bytes: Uint8Array): TaskResult {
  const header = viewOf(bytes);
  return {
    count: header.getUint32(0, true),
    largestBatchBytes: header.getUint32(4, true) * MIB,
    frames: bytes.subarray(HEADER_BYTES),
  };
}

export function checkArrayLength(length: number, what: string): void {
  if (length <= MAX_ARRAY_LENGTH) return;
  const problem = `${what} has more than ${formatCount(MAX_ARRAY_LENGTH)} records, which is too many for an array.`;
  const advice = 'Save the records to files, or read more and smaller partitions with toLocalIterator.';
  throw new BrazierError('RESULT_TOO_LARGE', `${problem} ${advice}`);
}
