// Tells by its name or its first bytes that a file is of a kind which would only be read as garbage.
import { BrazierError } from '../../errors.js';
import type { ScanPlan } from '../plans.js';

interface Kind {
  what: string;
  extension?: RegExp;
  /** Its first bytes, as Latin-1. */
  magic?: string;
  advice: string;
}

const recompress = 'Brazier reads gzip and no other compression.';
const convert = 'Save it as CSV, JSON Lines or Parquet.';
const PARQUET = { what: 'Parquet', extension: /\.parquet$/i, magic: 'PAR1\x15', advice: 'Read it with parquetFile.' };

const KINDS: Kind[] = [
  PARQUET,
  { what: 'an object file', magic: '\x89BRZ', advice: 'Read it with objectFile.' },
  { what: 'compressed with gzip', magic: '\x1f\x8b\x08', advice: 'Give it a name that ends with .gz.' },
  { what: 'compressed with bzip2', extension: /\.bz2$/i, magic: 'BZh91AY&SY', advice: recompress },
  { what: 'compressed with zstd', extension: /\.zstd?$/i, magic: '\x28\xb5\x2f\xfd', advice: recompress },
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
  { what: 'a zip archive', extension: /\.zip$/i, magic: 'PK\x03\x04', advice: 'Unpack it first.' },
  { what: 'a tar or 7z archive', extension: /\.(tar|tgz|7z)$/i, advice: 'Unpack it first.' },
  { what: 'ORC', extension: /\.orc$/i, advice: convert },
  { what: 'Avro', extension: /\.avro$/i, magic: 'Obj\x01', advice: convert },
  { what: 'a Hadoop SequenceFile', magic: 'SEQ\x06', advice: convert },
];

export function isGzip(path: string): boolean {
  return /\.gz$/i.test(path);
}

export function refuseByName(path: string, format: ScanPlan['format']): void {
  if (format === 'binary') return;
  const unpacked = path.replace(/\.gz$/i, '');
  const kind = KINDS.find(({ extension }) => extension?.test(unpacked));
  if (kind && !(kind === PARQUET && format === 'parquet')) refuse(path, kind);
  if (format === 'parquet' && isGzip(path)) refuse(path, { what: 'compressed with gzip', advice: 'Unpack it first.' });
}

export function refuseByContent(path: string, head: Buffer): void {
  const text = head.toString('latin1', 0, 16);
  const kind = KINDS.find(({ magic }) => magic !== undefined && text.startsWith(magic));
  if (kind) refuse(path, kind);
}

function refuse(path: string, { what, advice }: Kind): never {
  throw new BrazierError('BAD_FILE', `${path} is ${what}, which this reader cannot read. ${advice}`);
}
