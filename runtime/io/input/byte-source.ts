import { closeSync, openSync, readSync } from 'node:fs';
import { BrazierError, hasCode } from '../../errors.js';
import type { FileTask } from '../file-task.js';
import type { FileInfo } from '../places/file-system.js';
import { isS3 } from '../places/paths.js';
import { isGzip } from './file-kinds.js';

/** What is first asked for past the expected end, where a last record may reach. */
const OVERRUN_BYTES = 64 * 1024;

/** A file's bytes, read in order by a slot. */
export interface ByteSource {
  /** Gives the number of bytes that it put at the start of `target`: 0 only at the end. */
  read(target: Buffer): number;
  close(): void;
}

/** Unpacks gzip, which can only be read from its start. */
export function openSource(file: FileInfo, start: number, expectedEnd: number, task: FileTask): ByteSource {
  if (isGzip(file.path)) return sourceOf(task.io.stream('gunzipFile', file));
  return openRawSource(file, start, expectedEnd, task);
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
function openLocal({ path }: FileInfo, start: number, task: FileTask): ByteSource {
  let descriptor: number | undefined = openOrExplain(path);
  let position = start;
  const close = () => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  // A user's function may drop its iterator half read.
  task.onEnd(close);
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
    if (!hasCode(error, 'ENOENT')) throw error;
    const advice = 'Pods share no disk: put the file on S3, or on a volume that the executors mount too.';
    throw new BrazierError('INPUT_NOT_FOUND', `The driver saw ${path}, but an executor does not. ${advice}`);
  }
}
