import type { TaskResult } from '../../shared/plan/task-result.js';
import { MIB } from '../../shared/settings/units.js';
import { ByteReader } from '../../shared/values/bytes.js';
import { recordsOf } from '../../shared/values/column.js';
import { readFrame } from '../../shared/values/frames.js';
import { concatenate, POINTER_BYTES } from './concatenate.js';
import { HeapGuard } from './heap-guard.js';

/** Reading the heap's size costs about as much as decoding a few dozen records, so it is done only this often. */
const RECORDS_BETWEEN_CHECKS = 16_384;
const BYTES_BETWEEN_CHECKS = MIB / 4;

/** Decodes each task's records, or throws if they would fill the heap. It empties `results`, to free their bytes early. */
export function decodeResults(results: TaskResult[], action: string): unknown[][] {
  const progress = new Progress(results, action);
  const partitions: unknown[][] = [];
  results.reverse();
  while (results.length > 0) {
    const { frames, largestBatchBytes } = results.pop()!;
    if (largestBatchBytes > 0) new HeapGuard(action).check(1, largestBatchBytes);
    const input = new ByteReader(frames);
    const batches: unknown[][] = [];
    while (!input.done) {
      const start = input.position;
      const records = recordsOf(readFrame(input));
      batches.push(records);
      progress.add(records.length, input.position - start);
    }
    partitions.push(concatenate(batches));
  }
  return partitions;
}

class Progress {
  private readonly total = { records: 0, bytes: 0 };
  private readonly done = { records: 0, bytes: 0 };
  private nextCheck = { records: RECORDS_BETWEEN_CHECKS, bytes: BYTES_BETWEEN_CHECKS };
  private guard?: HeapGuard;

  constructor(
    results: TaskResult[],
    private readonly action: string,
  ) {
    for (const { count, frames } of results) {
      this.total.records += count;
      this.total.bytes += frames.length;
    }
  }

  add(records: number, bytes: number): void {
    const { done, total, nextCheck } = this;
    done.records += records;
    done.bytes += bytes;
    if (done.records < nextCheck.records && done.bytes < nextCheck.bytes) return;
    this.nextCheck = { records: done.records + RECORDS_BETWEEN_CHECKS, bytes: done.bytes + BYTES_BETWEEN_CHECKS };
    this.guard ??= new HeapGuard(this.action);
    // The records differ in size, so the more hopeful of the two shares is taken.
    const share = Math.max(done.records / total.records, done.bytes / total.bytes);
    // Joining the pieces takes one more array of all the records.
    this.guard.check(share, total.records * POINTER_BYTES);
  }
}
