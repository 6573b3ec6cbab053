// Memos are read and written on an executor's I/O thread. So results are stored on time even while their slot is busy,
// and also if the slot's thread ends.
import { fileSystemFor } from '../file-systems/file-system.js';
import { childOf } from '../file-systems/paths.js';
import type { Settings } from '../settings/settings.js';
import { nameOfRange, type MemoPart } from './hash-ranges.js';
import { readMemoPart, type MemoPiece } from './reader.js';
import { MemoWriter } from './writer.js';

export interface MemoServices {
  readMemo(part: MemoPart): AsyncGenerator<MemoPiece>;
  addToMemo(part: MemoPart, entries: Uint8Array): Promise<void>;
  /** Resolves when all that was added is stored. */
  flushMemo(part: MemoPart): Promise<void>;
}

/** This holds the writer of each range's folder. A retry in this process finds the earlier attempt's writer. */
const writers = new Map<string, MemoWriter>();

function folderOf({ folder, range }: MemoPart): string {
  return childOf(folder, nameOfRange(range));
}

async function flushMemo(part: MemoPart): Promise<void> {
  const folder = folderOf(part);
  const writer = writers.get(folder);
  try {
    await writer?.flush();
  } finally {
    if (writers.get(folder) === writer) writers.delete(folder);
  }
}

export function memoServices(settings: Settings): MemoServices {
  return {
    async *readMemo(part) {
      await flushMemo(part);
      yield* readMemoPart(await fileSystemFor(part.folder, settings), part);
    },

    async addToMemo(part, entries) {
      const folder = folderOf(part);
      const fileSystem = await fileSystemFor(folder, settings);
      if (!writers.has(folder)) writers.set(folder, new MemoWriter(fileSystem, folder));
      await writers.get(folder)!.add(entries);
    },

    flushMemo,
  };
}
