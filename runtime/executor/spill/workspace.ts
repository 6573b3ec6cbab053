import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { MIB } from '../../shared/settings/units.js';
import type { PoolName } from '../blocks/block-manager.js';
import { emptyPieceFile, type PieceFile } from '../blocks/piece-file.js';
import type { StorageServices } from '../blocks/slot-account.js';
import type { RunningTask } from '../../shared/task/running-task.js';

/** A reservation may hold this much without asking, so small tasks never wait for the I/O thread. */
const FREE_ALLOWANCE_BYTES = 2 * MIB;
/** When a task's other reservations hold the slot's share, one may still use this fraction of it, to make progress. */
const GUARANTEED_FRACTION = 1 / 16;

/** Holds one task's execution memory and temporary files, and frees both when the task ends. */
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
      growTo: (bytes) => {
        use(bytes);
        if (bytes <= Math.max(granted, FREE_ALLOWANCE_BYTES)) return true;
        granted += this.acquire(pool, Math.ceil(bytes * 1.5) - granted);
        return bytes <= Math.max(granted, this.granted[pool] * GUARANTEED_FRACTION);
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
      // A killed task never learns what it was granted, so it releases everything.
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
  /** Asks for room for this many bytes in all. If it returns false, the caller must spill and call `release`. */
  growTo(bytes: number): boolean;
  release(): void;
}
