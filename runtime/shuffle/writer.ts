// Hot: `add` runs for each record. Records wait in columns only until they make a frame, so they die young.
import type { ShufflePlan } from '../plan/node.js';
import type { MapStatus } from '../plan/stage.js';
import { partitionFunction, type PartitionFunction } from '../plan/partition-function.js';
import { MIB } from '../settings/units.js';
import type { RunningTask } from '../task/running-task.js';
import { ByteWriter } from '../values/bytes.js';
import { BATCH_SIZE, ColumnBuilder } from '../values/column.js';
import { writeFrame } from '../values/frames.js';
import { kindOf } from '../values/key-kind.js';
import { BlockStream } from './block-stream.js';
import { HeavyKeys } from './heavy-keys.js';
import { CHECKSUM_BYTES, segmentChecksum } from './layout.js';
import type { ShuffleServices } from './services.js';
import type { Reservation, Workspace } from './workspace.js';

const FIRST_WAITING_LIMIT = 16;
const MAX_WAITING_RECORDS = 1 << 17;
const MAX_WAITING_BYTES = 2 * MIB;
const MIN_FLUSH_BYTES = 8 * MIB;
/** Each segment costs its reducer a command, so more reducers call for larger flushes. */
const SEGMENT_BYTES = 64 * 1024;

class Bucket {
  readonly keys = new ColumnBuilder();
  readonly values = new ColumnBuilder();
  readonly frames = new ByteWriter(128);
}

/** Deals a map task's pairs to the reducers, and stores them as `MapStatus` describes. */
export class ShuffleWriter {
  private readonly partitioner: PartitionFunction;
  private readonly buckets: (Bucket | undefined)[];
  private readonly output: BlockStream;
  private readonly offsets = [0];
  private readonly heavyKeys = new HeavyKeys();
  private waiting = 0;
  private waitingLimit: number;
  private encodedBytes = 0;
  private keyKinds = 0;
  private readonly flushBytes: number;
  private readonly reservation: Reservation;

  constructor(
    shuffle: ShufflePlan,
    private readonly running: RunningTask<ShuffleServices>,
    workspace: Workspace,
  ) {
    const { settings } = running.application;
    this.reservation = workspace.reserve(settings['spark.memory.offHeap.enabled'] ? 'offHeap' : 'onHeap');
    this.flushBytes = Math.max(MIN_FLUSH_BYTES, shuffle.partitioner.numPartitions * SEGMENT_BYTES);
    this.partitioner = partitionFunction(shuffle.partitioner, running.task.partition);
    this.buckets = new Array<undefined>(shuffle.partitioner.numPartitions).fill(undefined);
    this.output = new BlockStream(shuffle.shuffleId, running);
    // With many reducers, early frames would each hold one record.
    this.waitingLimit = Math.max(FIRST_WAITING_LIMIT, Math.min(BATCH_SIZE, this.buckets.length));
  }

  add(key: unknown, value: unknown): void {
    const bucket = (this.buckets[this.partitioner.partitionOf(key)] ??= new Bucket());
    bucket.keys.push(key);
    bucket.values.push(value);
    if (++this.waiting === this.waitingLimit) this.encodeWaiting();
  }

  close(): { status: MapStatus; heavyKeys: [string, number][] } {
    this.encodeWaiting();
    if (this.encodedBytes > 0) this.flush();
    const overflow = this.output.close();
    const offsets = Float64Array.from(this.offsets);
    const status = { taskId: this.running.task.taskId, offsets, keyKinds: this.keyKinds, overflow };
    return { status, heavyKeys: this.heavyKeys.heaviest() };
  }

  private encodeWaiting(): void {
    if (this.waiting === 0) return;
    const began = performance.now();
    let bytes = 0;
    for (const bucket of this.buckets) if (bucket && bucket.keys.length > 0) bytes += this.encode(bucket);
    this.running.count('shuffleWriteRecords', this.waiting);
    // The records' size is known only once some are encoded, so the limit follows it.
    const fitting = Math.ceil((MAX_WAITING_BYTES * this.waiting) / bytes);
    this.waitingLimit = Math.min(fitting, this.waiting * 8, this.buckets.length * BATCH_SIZE, MAX_WAITING_RECORDS);
    this.waiting = 0;
    this.encodedBytes += bytes;
    // The buckets' buffers grow by doubling.
    if (this.encodedBytes >= this.flushBytes || !this.reservation.covers(2 * this.encodedBytes)) this.flush();
    this.running.count('shuffleWriteTime', performance.now() - began);
  }

  private encode({ keys, values, frames }: Bucket): number {
    const before = frames.length;
    const batch = { keys: keys.column(), values: values.column() };
    writeFrame(frames, batch);
    this.heavyKeys.sample(batch.keys);
    this.keyKinds |= (1 << kindOf(batch.keys[0])) | (1 << kindOf(batch.keys.at(-1)));
    keys.clear();
    values.clear();
    return frames.length - before;
  }

  private flush(): void {
    let offset = this.offsets.at(-1)!;
    this.buckets.forEach((bucket, reducer) => {
      if (bucket && bucket.frames.length > 0) {
        const { frames } = bucket;
        offset += frames.length + CHECKSUM_BYTES;
        frames.u32(segmentChecksum(frames.written(), this.running.task.taskId, reducer));
        this.output.write(frames.written());
        // A bucket that was hot once must not keep its large buffer.
        if (frames.length > (4 * this.encodedBytes) / this.buckets.length) this.buckets[reducer] = undefined;
        frames.length = 0;
      }
      this.offsets.push(offset);
    });
    this.encodedBytes = 0;
  }
}
