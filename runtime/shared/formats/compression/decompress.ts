// Node inflates gzip and zip on its thread pool, so an executor's I/O thread drives those. The decoders of zstd and
// bzip2 would block that thread, so they run in the slot.
import type { FileInfo, FileSystem } from '../../file-systems/file-system.js';
import { compressionOf, decompressionError } from './compression.js';

type Decompressor = (chunks: Iterator<Uint8Array>, size: number) => Generator<Uint8Array>;

const loaded: { zstd?: Decompressor; bzip2?: Decompressor } = {};

/** A slot reads without awaiting, so it must call this before it opens the files. */
export async function loadDecompressors(files: FileInfo[]): Promise<void> {
  const needed = new Set(files.map(({ path }) => compressionOf(path)));
  if (needed.has('zstd')) {
    const { decompressZstd, ready } = await import('./zstd.js');
    await ready;
    loaded.zstd = decompressZstd;
  }
  if (needed.has('bzip2')) loaded.bzip2 = (await import('./bzip2.js')).decompressBzip2;
}

export function* decompressInSlot(
  file: FileInfo,
  compression: keyof typeof loaded,
  chunks: Generator<Uint8Array>,
): Generator<Uint8Array> {
  const decompress = loaded[compression];
  if (!decompress) throw new Error(`loadDecompressors was not called for ${file.path}.`);
  try {
    if (file.size > 0) yield* decompress(chunks, file.size);
  } catch (error) {
    throw decompressionError(error, file.path);
  } finally {
    chunks.return(undefined);
  }
}

/** Gives the content of a gzip or zip file. */
export async function* inflate(fileSystem: FileSystem, file: FileInfo): AsyncGenerator<Uint8Array> {
  if (file.size === 0) return;
  try {
    if (compressionOf(file.path) === 'zip') {
      const { unzip } = await import('./zip.js');
      yield* unzip(fileSystem, file);
    } else {
      const { gunzip } = await import('./gzip.js');
      yield* gunzip(fileSystem, file);
    }
  } catch (error) {
    throw decompressionError(error, file.path);
  }
}
