// A memo is divided by the hashes of its keys. Each task has one range of hashes, and writes to the folder of that range.
// So under any other number of partitions, a task reads only the folders whose ranges overlap its own.
import { mix, partitionHash } from '../values/hash.js';

/** Both ends belong to the range. */
export interface HashRange {
  first: number;
  last: number;
}

/** A task reads and writes this part of a memo. */
export interface MemoPart {
  folder: string;
  range: HashRange;
}

const HASH_COUNT = 2 ** 32;
/** Hash tables use the unsalted hash. Without a salt, the keys of one range would collide in a task's tables. */
const SALT = 0x6d656d6f;

/** Stored memos hold this hash, so it must never change. */
export function hashOfMemoKey(key: unknown): number {
  return mix(partitionHash(key) ^ SALT) >>> 0;
}

export function partitionOfMemoKey(key: unknown, numPartitions: number): number {
  return Math.floor((hashOfMemoKey(key) * numPartitions) / HASH_COUNT);
}

export function rangeOfPartition(partition: number, numPartitions: number): HashRange {
  const startOf = (index: number) => Math.ceil((index * HASH_COUNT) / numPartitions);
  return { first: startOf(partition), last: startOf(partition + 1) - 1 };
}

export function overlap(a: HashRange, b: HashRange): boolean {
  return a.first <= b.last && b.first <= a.last;
}

export function nameOfRange({ first, last }: HashRange): string {
  return [first, last].map((hash) => hash.toString(16).padStart(8, '0')).join('-');
}

export function rangeNamed(name: string): HashRange | undefined {
  const [, first, last] = /^([\da-f]{8})-([\da-f]{8})$/.exec(name) ?? [];
  return first === undefined ? undefined : { first: parseInt(first, 16), last: parseInt(last, 16) };
}
