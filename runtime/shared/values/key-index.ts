// This code runs for each record. With open addressing in one typed array, a probe touches one cache line, and there is no limit of 2^24 entries.
import { ColumnBuilder } from './column.js';
import { hashKey, hashWithCode, mix, STRING_HASH_SEED } from './hash.js';
import { keysEqual } from './equality.js';

/** A string this long may be a view of a whole chunk of input, which it keeps alive. */
const MIN_SLICED_LENGTH = 13;
/** The table takes this much as it grows, when the old one and the new one are both alive. */
const MAX_TABLE_BYTES_PER_KEY = 48;

const NOTHING_PACKED = new Int32Array(0);

/** Numbers distinct keys from 0, in the order of their arrival. Keys compare by value. */
export class KeyIndex {
  readonly keys = new ColumnBuilder();
  /** Each key has two cells: its hash, and its id + 1. */
  private cells = new Int32Array(16);
  private mask = 14;
  /** This holds, by id, the characters and the length of each short ASCII key. */
  private packed = NOTHING_PACKED;
  /** While this holds, equal hashes mean equal keys. */
  private allIntegers = true;

  get size(): number {
    return this.keys.length;
  }

  get bytes(): number {
    return this.keys.bytes + this.packed.byteLength + this.size * MAX_TABLE_BYTES_PER_KEY;
  }

  /** Gives the key's id. A new key gets the next one, which is the former `size`. */
  add(key: unknown): number {
    if (typeof key === 'string' && key.length < MIN_SLICED_LENGTH) return this.addShort(key);
    return this.addAny(key);
  }

  private addAny(key: unknown): number {
    const hash = hashKey(key);
    const at = this.probe(key, hash);
    const id = this.cells[at + 1] - 1;
    return id >= 0 ? id : this.insert(key, hash, at);
  }

  /** Gives the key's id, or -1. */
  find(key: unknown): number {
    return this.cells[this.probe(key, hashKey(key)) + 1] - 1;
  }

  /** Gives the hash of each key, by id. */
  hashes(): Int32Array {
    const { cells } = this;
    const hashes = new Int32Array(this.size);
    for (let at = 0; at < cells.length; at += 2) if (cells[at + 1] !== 0) hashes[cells[at + 1] - 1] = cells[at];
    return hashes;
  }

  /** Comparing strings would fetch the stored one from anywhere in the heap. Short ones are compared as three integers. */
  private addShort(key: string): number {
    let first = 0;
    let second = 0;
    let third = 0;
    let allCodes = 0;
    let hash = STRING_HASH_SEED;
    for (let i = 0; i < key.length; i++) {
      const code = key.charCodeAt(i);
      hash = hashWithCode(hash, code);
      allCodes |= code;
      third = (third << 7) | (second >>> 25);
      second = (second << 7) | (first >>> 25);
      first = (first << 7) | code;
    }
    if (allCodes > 127) return this.addAny(key);
    third |= (key.length + 1) << 24;
    hash = mix(hash);
    const { cells, mask, packed } = this;
    let at = (hash << 1) & mask;
    for (; cells[at + 1] !== 0; at = (at + 2) & mask) {
      if (cells[at] !== hash) continue;
      const id = cells[at + 1] - 1;
      if (packed[3 * id] === first && packed[3 * id + 1] === second && packed[3 * id + 2] === third) return id;
    }
    this.pack(first, second, third);
    return this.insert(key, hash, at);
  }

  private pack(first: number, second: number, third: number): void {
    const at = 3 * this.size;
    if (at >= this.packed.length) {
      const larger = new Int32Array(2 * at + 12);
      larger.set(this.packed);
      this.packed = larger;
    }
    this.packed[at] = first;
    this.packed[at + 1] = second;
    this.packed[at + 2] = third;
  }

  private probe(key: unknown, hash: number): number {
    const { cells, mask } = this;
    const hashDecides = this.allIntegers && typeof key === 'number' && (key | 0) === key;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const entry = cells[at + 1];
      if (entry === 0) return at;
      if (cells[at] === hash && (hashDecides || keysEqual(key, this.keys.get(entry - 1)))) return at;
    }
  }

  private insert(key: unknown, hash: number, at: number): number {
    const id = this.size;
    if (typeof key !== 'number' || (key | 0) !== key) this.allIntegers = false;
    this.keys.push(key === 0 ? 0 : detached(key));
    this.cells[at] = hash;
    this.cells[at + 1] = id + 1;
    if (id * 4 >= this.mask) this.grow();
    return id;
  }

  private grow(): void {
    const old = this.cells;
    const cells = new Int32Array(old.length * (old.length < 1 << 16 ? 4 : 2));
    const mask = cells.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = (old[from] << 1) & mask;
      while (cells[at + 1] !== 0) at = (at + 2) & mask;
      cells[at] = old[from];
      cells[at + 1] = old[from + 1];
    }
    this.cells = cells;
    this.mask = mask;
  }
}

/** Gives the same value. A string is copied, so that it keeps no larger one alive. */
export function detached<T>(value: T): T {
  return typeof value === 'string' && value.length >= MIN_SLICED_LENGTH ? ((' ' + value).slice(1) as T) : value;
}
