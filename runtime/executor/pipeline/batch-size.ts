import { MIB } from '../../shared/settings/units.js';
import { BATCH_SIZE } from '../../shared/values/column.js';
import { sizeOfColumn } from '../../shared/values/size.js';

const FIRST_SIZE = 8;
const HEAP_BYTES = 4 * MIB;

/** This learns how many records the next batch should hold. A thousand large records would not fit in a heap. */
export class BatchSize {
  size = FIRST_SIZE;
  onFull?: (records: unknown[]) => void;

  constructor(private readonly wantedBytes: number) {}

  /** Makes a BatchSize that measures each batch itself. */
  static ofRecords(): BatchSize {
    const batchSize = new BatchSize(HEAP_BYTES);
    batchSize.onFull = (records) => batchSize.learn(records.length, sizeOfColumn(records));
    return batchSize;
  }

  learn(records: number, bytes: number): void {
    this.size = Math.min(BATCH_SIZE, Math.ceil((this.wantedBytes * records) / bytes));
  }
}
