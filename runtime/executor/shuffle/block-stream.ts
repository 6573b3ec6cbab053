import type { ExecutorAddress, MapOutput } from '../../shared/plan/stage.js';
import type { RunningTask } from '../../shared/task/running-task.js';
import { BLOCK_BYTES } from './block-format.js';
import type { ShuffleServices } from './services.js';

const MAX_BLOCKS_IN_FLIGHT = 12;

/** Cuts a map task's bytes into blocks, which the I/O thread stores while the task goes on. */
export class BlockStream {
  private readonly block = Buffer.allocUnsafe(BLOCK_BYTES);
  private filled = 0;
  private blocksSent = 0;
  private readonly inFlight: { length: number; waitUntilStored(): ExecutorAddress | undefined }[] = [];
  private overflow: MapOutput['overflow'];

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

  /** Waits until every block is stored, and returns those that overflowed to disk. */
  close(): MapOutput['overflow'] {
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
    const waitUntilStored = io.start('putShuffleBlock', this.shuffleId, task.taskId, this.blocksSent, bytes);
    this.inFlight.push({ length: this.filled, waitUntilStored });
    this.blocksSent++;
    this.filled = 0;
  }

  private awaitOldest(): void {
    const block = this.blocksSent - this.inFlight.length;
    const { length, waitUntilStored } = this.inFlight.shift()!;
    const overflowHolder = waitUntilStored();
    if (!overflowHolder) return;
    this.running.count('shuffleOverflowBytes', length);
    this.overflow ??= { ...overflowHolder, blocks: [] };
    this.overflow.blocks.push(block);
  }
}
