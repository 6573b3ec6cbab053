import { rmSync } from 'node:fs';
import { appendPiece, readPieces, type PieceFile } from '../storage/piece-file.js';
import { ByteWriter } from '../values/bytes.js';
import type { Batch } from '../values/column.js';
import { readFrames, writeFrame } from '../values/frames.js';
import type { Workspace } from './workspace.js';

const PIECE_BYTES = 128 * 1024;

/** Batches on the task's disk. It can be read any number of times, once all are written. */
export class SpillFile<B extends Batch = Batch> implements Iterable<B> {
  private readonly file: PieceFile;

  constructor(private readonly workspace: Workspace) {
    this.file = workspace.temporaryFile();
  }

  write(batches: Iterable<B>): this {
    const out = new ByteWriter();
    for (const batch of batches) {
      writeFrame(out, batch);
      if (out.length >= PIECE_BYTES) this.flush(out);
    }
    if (out.length > 0) this.flush(out);
    return this;
  }

  [Symbol.iterator](): Iterator<B> {
    return readFrames(readPieces(this.file)) as Iterator<B>;
  }

  remove(): void {
    rmSync(this.file.path, { force: true });
  }

  private flush(out: ByteWriter): void {
    const { running } = this.workspace;
    running.io.throwIfKilled();
    appendPiece(this.file, out.written());
    running.count('diskBytesSpilled', out.length);
    out.length = 0;
  }
}
