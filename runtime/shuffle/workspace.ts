import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { MIB } from '../settings/units.js';
import type { PoolName } from '../storage/block-manager.js';
import { emptyPieceFile, type PieceFile } from '../storage/piece-file.js';
import type { StorageServices } from '../storage/slot-account.js';
import type { RunningTask } from '../task/running-task.js';

/** Anyone may hold this much without asking, so small tasks never wait for the I/O thread. */
const UNASKED_BYTES = 2 * MIB;
/** When the others of its task hold the slot's share, a holder may still have this part of that, so it gets on. */
const GUARANTEED_PART = 1 / 16;

/** One task's execution memory and temporary files. All of both is given back when the task ends. */
export class Workspace {
  peakBytes = 0;
  private usedBytes = 0;
  private readonly granted: Record<PoolName, number> = { onHeap: 0, offHeap: 0 };
  private readonly paths: string[] = [];

  constructor(
    readonly running: RunningTask<StorageServices>,
    private readonly folder: string,
  ) {}

  temporaryFile(): PieceFile {
    this.paths.push(join(this.folder, `task-${this.running.task.taskId}-${this.paths.length}`));
    return emptyPieceFile(this.paths.at(-1)!);
  }

  reserve(pool: PoolName = 'onHeap'): Reservation {
    let granted = 0;
    let used = 0;
    const use = (bytes: number) => {
      this.usedBytes += bytes - used;
      this.peakBytes = Math.max(this.peakBytes, this.usedBytes);
      used = bytes;
    };
    return {
      covers: (bytes) => {
        use(bytes);
        if (bytes <= Math.max(granted, UNASKED_BYTES)) return true;
        granted += this.acquire(pool, Math.ceil(bytes * 1.5) - granted);
        return bytes <= Math.max(granted, this.granted[pool] * GUARANTEED_PART);
      },
      release: () => {
        use(0);
        this.release(pool, granted);
        granted = 0;
      },
    };
  }

  close(): void {
    this.release('onHeap', this.granted.onHeap);
    this.release('offHeap', this.granted.offHeap);
    for (const path of this.paths) rmSync(path, { force: true });
  }

  private acquire(pool: PoolName, bytes: number): number {
    try {
      const granted = this.running.io.call('acquireExecution', pool, bytes);
      this.granted[pool] += granted;
      return granted;
    } catch (error) {
      // A killed task never hears what it was granted.
      this.running.io.start('releaseExecution', pool, Infinity);
      throw error;
    }
  }

  private release(pool: PoolName, wanted: number): void {
    const bytes = Math.min(wanted, this.granted[pool]);
    this.granted[pool] -= bytes;
    if (bytes > 0) this.running.io.start('releaseExecution', pool, bytes);
  }
}

export interface Reservation {
  /** Whether its holder may keep this many bytes in all. If not, the holder spills, and releases. */
  covers(bytes: number): boolean;
  release(): void;
}
