import { readdir } from 'node:fs/promises';
import { messageOf } from '../../../shared/errors.js';
import { concurrently } from '../../../shared/file-systems/concurrently.js';
import { fileSystemFor, readWhole, type FileInfo } from '../../../shared/file-systems/file-system.js';
import { ignoreMissing } from '../../../shared/file-systems/local-errors.js';
import { localFileSystem } from '../../../shared/file-systems/local.js';
import { childOf, isS3, resolvePath } from '../../../shared/file-systems/paths.js';
import type { Settings } from '../../../shared/settings/settings.js';
import { partNumberOf } from './format.js';

/** Linux makes this folder at the root of a volume, and only root may read it. */
const LOST_AND_FOUND = 'lost+found';

export interface LogFile extends FileInfo {
  modifiedAt?: number;
}

interface PartListing {
  parts: LogFile[];
  /** There is one message for each subfolder that cannot be read. */
  problems: string[];
}

/** Holds the few file operations that event logs need. */
export interface LogFolder {
  location: string;
  isLocal: boolean;
  exists(): Promise<boolean>;
  /** Lists the parts of logs, at any depth. */
  listParts(): Promise<PartListing>;
  read(file: FileInfo): Promise<string>;
  put(name: string, text: string): Promise<void>;
}

function isPart(path: string): boolean {
  return partNumberOf(path) !== undefined;
}

async function listLocalParts(root: string): Promise<PartListing> {
  const listing: PartListing = { parts: [], problems: [] };
  const folders = [root];
  for (const folder of folders) {
    try {
      const entries = (await readdir(folder, { withFileTypes: true }).catch(ignoreMissing)) ?? [];
      const paths = entries.map(({ name }) => childOf(folder, name)).filter(isPart);
      const parts = await concurrently(paths, (path) => localFileSystem.statFile(path));
      for (const part of parts) {
        if (part) listing.parts.push({ ...part, modifiedAt: Number(part.version) });
      }
      for (const entry of entries) {
        if (entry.isDirectory() && entry.name !== LOST_AND_FOUND) folders.push(childOf(folder, entry.name));
      }
    } catch (error) {
      if (folder === root) throw error;
      listing.problems.push(messageOf(error));
    }
  }
  return listing;
}

export async function openLogFolder(given: string, settings: Settings): Promise<LogFolder> {
  const location = resolvePath(given);
  const files = await fileSystemFor(location, settings);
  const isLocal = !isS3(location);
  return {
    location,
    isLocal,
    exists: async () => (await files.stat(location))?.isFolder ?? false,
    async listParts() {
      if (isLocal) return listLocalParts(location);
      const objects = await files.listAll(location);
      return { parts: objects.filter(({ path }) => isPart(path)), problems: [] };
    },
    async read(listed) {
      // The newest part of a running application may have been replaced since it was listed.
      const file = (await files.stat(listed.path)) ?? listed;
      return new TextDecoder().decode(await readWhole(files, file));
    },
    put: (name, text) => files.write(childOf(location, name), text),
  };
}
