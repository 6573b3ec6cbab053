// On a local disk, a save stages its files in a hidden folder. Each step is a rename from or into that folder, so no
// step succeeds once the folder is gone.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { hasCode } from '../errors.js';
import { concurrently } from './concurrently.js';
import type { Stager } from './file-system.js';
import { ignoreMissing } from './local-errors.js';
import { childOf, isStaging, parentOf, stagingFolderOf } from './paths.js';

const PUBLISH_ATTEMPTS = 3;

async function exists(path: string): Promise<boolean> {
  return (await fs.lstat(path).catch(ignoreMissing)) !== undefined;
}

async function moveInto(folder: string, path: string): Promise<void> {
  try {
    await fs.rename(path, childOf(folder, randomUUID()));
  } catch (error) {
    if (hasCode(error, 'EXDEV')) return fs.rm(path, { force: true });
    const wasRemoved = hasCode(error, 'ENOENT') && (await exists(folder));
    if (!wasRemoved) throw error;
  }
}

export const localStager: Stager = {
  async open(staging) {
    const path = stagingFolderOf(staging);
    await fs.mkdir(path, { recursive: true });
    return [{ path, handle: path }];
  },

  async stage(staging, path, content) {
    const handle = childOf(stagingFolderOf(staging), randomUUID());
    await fs.writeFile(handle, content);
    return { path, size: Buffer.byteLength(content), handle };
  },

  async publish({ handle, path }) {
    for (let attempt = 1; ; attempt++) {
      try {
        return await fs.rename(handle, path);
      } catch (error) {
        const lacksFolder = hasCode(error, 'ENOENT') && (await exists(handle));
        if (!lacksFolder || attempt === PUBLISH_ATTEMPTS) throw error;
        await fs.mkdir(parentOf(path), { recursive: true });
      }
    }
  },

  isStaged: ({ handle }) => exists(handle),

  async isPublished({ handle, path, size, replaces }) {
    if (await exists(handle)) return false;
    const found = await fs.stat(path).catch(ignoreMissing);
    return found !== undefined && found.size === size && String(found.mtimeMs) !== replaces;
  },

  async removePublished(staging, paths) {
    await concurrently(paths, (path) => moveInto(stagingFolderOf(staging), path));
  },

  async list(folder) {
    const names = (await fs.readdir(folder).catch(ignoreMissing)) ?? [];
    const stagingFolders = names.map((name) => childOf(folder, name)).filter((path) => isStaging(path, folder));
    return stagingFolders.map((path) => ({ path, handle: path }));
  },

  async drop(entries) {
    // The retries are for a killed task that is still adding a file.
    await concurrently(entries, ({ handle }) => fs.rm(handle, { recursive: true, force: true, maxRetries: 5 }));
  },
};
