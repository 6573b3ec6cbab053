import { BrazierError } from '../errors.js';
import { fileSystemFor, type FileSystem } from '../file-systems/file-system.js';
import { childOf, nameOf } from '../file-systems/paths.js';
import { CONTROL_FOLDER } from '../file-systems/save-intent.js';
import type { Settings } from '../settings/settings.js';
import { explainFullDisk } from '../disk/full-disk.js';
import type { SharedStore } from '../store/shared-store.js';
import type { Place } from './place.js';

/** These are the files at one place, by name. Each is written at once or not at all. */
export interface PlaceFiles {
  put(file: string, bytes: Uint8Array): Promise<void>;
  /** Writes a file only if there is none, and tells whether it did. */
  create(file: string, bytes: Uint8Array): Promise<boolean>;
  get(file: string): Promise<Uint8Array | undefined>;
  /** The list leaves out the control folder, which holds the place's locks. */
  list(): Promise<string[]>;
  remove(file: string): Promise<void>;
  removeAll(): Promise<void>;
  removeIfEmpty(): Promise<void>;
}

export async function openFiles(place: Place, store: SharedStore, settings: Settings): Promise<PlaceFiles> {
  if (place.kind === 'shared') return inSharedStore(store, place.prefix);
  return inFolder(await fileSystemFor(place.folder, settings), place.folder);
}

function inSharedStore(store: SharedStore, prefix: string): PlaceFiles {
  return {
    async put(file, bytes) {
      const isStored = await store.put(prefix + file, bytes);
      if (!isStored) throw redisFull();
    },
    async create(file, bytes) {
      const outcome = await store.create(prefix + file, bytes);
      if (outcome === 'full') throw redisFull();
      return outcome === 'created';
    },
    get: (file) => store.get(prefix + file),
    async list() {
      const names = (await store.list(prefix)).map((key) => key.slice(prefix.length));
      return names.filter((name) => !name.startsWith(`${CONTROL_FOLDER}/`));
    },
    remove: (file) => store.remove(prefix + file),
    removeAll: () => store.removePrefix(prefix),
    removeIfEmpty: async () => {},
  };
}

function redisFull(): BrazierError {
  const advice = 'Set spark.checkpoint.dir, or raise its maxmemory.';
  return new BrazierError('REDIS_FULL', `Redis has no room for a checkpoint. ${advice}`);
}

function inFolder(fileSystem: FileSystem, folder: string): PlaceFiles {
  const rethrow = (error: unknown): never => {
    throw explainFullDisk(error, folder, 'spark.checkpoint.dir');
  };
  return {
    put: (file, bytes) => fileSystem.write(childOf(folder, file), bytes).catch(rethrow),
    create: (file, bytes) => fileSystem.create(childOf(folder, file), bytes).catch(rethrow),
    get: (file) => fileSystem.readIfExists(childOf(folder, file)),
    async list() {
      const names = (await fileSystem.list(folder)).map(({ path }) => nameOf(path));
      return names.filter((name) => name !== CONTROL_FOLDER);
    },
    remove: (file) => fileSystem.remove([childOf(folder, file)]),
    removeAll: () => fileSystem.removeFolder(folder),
    removeIfEmpty: () => fileSystem.removeIfEmpty(folder),
  };
}
