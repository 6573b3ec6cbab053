import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { MIB } from '../settings/units.js';

const MAX_UNCOLLECTED_BYTES = 32 * MIB;

let collect: (() => void) | undefined;

/** Runs a full collection of this thread's heap. */
export function collectGarbage(): void {
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as () => void;
  }
  collect();
}

/**
 * Shared memory is freed only when every thread that saw it has collected its handle, and V8 does not count it
 * when it decides to collect. So each thread collects after enough blocks were dropped.
 */
export class DroppedBlocks {
  private uncollected = 0;
  private executorTotal = 0;

  add(bytes: number): void {
    this.uncollected += bytes;
    if (this.uncollected < MAX_UNCOLLECTED_BYTES) return;
    this.uncollected = 0;
    collectGarbage();
  }

  /** Takes the total bytes of all blocks that the BlockManager has dropped so far. */
  reached(total: number): void {
    this.add(total - this.executorTotal);
    this.executorTotal = total;
  }
}
