import { crc32 } from 'node:zlib';
import { BrazierError } from '../../errors.js';
import { recordsOf } from '../../values/column.js';
import { readFrames } from '../../values/frames.js';
import type { FileTask } from '../access/file-task.js';
import { openSource } from '../input/byte-source.js';
import { refuseByContent } from '../input/file-kinds.js';
import { Window } from '../input/window.js';
import type { FileRange } from '../../file-options/plans.js';
import { BLOCK_HEADER_BYTES, FILE_HEADER_BYTES, FORMAT_VERSION, MAGIC, MARKER_BYTES } from './format.js';

const SEARCH_BYTES = 64 * 1024;

/** A range has the blocks that begin in it. It checks the header of the next too, so no damage goes unseen. */
export function* readObjects(range: FileRange, task: FileTask): Generator<unknown[]> {
  const { path, start, end } = range;
  const open = (at: number, until: number) => new Window(openSource(range, at, until, task), at, Infinity, String);
  let window = open(0, start <= FILE_HEADER_BYTES ? end : 0);
  const damaged = () => new BrazierError('BAD_FILE', `${path} is cut short or damaged at byte ${window.position}.`);
  try {
    const marker = readHeader(window, path);
    if (start > window.position) {
      window.close();
      window = open(start, end);
      if (!findMarker(window, marker, end)) return;
    }
    for (;;) {
      const header = window.look(BLOCK_HEADER_BYTES);
      if (header.length < BLOCK_HEADER_BYTES || !marker.equals(header.subarray(0, MARKER_BYTES))) throw damaged();
      const length = header.readUInt32LE(MARKER_BYTES);
      const checksum = header.readUInt32LE(MARKER_BYTES + 8);
      if (~length !== header.readInt32LE(MARKER_BYTES + 4)) throw damaged();
      if (length === 0 && window.look(BLOCK_HEADER_BYTES + 1).length > BLOCK_HEADER_BYTES) throw damaged();
      if (length === 0 || window.position >= end) return;
      window.consume(BLOCK_HEADER_BYTES);
      const frames = window.look(length);
      if (frames.length < length || crc32(frames) !== checksum) throw damaged();
      window.consume(length);
      task.count('inputBytes', BLOCK_HEADER_BYTES + length);
      for (const batch of readFrames([frames])) yield recordsOf(batch);
    }
  } finally {
    window.close();
  }
}

function readHeader(window: Window, path: string): Buffer {
  const header = window.look(FILE_HEADER_BYTES);
  if (!MAGIC.equals(header.subarray(0, MAGIC.length))) {
    refuseByContent(path, header);
    throw new BrazierError('BAD_FILE', `${path} was not written by saveAsObjectFile.`);
  }
  const version = header[MAGIC.length];
  if (version > FORMAT_VERSION) {
    throw new BrazierError('BAD_FILE', `${path} is an object file of version ${version}, which needs a newer Brazier.`);
  }
  window.consume(header.length);
  return Buffer.from(header.subarray(-MARKER_BYTES));
}

function findMarker(window: Window, marker: Buffer, end: number): boolean {
  while (window.position < end) {
    const ahead = window.look(SEARCH_BYTES);
    const at = ahead.indexOf(marker);
    if (at < 0 && ahead.length < SEARCH_BYTES) return false;
    window.consume(at >= 0 ? at : ahead.length - MARKER_BYTES);
    if (at >= 0) return true;
  }
  return false;
}
