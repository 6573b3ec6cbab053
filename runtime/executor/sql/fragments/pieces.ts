// Rows move between tasks as Parquet files, cut into pieces. A piece is a header and some of a file's bytes.
// The header is a little-endian 32-bit number: twice the count of those bytes, plus 1 if they start a file.
import { appendFileSync, statSync } from 'node:fs';
import { readAt } from '../../../shared/disk/read-at.js';
import { viewOf } from '../../../shared/values/bytes.js';

const HEADER_BYTES = 4;

export function* piecesOfFiles(paths: string[], maxBytes: number): Generator<Buffer> {
  for (const path of paths) {
    const { size } = statSync(path);
    for (let start = 0; start < size; start += maxBytes) yield readPiece(path, start, Math.min(maxBytes, size - start));
  }
}

function readPiece(path: string, start: number, length: number): Buffer {
  const piece = Buffer.allocUnsafeSlow(HEADER_BYTES + length);
  piece.writeUInt32LE(2 * length + Number(start === 0));
  const got = readAt(path, start, piece.subarray(HEADER_BYTES));
  if (got !== length) throw new Error(`${path} gave ${got} bytes where ${length} were expected.`);
  return piece;
}

/** Puts pieces together into files again. */
export class FileAssembler {
  readonly paths: string[] = [];

  constructor(private readonly newPath: () => string) {}

  /** The bytes hold one or more whole pieces. */
  add(bytes: Uint8Array): void {
    let start = 0;
    while (start < bytes.length) {
      const header = viewOf(bytes).getUint32(start, true);
      const end = start + HEADER_BYTES + (header >>> 1);
      if (header % 2 === 1) this.paths.push(this.newPath());
      appendFileSync(this.paths.at(-1)!, bytes.subarray(start + HEADER_BYTES, end));
      start = end;
    }
  }
}
