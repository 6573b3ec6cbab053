import type { ApplicationInfo } from '../../settings/application-info.js';
import { copyRanges, type ByteRange } from '../../file-systems/copy-ranges.js';
import { fileSystemFor, type FileInfo } from '../../file-systems/file-system.js';
import { inflate } from '../compression/decompress.js';

const HANDOVER_BYTES = 256 * 1024;

/**
 * Gives the file work that runs on an executor's I/O thread. Slots reach it through `task.io`, and keep all its state.
 */
export function fileServices({ settings }: ApplicationInfo) {
  const s3 = async () => (await import('../../file-systems/s3.js')).s3FileSystem(settings).stager;
  return {
    async *readFile(file: FileInfo, start: number, end: number): AsyncGenerator<Uint8Array> {
      yield* inLargePieces((await fileSystemFor(file.path, settings)).read(file, start, end));
    },
    async *inflateFile(file: FileInfo): AsyncGenerator<Uint8Array> {
      yield* inLargePieces(inflate(await fileSystemFor(file.path, settings), file));
    },
    async copyRanges(file: FileInfo, ranges: ByteRange[], localPath: string): Promise<void> {
      await copyRanges(await fileSystemFor(file.path, settings), file, ranges, localPath);
    },
    beginUpload: async (path: string, saveId: string) => (await s3()).beginUpload(path, saveId),
    uploadPart: async (path: string, id: string, part: number, bytes: Uint8Array) =>
      (await s3()).uploadPart(path, id, part, bytes),
    abortUpload: async (path: string, id: string) => (await s3()).abortUpload(path, id),
  };
}

export type FileServices = ReturnType<typeof fileServices>;

/** Each piece is a copy, so that its memory can be given to the slot. */
async function* inLargePieces(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let held: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    length += chunk.length;
    if (length < HANDOVER_BYTES) continue;
    yield Buffer.concat(held);
    held = [];
    length = 0;
  }
  if (length > 0) yield Buffer.concat(held);
}
