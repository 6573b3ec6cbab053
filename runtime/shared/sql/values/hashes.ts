// DuckDB lacks these functions of Spark's, so slots compute them as they do a user's function.
import { crc32 } from 'node:zlib';
import { travelsByName } from '../../closure/by-name.js';
import { sparkMurmur3, xxHash64 } from './hash-algorithms.js';

/** A number is a 32-bit integer and a bigint a 64-bit one. Other numbers say what they are. */
type Hashable =
  | null
  | number
  | bigint
  | string
  | Uint8Array
  | Hashable[]
  | { float: number | null }
  | { double: number | null }
  | { bigInteger: bigint | null }
  | { fields: Record<string, Hashable> };

const SEED = 42;
/** These are the codes of the letters A to Z. A vowel has 0, and H and W, which do not part equal codes, have 7. */
const SOUNDEX_CODES = '01230127022455012623017202';

/** Spark hashes these pieces in turn, each with the hash of the last as its seed. A null adds none. */
function piecesOf(value: Hashable): Buffer[] {
  if (value === null) return [];
  if (typeof value === 'number') return [written(4, (bytes) => bytes.writeInt32LE(value))];
  if (typeof value === 'bigint') return [written(8, (bytes) => bytes.writeBigInt64LE(value))];
  if (typeof value === 'string') return [Buffer.from(value)];
  if (value instanceof Uint8Array) return [Buffer.from(value)];
  if (Array.isArray(value)) return value.flatMap(piecesOf);
  if ('fields' in value) return Object.values(value.fields).flatMap(piecesOf);
  if ('bigInteger' in value) return value.bigInteger === null ? [] : [twosComplementOf(value.bigInteger)];
  const number = 'float' in value ? value.float : value.double;
  if (number === null) return [];
  // Both zeros have one hash, and so have all NaNs.
  const normal = Number.isNaN(number) ? NaN : number + 0;
  if ('float' in value) return [written(4, (bytes) => bytes.writeFloatLE(normal))];
  return [written(8, (bytes) => bytes.writeDoubleLE(normal))];
}

function written(length: number, write: (bytes: Buffer) => void): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  write(bytes);
  return bytes;
}

/** Gives the fewest bytes that hold the integer, the highest first, as Java's BigInteger does. */
function twosComplementOf(integer: bigint): Buffer {
  let bits = 8;
  while (BigInt.asIntN(bits, integer) !== integer) bits += 8;
  const digits = BigInt.asUintN(bits, integer).toString(16);
  return Buffer.from(digits.padStart(bits / 4, '0'), 'hex');
}

export function murmur3Of(...values: Hashable[]): number {
  return piecesOf(values).reduce((seed, piece) => sparkMurmur3(piece, seed), SEED);
}

export function xxHash64Of(...values: Hashable[]): bigint {
  return piecesOf(values).reduce((seed, piece) => xxHash64(piece, seed), BigInt(SEED));
}

export function crc32Of(bytes: Uint8Array | null): number | null {
  return bytes && crc32(bytes);
}

export function soundexOf(text: string | null): string | null {
  if (text === null || !/^[A-Za-z]/.test(text)) return text;
  const codes = Array.from(text, (character) => {
    return /[A-Za-z]/.test(character) ? SOUNDEX_CODES[character.toUpperCase().charCodeAt(0) - 'A'.charCodeAt(0)] : '0';
  });
  const counted = codes.filter((code, index) => index === 0 || code !== '7');
  const digits = counted.filter((code, index) => index > 0 && code !== '0' && code !== counted[index - 1]);
  return `${text[0].toUpperCase()}${digits.join('')}000`.slice(0, 4);
}

travelsByName(import.meta.url, { murmur3Of, xxHash64Of, crc32Of, soundexOf });
