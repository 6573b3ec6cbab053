import { open } from 'node:fs/promises';
import { concurrently } from './concurrently.js';
import type { FileInfo, FileSystem } from './file-system.js';

export interface ByteRange {
  start: number;
  end: number;
}

/** Copies parts of a file to the same offsets of a local file that exists. */
export async function copyRanges(
  fileSystem: FileSystem,
  file: FileInfo,
  ranges: ByteRange[],
  target: string,
): Promise<void> {
  const handle = await open(target, 'r+');
  try {
    await concurrently(ranges, async ({ start, end }) => {
      let position = start;
      for await (const chunk of fileSystem.read(file, start, end)) {
        for (let written = 0; written < chunk.length;) {
          const { bytesWritten } = await handle.write(chunk, written, chunk.length - written, position + written);
          written += bytesWritten;
        }
        position += chunk.length;
      }
    });
  } finally {
    await handle.close();
  }
}
