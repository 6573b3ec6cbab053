// A Parquet file ends with its metadata, the metadata's length in four bytes, and the letters PAR1.
import { parquetMetadata, type ColumnMetaData, type FileMetaData } from 'hyparquet';
import { BrazierError, hasCode, messageOf } from '../../errors.js';
import { fileSystemFor, type FileInfo } from '../../file-systems/file-system.js';
import { removedInput } from '../../file-systems/local-errors.js';
import type { Settings } from '../../settings/settings.js';

export const TRAILER_BYTES = 8;
/** Most footers fit in this, so that one request to S3 is enough. */
const FIRST_READ_BYTES = 32 * 1024;

/** Reads a file's metadata on the driver. */
export async function readFooter(file: FileInfo, settings: Settings): Promise<FileMetaData> {
  return parseFooter(file, await readFooterBytes(file, settings));
}

/** Gives the metadata and the trailer, as they are in the file. */
export async function readFooterBytes(file: FileInfo, settings: Settings): Promise<Buffer> {
  const fileSystem = await fileSystemFor(file.path, settings);
  const lastBytes = async (length: number) => {
    const chunks: Uint8Array[] = [];
    for await (const chunk of fileSystem.read(file, Math.max(0, file.size - length), file.size)) chunks.push(chunk);
    return Buffer.concat(chunks);
  };
  const tail = await lastBytes(FIRST_READ_BYTES).catch((error: unknown) => {
    throw hasCode(error, 'ENOENT') ? removedInput(file.path) : error;
  });
  const length = footerLengthOf(file, tail);
  return length <= tail.length ? tail.subarray(-length) : lastBytes(length);
}

/** Gives the length of the metadata and the trailer together. `tail` has at least the file's trailer. */
export function footerLengthOf({ path, size }: FileInfo, tail: Buffer): number {
  const trailer = tail.subarray(-TRAILER_BYTES);
  if (trailer.toString('latin1', 4) !== 'PAR1' || trailer.readUInt32LE() > size - TRAILER_BYTES) {
    throw new BrazierError('BAD_FILE', `${path} is not Parquet, or is cut short or encrypted.`);
  }
  return trailer.readUInt32LE() + TRAILER_BYTES;
}

export function parseFooter(file: FileInfo, tail: Buffer): FileMetaData {
  try {
    return parquetMetadata(tail);
  } catch (error) {
    throw parquetError(error, file.path);
  }
}

/** Gives the offset of a column chunk. Some writers give 0 as the offset of a page that is not there. */
export function startOf({ dictionary_page_offset: dictionary, data_page_offset: data }: ColumnMetaData): number {
  return Number(dictionary && (dictionary < data || !data) ? dictionary : data);
}

/** This is thrown when a valid file holds a value that cannot be given as it is. */
export class UnreadableValue extends Error {}

/** Adds the file's path to an error from decoding it. An error from reading the file stays as it is. */
export function parquetError(error: unknown, path: string): unknown {
  if (error instanceof BrazierError || (error as NodeJS.ErrnoException).syscall) return error;
  if (error instanceof UnreadableValue) return new BrazierError('BAD_FILE', `${path}: ${error.message}`);
  return new BrazierError('BAD_FILE', `${path} is damaged, or cannot be read as Parquet: ${messageOf(error)}.`);
}
