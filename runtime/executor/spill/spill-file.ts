import { rmSync } from 'node:fs';
import { appendPiece, readPieces, type PieceFile } from '../blocks/piece-file.js';
import { ByteWriter } from '../../shared/values/bytes.js';
import type { Batch } from '../../shared/values/column.js';
import { readFrames, writeTransientFrame } from '../../shared/values/frames.js';
import type { Workspace } from './workspace.js';

const PIECE_BYTES = 128 * 1024;

/** Keeps batches on the task's disk. Once all are written, they can be read any number of times. */
export class SpillFile<B extends Batch = Batch> implements Iterable<B> {
  private readonly file: PieceFile;

  constructor(private readonly workspace: Workspace) {
    this.file = workspace.temporaryFile();
  }

  write(batches: Iterable<B>): this {
    const out = new ByteWriter();
    for (const batch of batches) {
      writeTransientFrame(out, batch);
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
