import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import fs from 'node:fs/promises';
import { hasCode } from '../errors.js';
import { concurrently } from './concurrently.js';
import type { Entry, FileInfo, FileSystem } from './file-system.js';
import { explainDeniedWrite, ignoreMissing, refuseReplacedPart } from './local-errors.js';
import { localStager } from './local-stager.js';
import { byPath, childOf, parentOf } from './paths.js';

const CHUNK_BYTES = 256 * 1024;
const CREATE_ATTEMPTS = 5;

async function entryAt(path: string, inspect: typeof fs.stat): Promise<Entry | undefined> {
  const found = await inspect(path).catch(ignoreMissing);
  return found && { path, size: found.size, version: String(found.mtimeMs), isFolder: found.isDirectory() };
}

async function childrenOf(folder: string, inspect: typeof fs.stat): Promise<Entry[]> {
  const names = (await fs.readdir(folder).catch(ignoreMissing)) ?? [];
  const entries = await concurrently(names, (name) => entryAt(childOf(folder, name), inspect));
  return entries.filter((entry) => entry !== undefined).sort(byPath);
}

export const localFileSystem: FileSystem = {
  stager: localStager,

  stat: (path) => entryAt(path, fs.stat),

  async statFile(path) {
    const entry = await entryAt(path, fs.stat);
    return entry?.isFolder ? undefined : entry;
  },

  list: (folder) => childrenOf(folder, fs.stat),

  async listAll(root) {
    const files: FileInfo[] = [];
    const folders = [root];
    for (const folder of folders) {
      for (const entry of await childrenOf(folder, fs.lstat)) {
        if (entry.isFolder) folders.push(entry.path);
        else files.push(entry);
      }
    }
    return files.sort(byPath);
  },

  async *read(file, start = 0, end = Infinity) {
    if (start >= end) return;
    const handle = await fs.open(file.path);
    try {
      refuseReplacedPart(file, await handle.stat());
      yield* handle.createReadStream({ start, end: end - 1, highWaterMark: CHUNK_BYTES, autoClose: false });
    } finally {
      await handle.close();
    }
  },

  readIfExists: (path) => fs.readFile(path).catch(ignoreMissing),

  async write(path, content) {
    const hidden = childOf(parentOf(path), `.${randomUUID()}`);
    try {
      await fs.mkdir(parentOf(path), { recursive: true });
      await fs.writeFile(hidden, content);
      await fs.rename(hidden, path);
    } catch (error) {
      // The first failure says more than one to clean up after it would.
      await fs.rm(hidden, { force: true }).catch(() => {});
      throw explainDeniedWrite(error);
    }
  },

  async create(path, content) {
    for (let attempt = 1; ; attempt++) {
      try {
        // One synchronous call makes all the folders, so that a kill hardly ever leaves an empty output folder.
        mkdirSync(parentOf(path), { recursive: true });
        await fs.writeFile(path, content, { flag: 'wx' });
        return true;
      } catch (error) {
        const { syscall } = error as NodeJS.ErrnoException;
        if (hasCode(error, 'EEXIST') && syscall === 'open') return false;
        // Another process may have removed the folder as empty.
        if (hasCode(error, 'ENOENT') && attempt < CREATE_ATTEMPTS) continue;
        if (syscall === 'write') await fs.rm(path, { force: true });
        throw explainDeniedWrite(error);
      }
    }
  },

  async remove(paths) {
    await concurrently(paths, (path) => fs.rm(path, { force: true }));
  },

  // A killed attempt may still be adding a file.
  removeFolder: (folder) => fs.rm(folder, { recursive: true, force: true, maxRetries: 5 }),

  // rmdir fails on a folder that is not empty, which then stays.
  removeIfEmpty: (folder) => fs.rmdir(folder).catch(() => {}),

  async pruneFolders(root, removed) {
    const folders = new Set(removed.map(parentOf));
    for (const folder of folders) if (folder.length > root.length) folders.add(parentOf(folder));
    folders.delete(root);
    for (const folder of [...folders].sort().reverse()) await localFileSystem.removeIfEmpty(folder);
  },

  canonical: async (path) => (await fs.realpath(path).catch(ignoreMissing)) ?? path,
};
