import { closeSync, openSync, writeFileSync } from 'node:fs';

/** It gathers small pieces for a new file, because each write has a fixed cost. Its writes block. */
export class BufferedFile {
  /** This is the length of the longest piece, which a reader's buffer must hold. */
  longestPieceBytes = 0;
  private readonly descriptor: number;
  private readonly buffer: Buffer;
  private buffered = 0;

  constructor(path: string, bufferBytes: number) {
    this.buffer = Buffer.allocUnsafeSlow(bufferBytes);
    this.descriptor = openSync(path, 'w');
  }

  write(piece: Buffer): void {
    this.longestPieceBytes = Math.max(this.longestPieceBytes, piece.length);
    if (this.buffered + piece.length > this.buffer.length) this.flush();
    if (piece.length > this.buffer.length) return writeFileSync(this.descriptor, piece);
    this.buffer.set(piece, this.buffered);
    this.buffered += piece.length;
  }

  flush(): void {
    writeFileSync(this.descriptor, this.buffer.subarray(0, this.buffered));
    this.buffered = 0;
  }

  /** It does not flush, so that a caller can close the file after a write has failed. */
  close(): void {
    closeSync(this.descriptor);
  }
}
