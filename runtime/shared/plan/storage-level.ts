/**
 * A level says where a persisted RDD is kept. Blocks are always encoded, so a `_SER` level acts as the plain one.
 * @example
 * sc.range(3).persist(StorageLevel.DISK_ONLY).getStorageLevel(); // => 'DISK_ONLY'
 */
export const StorageLevel = {
  NONE: 'NONE',
  MEMORY_ONLY: 'MEMORY_ONLY',
  MEMORY_ONLY_SER: 'MEMORY_ONLY_SER',
  MEMORY_AND_DISK: 'MEMORY_AND_DISK',
  MEMORY_AND_DISK_SER: 'MEMORY_AND_DISK_SER',
  DISK_ONLY: 'DISK_ONLY',
  OFF_HEAP: 'OFF_HEAP',
} as const;

export type StorageLevel = keyof typeof StorageLevel;

/** Tells whether a block that memory has no room for goes to disk. */
export function usesDisk(level: StorageLevel): boolean {
  return level !== 'NONE' && level !== 'MEMORY_ONLY' && level !== 'MEMORY_ONLY_SER';
}
