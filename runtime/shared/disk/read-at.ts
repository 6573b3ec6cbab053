import { closeSync, openSync, readSync } from 'node:fs';

/**
 * Reads into `target`, and gives the number of bytes read. The file is open only meanwhile, so hundreds of files may be
 * read in turn.
 */
export function readAt(path: string, position: number, target: Uint8Array): number {
  const descriptor = openSync(path, 'r');
  try {
    return readSync(descriptor, target, 0, target.length, position);
  } finally {
    closeSync(descriptor);
  }
}
