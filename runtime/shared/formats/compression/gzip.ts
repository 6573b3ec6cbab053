// Node stops in silence at zeros after a gzip member, but more members may follow such padding.
import { pipeline, Readable, Writable } from 'node:stream';
import { createGunzip, type Gunzip } from 'node:zlib';
import type { FileInfo, FileSystem } from '../../file-systems/file-system.js';

const CHUNK_BYTES = 256 * 1024;

export async function* gunzip(fileSystem: FileSystem, file: FileInfo): AsyncGenerator<Uint8Array> {
  let start = 0;
  while (start < file.size) {
    const source = Readable.from(fileSystem.read(file, start));
    const stream = createGunzip({ chunkSize: CHUNK_BYTES });
    pipeline(source, writerUpToPadding(stream), (error) => {
      if (error) stream.destroy(error);
    });
    try {
      yield* stream;
    } finally {
      source.destroy();
    }
    start = await endOfZeros(fileSystem, file, start + stream.bytesWritten);
  }
}

/** Writes nothing more once the stream has left some input unused, so that `bytesWritten` says where it has stopped. */
function writerUpToPadding(stream: Gunzip): Writable {
  let offered = 0;
  return new Writable({
    write(chunk: Uint8Array, _encoding, done) {
      if (stream.bytesWritten < offered) return done();
      offered += chunk.length;
      stream.write(chunk, done);
    },
    final(done) {
      stream.end();
      done();
    },
  });
}

async function endOfZeros(fileSystem: FileSystem, file: FileInfo, start: number): Promise<number> {
  if (start >= file.size) return start;
  let position = start;
  for await (const chunk of fileSystem.read(file, start)) {
    const index = chunk.findIndex((byte) => byte !== 0);
    if (index >= 0) return position + index;
    position += chunk.length;
  }
  return file.size;
}
