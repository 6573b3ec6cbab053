// `add` runs for each record. Records wait only for a moment, so the young generation's cheap collections free them.
import { MIB } from '../../shared/settings/units.js';
import { ColumnBuilder, inBatches, type Pairs } from '../../shared/values/column.js';
import { hashKey } from '../../shared/values/hash.js';
import { SpillFile } from './spill-file.js';
import { Spillable } from './spillable.js';
import type { Workspace } from './workspace.js';

/** The bucket comes from the hash's high bits, since the hash table for one bucket's keys uses the low bits. */
const BUCKET_BITS = 5;
const MAX_WAITING_BYTES = 2 * MIB;

interface Bucket {
  keys: ColumnBuilder;
  values: ColumnBuilder;
  file: SpillFile<Pairs>;
}

/** Divides pairs among files by the hash of their keys, without sorting. Equal keys always go to the same file. */
export class HashBuckets extends Spillable {
  private readonly buckets: Bucket[];

  constructor(workspace: Workspace) {
    super(workspace, MAX_WAITING_BYTES);
    this.buckets = Array.from({ length: 1 << BUCKET_BITS }, () => ({
      keys: new ColumnBuilder(),
      values: new ColumnBuilder(),
      file: new SpillFile<Pairs>(workspace),
    }));
  }

  add(key: unknown, value: unknown): void {
    const { keys, values } = this.buckets[hashKey(key) >>> (32 - BUCKET_BITS)];
    keys.push(key);
    values.push(value);
    if (--this.untilCheck === 0) this.check();
  }

  close(): SpillFile<Pairs>[] {
    this.spill();
    this.release();
    return this.buckets.map(({ file }) => file);
  }

  protected measure(): number {
    return this.buckets.reduce((sum, { keys, values }) => sum + keys.bytes + values.bytes, 0);
  }

  protected spill(): void {
    this.workspace.running.count('memoryBytesSpilled', Math.round(this.measure()));
    for (const { keys, values, file } of this.buckets) {
      if (keys.length > 0) file.write(inBatches({ keys: keys.column(), values: values.column() }, this.batchSize()));
      keys.clear();
      values.clear();
    }
  }
}
