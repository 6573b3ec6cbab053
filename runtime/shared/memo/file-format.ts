// A memo file holds entries in the order of their hashes, in blocks, after an index of those blocks. Users keep these
// files across releases: docs/services.md describes the format.
import { crc32 } from 'node:zlib';
import { BrazierError } from '../errors.js';
import { ByteReader, ByteWriter } from '../values/bytes.js';
import type { EncodedEntry } from './entries.js';
import type { HashRange } from './hash-ranges.js';

const FORMAT_VERSION = 1;
export const FILE_ENDING = '.memo';

/** These are the letters MEMO, read as a little-endian number. */
const MAGIC = 0x4f4d454d;
const BLOCK_BYTES = 32 * 1024;
/** Blocks grow in a file that would need more than this many. */
const MAX_BLOCKS = 500;
const FIXED_HEADER_BYTES = 16;
const BYTES_PER_BLOCK_IN_HEADER = 16;

export const MAX_HEADER_BYTES = FIXED_HEADER_BYTES + BYTES_PER_BLOCK_IN_HEADER * (MAX_BLOCKS + 1);

interface Block extends HashRange {
  start: number;
  end: number;
  checksum: number;
}

export function encodeMemoFile(entries: EncodedEntry[]): Uint8Array {
  const blocks = blocksOf(entries.toSorted((a, b) => a.hash - b.hash));
  const contents = blocks.map((block) => Buffer.concat(block.map(({ bytes }) => bytes)));
  const header = new ByteWriter();
  for (const field of [MAGIC, FORMAT_VERSION, blocks.length]) header.u32(field);
  for (const [index, block] of blocks.entries()) {
    const content = contents[index];
    for (const field of [block[0].hash, block.at(-1)!.hash, content.length, crc32(content)]) header.u32(field);
  }
  header.u32(crc32(header.written()));
  return Buffer.concat([header.written(), ...contents]);
}

function blocksOf(sorted: EncodedEntry[]): EncodedEntry[][] {
  const totalBytes = sorted.reduce((sum, { bytes }) => sum + bytes.length, 0);
  const blockBytes = Math.max(BLOCK_BYTES, totalBytes / MAX_BLOCKS);
  const blocks: EncodedEntry[][] = [];
  let filled = Infinity;
  for (const entry of sorted) {
    if (filled >= blockBytes) {
      blocks.push([]);
      filled = 0;
    }
    blocks.at(-1)!.push(entry);
    filled += entry.bytes.length;
  }
  return blocks;
}

/** Reads the index from the start of a file. It returns undefined if that is damaged, and refuses a later format. */
export function parseIndex(head: Uint8Array, path: string): Block[] | undefined {
  const input = new ByteReader(head);
  if (head.length < FIXED_HEADER_BYTES || input.u32() !== MAGIC) return undefined;
  const version = input.u32();
  if (version > FORMAT_VERSION) {
    const problem = `The memo file ${path} has format ${version}, and this release reads up to ${FORMAT_VERSION}.`;
    throw new BrazierError('MEMO_TOO_NEW', `${problem} Upgrade Brazier, or give the memo a new version.`);
  }
  const count = input.u32();
  const headerBytes = FIXED_HEADER_BYTES + BYTES_PER_BLOCK_IN_HEADER * count;
  if (head.length < headerBytes) return undefined;
  const blocks: Block[] = [];
  while (blocks.length < count) {
    const first = input.u32();
    const last = input.u32();
    const length = input.u32();
    const checksum = input.u32();
    const start = blocks.at(-1)?.end ?? headerBytes;
    blocks.push({ first, last, start, end: start + length, checksum });
  }
  return input.u32() === crc32(head.subarray(0, headerBytes - 4)) ? blocks : undefined;
}

/** `bytes` are the neighbouring blocks, end to end. */
export function areIntact(blocks: Block[], bytes: Uint8Array): boolean {
  const offset = blocks[0].start;
  return blocks.every(({ start, end, checksum }) => crc32(bytes.subarray(start - offset, end - offset)) === checksum);
}
