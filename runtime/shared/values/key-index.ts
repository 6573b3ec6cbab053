// This code runs for each record. With open addressing in one typed array, a probe touches one cache line, and there is no limit of 2^24 entries.
import { ColumnBuilder, type Column } from './column.js';
import { hashKey, hashWithCode, mix, STRING_HASH_SEED } from './hash.js';
import { keysEqual } from './equality.js';
import { templateOf } from './key-template.js';
import { PackedKeys } from './packed-keys.js';

/** A string this long may be a view of a whole chunk of input, which it keeps alive. */
const MIN_SLICED_LENGTH = 13;
/** The table takes this much as it grows, when the old one and the new one are both alive. */
const MAX_TABLE_BYTES_PER_KEY = 48;

const NO_SHORT_KEYS = new Int32Array(0);

/** Numbers distinct keys from 0, in the order of their arrival. Keys compare by value. */
export class KeyIndex {
  size = 0;
  /** The first keys are here, for as long as they fit the template of the very first. */
  private packedKeys: PackedKeys | null = null;
  private isPacking = false;
  /** These are the keys that are not packed, whose ids follow those of the packed ones. */
  private readonly keys = new ColumnBuilder();
  /** Each key has two cells: its hash, and its id + 1. */
  private cells = new Int32Array(16);
  private mask = 14;
  /** This holds, by id, the characters and the length of each short ASCII key. */
  private shortKeys = NO_SHORT_KEYS;
  /** While this holds, equal hashes mean equal keys. */
  private allIntegers = true;

  /** An index that may give back `copies` of its keys is much faster for those that are arrays or plain objects. */
  constructor(private readonly givesBack: 'originals' | 'copies' = 'originals') {}

  get bytes(): number {
    const keyBytes = this.keys.bytes + (this.packedKeys?.bytes ?? 0) + this.shortKeys.byteLength;
    return keyBytes + this.size * MAX_TABLE_BYTES_PER_KEY;
  }

  /** Gives the key's id. A new key gets the next one, which is the former `size`. */
  add(key: unknown): number {
    if (typeof key === 'string' && key.length < MIN_SLICED_LENGTH) return this.lookUpShort(key, true);
    if (typeof key === 'object' && key !== null) return this.addObject(key);
    return this.addAny(key);
  }

  /** Gives the key's id, or -1. */
  find(key: unknown): number {
    if (typeof key === 'string' && key.length < MIN_SLICED_LENGTH) return this.lookUpShort(key, false);
    const isPacked = this.isPacking && this.packedKeys!.pack(key, false);
    return isPacked ? this.cells[this.probePacked() + 1] - 1 : this.findAny(key);
  }

  keyAt(id: number): unknown {
    const { packedKeys } = this;
    if (packedKeys === null) return this.keys.get(id);
    return id < packedKeys.length ? packedKeys.get(id) : this.keys.get(id - packedKeys.length);
  }

  gather(ids: Uint32Array): Column {
    if (this.packedKeys === null) return this.keys.gather(ids);
    const keys = new Array<unknown>(ids.length);
    for (let i = 0; i < ids.length; i++) keys[i] = this.keyAt(ids[i]);
    return keys;
  }

  /** Gives the hash of each key, by id. */
  hashes(): Int32Array {
    const { cells } = this;
    const hashes = new Int32Array(this.size);
    for (let at = 0; at < cells.length; at += 2) if (cells[at + 1] !== 0) hashes[cells[at + 1] - 1] = cells[at];
    return hashes;
  }

  private addAny(key: unknown): number {
    const hash = hashKey(key);
    const at = this.probe(key, hash);
    const id = this.cells[at + 1] - 1;
    return id >= 0 ? id : this.insert(key, hash, at);
  }

  private findAny(key: unknown): number {
    return this.cells[this.probe(key, hashKey(key)) + 1] - 1;
  }

  private addObject(key: object): number {
    if (this.size === 0 && this.givesBack === 'copies') this.startPacking(key);
    const { packedKeys } = this;
    if (!this.isPacking || !packedKeys!.pack(key, true)) return this.addAny(key);
    const at = this.probePacked();
    const id = this.cells[at + 1] - 1;
    if (id >= 0) return id;
    packedKeys!.pushCurrent();
    this.isPacking = packedKeys!.isWorthwhile;
    return this.occupy(at, packedKeys!.currentHash);
  }

  private startPacking(firstKey: object): void {
    const template = templateOf(firstKey);
    if (!template) return;
    this.packedKeys = new PackedKeys(template, new KeyIndex());
    this.isPacking = true;
    this.allIntegers = false;
  }

  private probePacked(): number {
    const { cells, mask } = this;
    const packedKeys = this.packedKeys!;
    const hash = packedKeys.currentHash;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const entry = cells[at + 1];
      if (entry === 0 || (cells[at] === hash && packedKeys.isCurrent(entry - 1))) return at;
    }
  }

  /** Comparing strings would fetch the stored one from anywhere in the heap. Short ones are compared as three integers. */
  private lookUpShort(key: string, mayAdd: boolean): number {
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
    if (allCodes > 127) return mayAdd ? this.addAny(key) : this.findAny(key);
    third |= (key.length + 1) << 24;
    hash = mix(hash);
    const { cells, mask, shortKeys } = this;
    let at = (hash << 1) & mask;
    for (; cells[at + 1] !== 0; at = (at + 2) & mask) {
      if (cells[at] !== hash) continue;
      const id = cells[at + 1] - 1;
      if (shortKeys[3 * id] === first && shortKeys[3 * id + 1] === second && shortKeys[3 * id + 2] === third) return id;
    }
    if (!mayAdd) return -1;
    this.keepShort(first, second, third);
    return this.insert(key, hash, at);
  }

  private keepShort(first: number, second: number, third: number): void {
    const at = 3 * this.size;
    if (at >= this.shortKeys.length) {
      const larger = new Int32Array(2 * at + 12);
      larger.set(this.shortKeys);
      this.shortKeys = larger;
    }
    this.shortKeys[at] = first;
    this.shortKeys[at + 1] = second;
    this.shortKeys[at + 2] = third;
  }

  private probe(key: unknown, hash: number): number {
    const { cells, mask } = this;
    const hashDecides = this.allIntegers && typeof key === 'number' && (key | 0) === key;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const entry = cells[at + 1];
      if (entry === 0) return at;
      if (cells[at] === hash && (hashDecides || keysEqual(key, this.keyAt(entry - 1)))) return at;
    }
  }

  private insert(key: unknown, hash: number, at: number): number {
    if (typeof key !== 'number' || (key | 0) !== key) this.allIntegers = false;
    this.isPacking = false;
    this.keys.push(key === 0 ? 0 : detached(key));
    return this.occupy(at, hash);
  }

  private occupy(at: number, hash: number): number {
    const id = this.size;
    this.size++;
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
