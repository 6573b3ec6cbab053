import { Readable, pipeline } from 'node:stream';
import { BrazierError, messageOf } from '../errors.js';
import type { Application } from '../rpc/messages.js';
import { fileSystemFor, type FileInfo } from './places/file-system.js';

const HANDOVER_BYTES = 256 * 1024;

/** The file work that runs on an executor's I/O thread. Slots reach it through `task.io`, and keep all its state. */
export function fileServices({ settings }: Application) {
  const s3 = async () => (await import('./places/s3.js')).s3FileSystem(settings);
  return {
    async *readFile(file: FileInfo, start: number, end: number): AsyncGenerator<Uint8Array> {
      yield* inLargePieces((await fileSystemFor(file.path, settings)).read(file, start, end));
    },
    async *gunzipFile(file: FileInfo): AsyncGenerator<Uint8Array> {
      if (file.size === 0) return;
      yield* inLargePieces(gunzip(file, (await fileSystemFor(file.path, settings)).read(file)));
    },
    beginUpload: async (path: string) => (await s3()).beginUpload(path),
    uploadPart: async (path: string, id: string, part: number, bytes: Uint8Array) =>
      (await s3()).uploadPart(path, id, part, bytes),
    abortUpload: async (path: string, id: string) => (await s3()).abortUpload(path, id),
  };
}

export type FileServices = ReturnType<typeof fileServices>;

async function* gunzip({ path }: FileInfo, packed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { createGunzip } = await import('node:zlib');
  try {
    yield* pipeline(Readable.from(packed), createGunzip({ chunkSize: HANDOVER_BYTES }), () => {});
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    throw new BrazierError('BAD_FILE', `${path} is cut short, damaged or not gzip: ${messageOf(error)}.`);
  }
}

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
