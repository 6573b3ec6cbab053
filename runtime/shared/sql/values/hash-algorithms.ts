// These are the two hashes of bytes that Spark's `hash` and `xxhash64` use.

/** This is 32-bit Murmur3, except that Spark mixes each byte after the last whole word in as a signed word of its own. */
export function sparkMurmur3(bytes: Buffer, seed: number): number {
  const rotate = (word: number, bits: number) => (word << bits) | (word >>> (32 - bits));
  let hash = seed;
  for (let offset = 0; offset < bytes.length;) {
    const isWholeWord = offset + 4 <= bytes.length;
    const word = isWholeWord ? bytes.readInt32LE(offset) : bytes.readInt8(offset);
    const mixed = Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
    hash = (Math.imul(rotate(hash ^ mixed, 13), 5) + 0xe6546b64) | 0;
    offset += isWholeWord ? 4 : 1;
  }
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

function wrap(value: bigint): bigint {
  return BigInt.asUintN(64, value);
}

function rotate64(value: bigint, bits: bigint): bigint {
  const word = wrap(value);
  return wrap(word << bits) | (word >> (64n - bits));
}

function round(lane: bigint, word: bigint): bigint {
  return wrap(rotate64(lane + word * PRIME_2, 31n) * PRIME_1);
}

export function xxHash64(bytes: Buffer, seed: bigint): bigint {
  let offset = bytes.length - (bytes.length % STRIPE_BYTES);
  let hash = offset > 0 ? hashOfStripes(bytes.subarray(0, offset), seed) : seed + PRIME_5;
  hash += BigInt(bytes.length);
  for (; offset + 8 <= bytes.length; offset += 8) {
    hash = rotate64(hash ^ round(0n, bytes.readBigUInt64LE(offset)), 27n) * PRIME_1 + PRIME_4;
  }
  for (; offset + 4 <= bytes.length; offset += 4) {
    hash = rotate64(hash ^ (BigInt(bytes.readUInt32LE(offset)) * PRIME_1), 23n) * PRIME_2 + PRIME_3;
  }
  for (const byte of bytes.subarray(offset)) hash = rotate64(hash ^ (BigInt(byte) * PRIME_5), 11n) * PRIME_1;
  hash = wrap(hash);
  hash = wrap((hash ^ (hash >> 33n)) * PRIME_2);
  hash = wrap((hash ^ (hash >> 29n)) * PRIME_3);
  return BigInt.asIntN(64, hash ^ (hash >> 32n));
}

function hashOfStripes(bytes: Buffer, seed: bigint): bigint {
  let lanes = [seed + PRIME_1 + PRIME_2, seed + PRIME_2, seed, seed - PRIME_1];
  for (let offset = 0; offset < bytes.length; offset += STRIPE_BYTES) {
    lanes = lanes.map((lane, index) => round(lane, bytes.readBigUInt64LE(offset + index * 8)));
  }
  const [first, second, third, fourth] = lanes;
  const sum = rotate64(first, 1n) + rotate64(second, 7n) + rotate64(third, 12n) + rotate64(fourth, 18n);
  return lanes.reduce((hash, lane) => wrap((hash ^ round(0n, lane)) * PRIME_1 + PRIME_4), sum);
}
