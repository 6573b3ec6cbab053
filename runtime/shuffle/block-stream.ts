import type { ExecutorAddress, MapStatus } from '../plan/stage.js';
import type { RunningTask } from '../task/running-task.js';
import { BLOCK_BYTES } from './layout.js';
import type { ShuffleServices } from './services.js';

const MAX_BLOCKS_IN_FLIGHT = 12;

/** Cuts a map task's bytes into blocks, which the I/O thread stores while the task goes on. */
export class BlockStream {
  private readonly block = Buffer.allocUnsafe(BLOCK_BYTES);
  private filled = 0;
  private started = 0;
  private readonly inFlight: (() => ExecutorAddress | undefined)[] = [];
  private overflow: MapStatus['overflow'];

  constructor(
    private readonly shuffleId: number,
    private readonly running: RunningTask<ShuffleServices>,
  ) {}

  write(bytes: Buffer): void {
    for (let at = 0; at < bytes.length;) {
      const copied = bytes.copy(this.block, this.filled, at);
      at += copied;
      this.filled += copied;
      if (this.filled === BLOCK_BYTES) this.send();
    }
  }

  /** Waits until every block is stored. */
  close(): MapStatus['overflow'] {
    if (this.filled > 0) this.send();
    while (this.inFlight.length > 0) this.awaitOldest();
    return this.overflow;
  }

  private send(): void {
    if (this.inFlight.length === MAX_BLOCKS_IN_FLIGHT) this.awaitOldest();
    const { io, task } = this.running;
    const bytes = Buffer.allocUnsafeSlow(this.filled);
    this.block.copy(bytes);
    this.running.count('shuffleWriteBytes', this.filled);
    this.inFlight.push(io.start('putShuffleBlock', this.shuffleId, task.taskId, this.started++, bytes));
    this.filled = 0;
  }

  private awaitOldest(): void {
    const block = this.started - this.inFlight.length;
    const holder = this.inFlight.shift()!();
    if (holder) (this.overflow ??= { ...holder, blocks: [] }).blocks.push(block);
  }
}
