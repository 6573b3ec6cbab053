import { SpillFile } from '../spill/spill-file.js';
import { Spillable } from '../spill/spillable.js';
import { recordsOf, type Batch } from '../../shared/values/column.js';
import { HeldColumn } from '../../shared/values/held-column.js';
import type { Flow } from './flow.js';
import type { TaskRun } from './task-run.js';

/** A spool keeps records in their order, to be read any number of times. What memory has no room for is on disk. */
export class Spool extends Spillable implements Iterable<Batch> {
  private held = new HeldColumn();
  private file?: SpillFile;

  static async of(run: TaskRun, flow: Flow): Promise<Spool> {
    const spool = new Spool(run.workspace);
    for await (const batch of flow.batches()) for (const record of recordsOf(batch)) spool.add(record);
    return spool;
  }

  *[Symbol.iterator](): Generator<Batch> {
    if (this.file) yield* this.file;
    yield* this.heldBatches();
  }

  protected measure(): number {
    return this.held.bytes;
  }

  protected spill(): void {
    this.workspace.running.count('memoryBytesSpilled', Math.round(this.measure()));
    this.file ??= new SpillFile(this.workspace);
    this.file.write(this.heldBatches());
    this.held = new HeldColumn();
  }

  private add(record: unknown): void {
    this.held.push(record);
    this.untilCheck--;
    if (this.untilCheck === 0) this.check();
  }

  private *heldBatches(): Generator<Batch> {
    const { held } = this;
    held.seal();
    for (let row = 0; row < held.length;) {
      const batch: unknown[] = [];
      for (const end = Math.min(row + this.batchSize(), held.length); row < end; row++) batch.push(held.get(row));
      yield batch;
    }
  }
}

/** Gives the same records, for a reader that cannot wait. An async flow is first run to its end. */
export async function synchronous(run: TaskRun, flow: Flow): Promise<Flow> {
  if (!flow.isAsync) return flow;
  const spool = await Spool.of(run, flow);
  return run.flow(spool).onExhausted(() => spool.release());
}
