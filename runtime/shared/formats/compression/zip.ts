import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { BrazierError } from '../../errors.js';
import type { FileInfo, FileSystem } from '../../file-systems/file-system.js';
import { isHidden } from '../../file-systems/paths.js';

class RangeReader extends yauzl.RandomAccessReader {
  constructor(
    private readonly fileSystem: FileSystem,
    private readonly file: FileInfo,
  ) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.fileSystem.read(this.file, start, end), { objectMode: false });
  }
}

/** Gives the content of the one file in a zip archive. */
export async function* unzip(fileSystem: FileSystem, file: FileInfo): AsyncGenerator<Uint8Array> {
  const reader = new RangeReader(fileSystem, file);
  const archive = await yauzl.fromRandomAccessReaderPromise(reader, file.size, { autoClose: false });
  try {
    const entry = await onlyFileOf(archive, file.path);
    if (!entry) return;
    let checksum = 0;
    for await (const chunk of await archive.openReadStreamPromise(entry)) {
      checksum = crc32(chunk as Buffer, checksum);
      yield chunk as Buffer;
    }
    if (checksum !== entry.crc32) throw new Error('its checksum does not match');
  } finally {
    archive.close();
  }
}

/** Folders and hidden files, such as those that macOS adds, do not count. */
async function onlyFileOf(archive: yauzl.ZipFile, path: string): Promise<yauzl.Entry | undefined> {
  const files: yauzl.Entry[] = [];
  const hidden: yauzl.Entry[] = [];
  for await (const entry of archive.eachEntry()) {
    if (entry.fileName.endsWith('/')) continue;
    (isHidden(entry.fileName) ? hidden : files).push(entry);
    if (files.length > 1) break;
  }
  const [only, other] = files.length > 0 ? files : hidden;
  if (other) {
    const problem = `${path} holds several files, such as ${only.fileName} and ${other.fileName}.`;
    throw new BrazierError('BAD_FILE', `${problem} Brazier reads a zip archive of one file: unpack this one first.`);
  }
  if (only?.isEncrypted()) throw new BrazierError('BAD_FILE', `${path} is encrypted. Unpack it first.`);
  return only;
}
