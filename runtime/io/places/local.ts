import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, mkdir, readdir, realpath, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { hasCode } from '../../errors.js';
import { concurrently } from './concurrently.js';
import type { Entry, FileInfo, FileSystem } from './file-system.js';
import { byPath, childOf, parentOf, stagingFolderOf } from './paths.js';

const CHUNK_BYTES = 256 * 1024;

function ignoreMissing(error: unknown): undefined {
  if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].some((code) => hasCode(error, code))) return undefined;
  throw error;
}

async function entryAt(path: string, inspect: typeof stat): Promise<Entry | undefined> {
  const found = await inspect(path).catch(ignoreMissing);
  return found && { path, size: found.size, version: String(found.mtimeMs), isFolder: found.isDirectory() };
}

async function childrenOf(folder: string, inspect: typeof stat): Promise<Entry[]> {
  const names = (await readdir(folder).catch(ignoreMissing)) ?? [];
  const entries = await concurrently(names, (name) => entryAt(childOf(folder, name), inspect));
  return entries.filter((entry) => entry !== undefined).sort(byPath);
}

export const localFileSystem: FileSystem = {
  stat: (path) => entryAt(path, stat),

  list: (folder) => childrenOf(folder, stat),

  async listAll(root) {
    const files: FileInfo[] = [];
    const folders = [root];
    for (const folder of folders) {
      for (const entry of await childrenOf(folder, lstat)) {
        if (entry.isFolder) folders.push(entry.path);
        else files.push(entry);
      }
    }
    return files.sort(byPath);
  },

  async *read({ path }, start = 0, end = Infinity) {
    if (start < end) yield* createReadStream(path, { start, end: end - 1, highWaterMark: CHUNK_BYTES });
  },

  async write(path, content) {
    const hidden = childOf(parentOf(path), `.${randomUUID()}`);
    await mkdir(parentOf(path), { recursive: true });
    try {
      await writeFile(hidden, content);
      await rename(hidden, path);
    } finally {
      await rm(hidden, { force: true });
    }
  },

  async remove(paths) {
    await concurrently(paths, (path) => rm(path, { force: true }));
  },

  // A killed attempt may still be adding a file.
  removeFolder: (folder) => rm(folder, { recursive: true, force: true, maxRetries: 5 }),

  async pruneFolders(root, removed) {
    const folders = new Set(removed.map(parentOf));
    for (const folder of folders) if (folder.length > root.length) folders.add(parentOf(folder));
    folders.delete(root);
    // Only an empty folder gives way.
    for (const folder of [...folders].sort().reverse()) await rmdir(folder).catch(() => {});
  },

  canonical: async (path) => (await realpath(path).catch(ignoreMissing)) ?? path,

  async openStaging(staging) {
    await mkdir(stagingFolderOf(staging), { recursive: true });
  },

  async publish({ handle, path }) {
    await mkdir(parentOf(path), { recursive: true });
    await rename(handle, path);
  },

  closeStaging: (staging) => localFileSystem.removeFolder(stagingFolderOf(staging)),
};
