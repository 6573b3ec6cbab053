import { linkSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { appendPiece, emptyPieceFile, sizeOfFile, type PieceFile } from './piece-file.js';

/** Holds the cached blocks that are on an executor's disk. */
export class DiskStore {
  bytes = 0;
  private readonly files = new Map<string, PieceFile>();

  constructor(private readonly folder: string) {}

  get(blockId: string): PieceFile | undefined {
    return this.files.get(blockId);
  }

  /** Keeps a file that a task wrote. The task goes on reading it under its own name. */
  adopt(blockId: string, { path, offsets }: PieceFile): void {
    const file = { path: this.pathOf(blockId), offsets };
    linkSync(path, file.path);
    this.add(blockId, file);
  }

  /** Writes a block. Returns false if that failed, as it does when the disk is full. */
  tryWrite(blockId: string, pieces: Uint8Array[]): boolean {
    const file = emptyPieceFile(this.pathOf(blockId));
    try {
      for (const piece of pieces) appendPiece(file, piece);
    } catch {
      rmSync(file.path, { force: true });
      return false;
    }
    this.add(blockId, file);
    return true;
  }

  remove(blockId: string): void {
    const file = this.files.get(blockId);
    if (!file) return;
    this.files.delete(blockId);
    this.bytes -= sizeOfFile(file);
    rmSync(file.path, { force: true });
  }

  private add(blockId: string, file: PieceFile): void {
    this.files.set(blockId, file);
    this.bytes += sizeOfFile(file);
  }

  private pathOf(blockId: string): string {
    mkdirSync(this.folder, { recursive: true });
    return join(this.folder, blockId);
  }
}
