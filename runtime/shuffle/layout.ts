import { crc32 } from 'node:zlib';
import { MIB } from '../settings/units.js';

/** Just under a size class of Redis's allocator: a value of exactly 1 MiB costs a third more. */
export const BLOCK_BYTES = MIB - 64;

/** A segment is frames, followed by their checksum. */
export const CHECKSUM_BYTES = 4;

/** Seeded with its place, so that intact bytes from any other place fail too. */
export function segmentChecksum(frames: Uint8Array, mapTaskId: number, reducer: number): number {
  return crc32(frames, (Math.imul(mapTaskId, 0x9e3779b1) + reducer) >>> 0);
}
