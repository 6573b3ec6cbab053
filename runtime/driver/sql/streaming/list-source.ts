// Lists the files of a stream's source. A save that is unfinished hides its own folder, and stops nothing else.
import { hasCode } from '../../../shared/errors.js';
import { listConsistently, UnfinishedSaveError } from '../../../shared/file-systems/consistent-listing.js';
import { fileSystemFor, type FileSystem } from '../../../shared/file-systems/file-system.js';
import type { GlobMatch } from '../../../shared/file-systems/glob.js';
import { filesAt } from '../../../shared/file-systems/list-inputs.js';
import { isWithin } from '../../../shared/file-systems/paths.js';
import type { Settings } from '../../../shared/settings/settings.js';

export interface SourceListing {
  files: GlobMatch[];
  /** This maps each folder that was left out to the error which says why. */
  unfinished: Map<string, unknown>;
  /** This is the error that says so, if nothing is at the path. */
  notFound?: unknown;
}

export async function listSource(path: string, base: string, settings: Settings): Promise<SourceListing> {
  const fileSystem = await fileSystemFor(path, settings);
  const unfinished = new Map<string, unknown>();
  const isLeftOut = (inner: string) => [...unfinished.keys()].some((folder) => isWithin(inner, folder));
  const list = (watched: FileSystem) => filesAt(without(watched, isLeftOut), path, { base, recursive: true });
  while (!isLeftOut(path)) {
    try {
      return { files: await listConsistently(fileSystem, settings, list), unfinished };
    } catch (error) {
      if (hasCode(error, 'INPUT_NOT_FOUND')) return { files: [], unfinished, notFound: error };
      if (!(error instanceof UnfinishedSaveError) || unfinished.has(error.folder)) throw error;
      unfinished.set(error.folder, error);
    }
  }
  return { files: [], unfinished };
}

function without(fileSystem: FileSystem, isLeftOut: (path: string) => boolean): FileSystem {
  const narrowed = Object.create(fileSystem) as FileSystem;
  narrowed.stat = async (path) => (isLeftOut(path) ? undefined : fileSystem.stat(path));
  narrowed.list = async (folder) => (isLeftOut(folder) ? [] : fileSystem.list(folder));
  return narrowed;
}
