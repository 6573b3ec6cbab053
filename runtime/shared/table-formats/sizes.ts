import type { FileInfo } from '../file-systems/file-system.js';
import { isCompressed } from '../formats/compression/compression.js';

const TYPICAL_COMPRESSION = 5;

/** Estimates how many bytes of text some files, or ranges of files, hold. */
export function unpackedBytesOf(files: (FileInfo & { start?: number; end?: number })[]): number {
  const sizes = files.map(({ path, size, start = 0, end = size }) =>
    isCompressed(path) ? size * TYPICAL_COMPRESSION : Math.min(end, size) - start,
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}
