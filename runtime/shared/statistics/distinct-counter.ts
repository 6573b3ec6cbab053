import { travelsByName } from '../closure/by-name.js';
import type { Fold } from '../plan/operation.js';
import { hashKey } from '../values/hash.js';

const HASH_VALUES = 2 ** 32;

/** This is HyperLogLog over 32-bit hashes. A sketch has `2 ** precision` registers of a byte. */
export class DistinctCounter implements Fold<Uint8Array> {
  constructor(private readonly precision: number) {}

  start(): Uint8Array {
    return Buffer.alloc(2 ** this.precision);
  }

  add(sketch: Uint8Array, record: unknown): Uint8Array {
    const { precision } = this;
    // The hash is hashed again, so that keys which one table or partition holds are not alike here.
    const hash = hashKey(hashKey(record) ^ 0x2545f491);
    const register = hash >>> (32 - precision);
    const rank = Math.min(Math.clz32(hash << precision), 32 - precision) + 1;
    if (rank > sketch[register]) sketch[register] = rank;
    return sketch;
  }

  finish(sketch: Uint8Array): Uint8Array[] {
    return [sketch];
  }

  merge(a: Uint8Array, b: Uint8Array): Uint8Array {
    for (let register = 0; register < a.length; register++) a[register] = Math.max(a[register], b[register]);
    return a;
  }

  /** Uses Ertl's estimator, which needs no table of biases. Few records are counted by the registers left empty. */
  estimate(sketch: Uint8Array): number {
    const size = sketch.length;
    const empty = sketch.reduce((count, rank) => (rank === 0 ? count + 1 : count), 0);
    if (empty > size / 2) return Math.round(size * Math.log(size / empty));
    const weight = sketch.reduce((sum, rank) => (rank === 0 ? sum : sum + 2 ** -rank), size * sigma(empty / size));
    const hashes = Math.min((size * size) / (2 * Math.LN2 * weight), HASH_VALUES - 1);
    // Among billions of records, many share a hash.
    return Math.round(-HASH_VALUES * Math.log1p(-hashes / HASH_VALUES));
  }
}

/** Gives the weight of the empty registers: x + x² + 2x⁴ + 4x⁸ + … */
function sigma(share: number): number {
  let sum = share;
  for (let power = share * share, factor = 1; power > Number.EPSILON; power *= power, factor *= 2)
    sum += power * factor;
  return sum;
}

travelsByName(import.meta.url, { DistinctCounter });
