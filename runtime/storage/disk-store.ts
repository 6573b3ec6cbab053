import { linkSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { appendPiece, emptyPieceFile, sizeOfFile, type PieceFile } from './piece-file.js';

/** The cached blocks on an executor's disk. */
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

  /** Returns false if the disk did not take it. */
  write(blockId: string, pieces: Uint8Array[]): boolean {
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
