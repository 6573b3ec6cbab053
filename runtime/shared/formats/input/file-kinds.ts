// This refuses, by its name or its first bytes, a file of a kind that would only be read as garbage.
import { BrazierError } from '../../errors.js';
import type { ScanPlan } from '../../file-options/plans.js';
import { compressionOf, withoutCompressionExtension } from '../compression/compression.js';

interface Kind {
  what: string;
  extension?: RegExp;
  /** The file begins with these bytes, written as Latin-1. */
  magic?: string | RegExp;
  advice: string;
}

const recompress = 'Brazier reads gzip, zstd, bzip2 and zip.';
const rename = (extension: string) => `Give it a name that ends with ${extension}.`;
const convert = 'Save it as CSV, JSON Lines or Parquet.';
const PARQUET = { what: 'Parquet', extension: /\.parquet$/i, magic: 'PAR1\x15', advice: 'Read it with parquetFile.' };

const KINDS: Kind[] = [
  PARQUET,
  { what: 'an object file', magic: '\x89BRZ', advice: 'Read it with objectFile.' },
  { what: 'compressed with gzip', magic: '\x1f\x8b\x08', advice: rename('.gz') },
  { what: 'compressed with bzip2', magic: /^BZh[1-9]1AY&SY/, advice: rename('.bz2') },
  { what: 'compressed with zstd', magic: '\x28\xb5\x2f\xfd', advice: rename('.zst') },
  { what: 'compressed with xz', extension: /\.xz$/i, magic: '\xfd7zXZ\0', advice: recompress },
  { what: 'compressed with lz4', extension: /\.lz4$/i, magic: '\x04\x22\x4d\x18', advice: recompress },
  { what: 'compressed with snappy', extension: /\.(snappy|sz)$/i, advice: recompress },
  { what: 'compressed with lzo', extension: /\.lzo$/i, advice: recompress },
  { what: 'compressed with brotli', extension: /\.br$/i, advice: recompress },
  { what: 'compressed with deflate', extension: /\.deflate$/i, advice: recompress },
  {
    what: 'a spreadsheet (xlsx, xls or ods)',
    extension: /\.(xlsx?|ods)$/i,
    magic: '\xd0\xcf\x11\xe0',
    advice: convert,
  },
  { what: 'a zip archive', magic: 'PK\x03\x04', advice: rename('.zip') },
  { what: 'a tar or 7z archive', extension: /\.(tar|tgz|7z)$/i, advice: 'Unpack it first.' },
  { what: 'ORC', extension: /\.orc$/i, advice: convert },
  { what: 'Avro', extension: /\.avro$/i, magic: 'Obj\x01', advice: convert },
  { what: 'a Hadoop SequenceFile', magic: 'SEQ\x06', advice: convert },
];

/**
 * Read as CSV, a line of JSON would pass for a header or a row. Only the part files of a save are refused, as a
 * program may have its reasons to read another file so.
 */
const OTHER_TEXT_FORMATS: Partial<Record<ScanPlan['format'], Kind>> = {
  csv: {
    what: 'JSON',
    extension: /\/part-[^/]*\.json$/i,
    advice: 'Read it as JSON, or leave it out with a glob such as **/*.csv.',
  },
  json: {
    what: 'CSV',
    extension: /\/part-[^/]*\.csv$/i,
    advice: 'Read it as CSV, or leave it out with a glob such as **/*.json.',
  },
};

export function refuseByName(path: string, format: ScanPlan['format']): void {
  if (format === 'binary') return;
  const unpacked = withoutCompressionExtension(path);
  const kind = KINDS.find(({ extension }) => extension?.test(unpacked));
  if (kind && !(kind === PARQUET && format === 'parquet')) refuse(path, kind);
  const otherFormat = OTHER_TEXT_FORMATS[format];
  if (otherFormat?.extension?.test(unpacked)) refuse(path, otherFormat);
  const compression = compressionOf(path);
  if (format === 'parquet' && compression) {
    refuse(path, { what: `compressed with ${compression}`, advice: 'Unpack it first.' });
  }
}

export function refuseByContent(path: string, head: Buffer): void {
  const text = head.toString('latin1', 0, 16);
  const kind = KINDS.find(({ magic }) => (typeof magic === 'string' ? text.startsWith(magic) : magic?.test(text)));
  if (kind) refuse(path, kind);
}

function refuse(path: string, { what, advice }: Kind): never {
  throw new BrazierError('BAD_FILE', `${path} is ${what}, which this reader cannot read. ${advice}`);
}
