import { appendFileSync, closeSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import { BrazierError, hasCode } from '../errors.js';

/** A file of pieces laid end to end. It is open only during a read or a write, so any number may be in use. */
export interface PieceFile {
  path: string;
  /** Piece `i` lies between `offsets[i]` and `offsets[i + 1]`. */
  offsets: number[];
}

export function emptyPieceFile(path: string): PieceFile {
  return { path, offsets: [0] };
}

export function sizeOfFile({ offsets }: PieceFile): number {
  return offsets.at(-1)!;
}

export function appendPiece(file: PieceFile, piece: Uint8Array): void {
  try {
    appendFileSync(file.path, piece);
  } catch (error) {
    if (!hasCode(error, 'ENOSPC') && !hasCode(error, 'EDQUOT')) throw error;
    const advice = 'Free some space, or set spark.local.dir to a larger disk.';
    throw new BrazierError('DISK_FULL', `The disk is full: there is no space left in ${dirname(file.path)}. ${advice}`);
  }
  file.offsets.push(sizeOfFile(file) + piece.length);
}

export function readPiece({ path, offsets }: PieceFile, index: number): Uint8Array {
  const piece = Buffer.allocUnsafeSlow(offsets[index + 1] - offsets[index]);
  const descriptor = openSync(path, 'r');
  try {
    if (readSync(descriptor, piece, 0, piece.length, offsets[index]) === piece.length) return piece;
    throw new BrazierError('CORRUPT_DATA', `${path} is shorter than what was written to it.`);
  } finally {
    closeSync(descriptor);
  }
}

export function* readPieces(file: PieceFile): Generator<Uint8Array> {
  for (let index = 0; index + 1 < file.offsets.length; index++) yield readPiece(file, index);
}
