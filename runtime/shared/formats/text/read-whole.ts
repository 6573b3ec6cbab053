import type { FileTask } from '../access/file-task.js';
import { openRawSource, openSource, readFully, type ByteSource } from '../input/byte-source.js';
import { refuseByContent } from '../input/file-kinds.js';
import { decodeOrWarn } from '../input/text-input.js';
import { recordTooLong } from '../input/window.js';
import type { FileInfo } from '../../file-systems/file-system.js';
import { isS3 } from '../../file-systems/paths.js';

export function readWholeText(file: FileInfo, encoding: string, task: FileTask): [string, string] {
  const bytes = readAll(openSource(file, 0, file.size, task), file, task);
  refuseByContent(file.path, bytes);
  return [urlOf(file), decodeOrWarn(bytes, encoding, file.path, task)];
}

export function readWholeFile(file: FileInfo, task: FileTask): [string, Uint8Array] {
  return [urlOf(file), new Uint8Array(readAll(openRawSource(file, 0, file.size, task), file, task))];
}

/** Spells a file's URL as Spark does. */
function urlOf({ path }: FileInfo): string {
  return isS3(path) ? path : `file:${path}`;
}

function readAll(source: ByteSource, { path, size }: FileInfo, task: FileTask): Buffer {
  const limit = task.application.settings['spark.files.maxRecordBytes'];
  const pieces: Buffer[] = [];
  let length = 0;
  try {
    while (Math.max(size, length) <= limit) {
      const piece = Buffer.allocUnsafe(Math.max(size, length) + 1);
      const count = readFully(source, piece);
      pieces.push(piece.subarray(0, count));
      length += count;
      task.count('inputBytes', count);
      if (count < piece.length && length <= limit) return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
    }
    throw recordTooLong(path, limit);
  } finally {
    source.close();
  }
}
