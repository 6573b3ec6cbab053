import { BrazierError } from '../errors.js';
import { fileSystemFor, readWhole, type FileSystem } from '../io/places/file-system.js';
import { childOf, nameOf } from '../io/places/paths.js';
import type { Settings } from '../settings/settings.js';
import { explainFullDisk } from '../storage/full-disk.js';
import type { SharedStore } from '../storage/shared-store.js';
import type { Place } from './place.js';

/** The files of one checkpoint, by name. Each is written at once or not at all. */
export interface CheckpointFiles {
  put(file: string, bytes: Uint8Array): Promise<void>;
  get(file: string): Promise<Uint8Array | undefined>;
  list(): Promise<string[]>;
  remove(file: string): Promise<void>;
  removeAll(): Promise<void>;
}

export async function openFiles(place: Place, store: SharedStore, settings: Settings): Promise<CheckpointFiles> {
  if (place.kind === 'shared') return inSharedStore(store, place.prefix);
  return inFolder(await fileSystemFor(place.folder, settings), place.folder);
}

function inSharedStore(store: SharedStore, prefix: string): CheckpointFiles {
  return {
    async put(file, bytes) {
      if (await store.put(prefix + file, bytes)) return;
      const advice = 'Set spark.checkpoint.dir, or raise its maxmemory.';
      throw new BrazierError('REDIS_FULL', `Redis has no room for a checkpoint. ${advice}`);
    },
    get: (file) => store.get(prefix + file),
    list: async () => (await store.list(prefix)).map((key) => key.slice(prefix.length)),
    remove: (file) => store.remove(prefix + file),
    removeAll: () => store.removePrefix(prefix),
  };
}

function inFolder(fileSystem: FileSystem, folder: string): CheckpointFiles {
  return {
    put: (file, bytes) =>
      fileSystem.write(childOf(folder, file), bytes).catch((error: unknown) => {
        throw explainFullDisk(error, folder, 'spark.checkpoint.dir');
      }),
    async get(file) {
      const found = await fileSystem.stat(childOf(folder, file));
      return found && readWhole(fileSystem, found);
    },
    list: async () => (await fileSystem.list(folder)).map(({ path }) => nameOf(path)),
    remove: (file) => fileSystem.remove([childOf(folder, file)]),
    removeAll: () => fileSystem.removeFolder(folder),
  };
}
