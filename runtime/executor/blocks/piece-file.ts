import { appendFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { explainFullDisk } from '../../shared/disk/full-disk.js';
import { readAt } from '../../shared/disk/read-at.js';
import { BrazierError } from '../../shared/errors.js';

/** A piece file holds byte arrays end to end. It is open only during a read or a write, so any number may be in use. */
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
    throw explainFullDisk(error, dirname(file.path));
  }
  file.offsets.push(sizeOfFile(file) + piece.length);
}

export function readPiece({ path, offsets }: PieceFile, index: number): Uint8Array {
  const piece = Buffer.allocUnsafeSlow(offsets[index + 1] - offsets[index]);
  const got = readAt(path, offsets[index], piece);
  if (got < piece.length) throw new BrazierError('CORRUPT_DATA', `${path} is shorter than what was written to it.`);
  return piece;
}

export function* readPieces(file: PieceFile): Generator<Uint8Array> {
  for (let index = 0; index + 1 < file.offsets.length; index++) yield readPiece(file, index);
}
