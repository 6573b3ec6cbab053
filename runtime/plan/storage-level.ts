/** Where a persisted RDD is kept. Blocks are always encoded by column, so a `_SER` level acts as its twin. */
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
