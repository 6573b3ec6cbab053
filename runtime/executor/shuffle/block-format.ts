// A segment holds what one flush of a map task wrote for one reducer. It is a header, a body, and the checksum of both.
// The header is two varints: the body's length, and the bytes that compression saved, which are 0 if there was none.
import { MIB } from '../../shared/settings/units.js';
import { ByteReader, type ByteWriter } from '../../shared/values/bytes.js';
import { decompress } from './compression.js';

/** A block is just under a size class of Redis's allocator, since a value of exactly 1 MiB costs a third more. */
export const BLOCK_BYTES = MIB - 64;

export const CHECKSUM_BYTES = 4;

/** A checksum starts from the map task and the reducer, so that intact bytes of another segment fail it too. */
export function checksumSeed(mapTaskId: number, reducer: number): number {
  return (Math.imul(mapTaskId, 0x9e3779b1) + reducer) >>> 0;
}

export function writeSegmentHeader(out: ByteWriter, bodyLength: number, contentLength: number): void {
  out.varint(bodyLength);
  out.varint(contentLength - bodyLength);
}

/** The segments lie end to end, and were verified. Each comes with the bytes that it took in the store. */
export function* contentsOf(segments: Uint8Array): Generator<{ content: Uint8Array; storedBytes: number }> {
  const input = new ByteReader(segments);
  while (!input.done) {
    const start = input.position;
    const bodyLength = input.varint();
    const savedBytes = input.varint();
    const body = input.raw(bodyLength);
    const content = savedBytes > 0 ? decompress(body, bodyLength + savedBytes) : body;
    yield { content, storedBytes: input.position - start + CHECKSUM_BYTES };
  }
}
