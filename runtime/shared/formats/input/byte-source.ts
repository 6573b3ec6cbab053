import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { hasCode } from '../../errors.js';
import type { FileTask } from '../access/file-task.js';
import type { FileInfo } from '../../file-systems/file-system.js';
import { missingInput, refuseReplacedPart } from '../../file-systems/local-errors.js';
import { isS3 } from '../../file-systems/paths.js';
import { compressionOf } from '../compression/compression.js';
import { decompressInSlot } from '../compression/decompress.js';

/** A last record may reach past the expected end, so a request asks for this much more. */
const OVERRUN_BYTES = 64 * 1024;
const CHUNK_BYTES = 64 * 1024;

/** A slot reads a file's bytes in order from this source. */
export interface ByteSource {
  /** Gives the number of bytes that it put at the start of `target`: 0 only at the end. */
  read(target: Buffer): number;
  close(): void;
}

/** Opens a file's content. A compressed file is decompressed, and can only be read from its start. */
export function openSource(file: FileInfo, start: number, expectedEnd: number, task: FileTask): ByteSource {
  const compression = compressionOf(file.path);
  if (compression === undefined) return openRawSource(file, start, expectedEnd, task);
  if (compression === 'gzip' || compression === 'zip') return sourceOf(task.io.stream('inflateFile', file));
  const source = sourceOf(decompressInSlot(file, compression, chunksOf(openRawSource(file, 0, file.size, task))));
  // A user's function may drop its iterator half read, and the decompressor's memory must still be freed.
  task.onEnd(() => source.close());
  return source;
}

/** Each chunk is valid until the next is asked for. */
export function* chunksOf(source: ByteSource): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (let length = source.read(buffer); length > 0; length = source.read(buffer)) yield buffer.subarray(0, length);
  } finally {
    source.close();
  }
}

export function openRawSource(file: FileInfo, start: number, expectedEnd: number, task: FileTask): ByteSource {
  return isS3(file.path) ? sourceOf(remoteChunks(file, start, expectedEnd, task)) : openLocal(file, start, task);
}

/** Reads until `target` is full or the source ends, and gives the number of bytes. */
export function readFully(source: ByteSource, target: Buffer): number {
  let length = 0;
  while (length < target.length) {
    const count = source.read(target.subarray(length));
    if (count === 0) break;
    length += count;
  }
  return length;
}

export function sourceOf(chunks: Generator<Uint8Array>): ByteSource {
  let held: Uint8Array = new Uint8Array(0);
  return {
    read(target) {
      while (held.length === 0) {
        const next = chunks.next();
        if (next.done) return 0;
        held = next.value;
      }
      const count = Math.min(held.length, target.length);
      target.set(held.subarray(0, count));
      held = held.subarray(count);
      return count;
    },
    close: () => void chunks.return(undefined),
  };
}

function* remoteChunks(file: FileInfo, start: number, expectedEnd: number, task: FileTask): Generator<Uint8Array> {
  let position = start;
  for (let overrun = OVERRUN_BYTES; position < file.size; overrun *= 4) {
    const end = Math.min(Math.max(position, expectedEnd) + overrun, file.size);
    yield* task.io.stream('readFile', file, position, end);
    position = end;
  }
}

/** A slot reads local files itself, which saves handing the bytes over. */
function openLocal(file: FileInfo, start: number, task: FileTask): ByteSource {
  let descriptor: number | undefined = openOrExplain(file.path);
  let position = start;
  const close = () => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  // A user's function may drop its iterator half read.
  task.onEnd(close);
  refuseReplacedPart(file, fstatSync(descriptor));
  return {
    read(target) {
      const count = readSync(descriptor!, target, 0, target.length, position);
      position += count;
      return count;
    },
    close,
  };
}

function openOrExplain(path: string): number {
  try {
    return openSync(path, 'r');
  } catch (error) {
    throw hasCode(error, 'ENOENT') ? missingInput(path) : error;
  }
}
