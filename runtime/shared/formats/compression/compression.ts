import { BrazierError, messageOf } from '../../errors.js';

type Compression = 'gzip' | 'zstd' | 'bzip2' | 'zip';

const EXTENSIONS: [Compression, RegExp][] = [
  ['gzip', /\.gz$/i],
  ['zstd', /\.zstd?$/i],
  ['bzip2', /\.bz2$/i],
  ['zip', /\.zip$/i],
];

/** Tells a file's compression by its name. */
export function compressionOf(path: string): Compression | undefined {
  return EXTENSIONS.find(([, extension]) => extension.test(path))?.[0];
}

/** A compressed file can only be read from its start, so one task reads all of it. */
export function isCompressed(path: string): boolean {
  return compressionOf(path) !== undefined;
}

/** For `a.csv.gz`, it gives `a.csv`. */
export function withoutCompressionExtension(path: string): string {
  return isCompressed(path) ? path.slice(0, path.lastIndexOf('.')) : path;
}

/** Explains a decompressor's error. An error from reading the file stays as it is. */
export function decompressionError(error: unknown, path: string): unknown {
  if (error instanceof BrazierError || (error as NodeJS.ErrnoException).syscall) return error;
  const detail = messageOf((error as Error).message ?? error).replace(/\.$/, '');
  return new BrazierError('BAD_FILE', `${path} is cut short, damaged or not ${compressionOf(path)}: ${detail}.`);
}
