import { BrazierError } from '../../errors.js';
import type { Settings } from '../../settings/settings.js';
import { concurrently } from './concurrently.js';
import { fileSystemFor, type Entry, type FileInfo, type FileSystem } from './file-system.js';
import { glob, isGlob, splitAtCommas } from './glob.js';
import { isHidden, isS3, nameOf, resolvePath } from './paths.js';

export interface InputPaths {
  /** Files, folders and globs, with commas between them. */
  list: string;
  /** What relative paths start from. */
  base: string;
  /** Reads the folders within a folder. Otherwise only `key=value` folders are read, and others are an error. */
  recursive: boolean;
}

/** The files that a reader reads, in order. A file that is named twice is read twice, as in Spark. */
export async function listInputs({ list, base, recursive }: InputPaths, settings: Settings): Promise<FileInfo[]> {
  const found = await concurrently(await pathsOf(list, base, settings), async (path) => {
    const fileSystem = await fileSystemFor(path, settings);
    return filesOf(fileSystem, await entriesAt(fileSystem, path), recursive);
  });
  return found.flat().map(({ path, size, version }) => ({ path, size, version }));
}

async function pathsOf(list: string, base: string, settings: Settings): Promise<string[]> {
  const whole = resolvePath(list, base);
  const parts = splitAtCommas(list);
  // A file may have a comma in its name.
  const mayBeOne = parts.length > 1 && !(isS3(whole) && parts[1].includes('://'));
  if (mayBeOne && (await (await fileSystemFor(whole, settings)).stat(whole))) return [whole];
  return parts.filter((part) => part !== '').map((part) => resolvePath(part, base));
}

/** A name that exists is taken as it is, whatever it would mean as a glob. */
async function entriesAt(fileSystem: FileSystem, path: string): Promise<Entry[]> {
  const exact = await fileSystem.stat(path);
  if (exact && !exact.isFolder && isHidden(path)) {
    throw new BrazierError('INPUT_NOT_FOUND', `Input path is hidden, as its name begins with _ or a dot: ${path}`);
  }
  if (exact) return [exact];
  if (!isGlob(path)) throw new BrazierError('INPUT_NOT_FOUND', `Input path does not exist: ${path}`);
  const matches = await glob(fileSystem, path);
  if (matches.length === 0) throw new BrazierError('INPUT_NOT_FOUND', `Input pattern matches no file: ${path}`);
  return matches;
}

async function filesOf(fileSystem: FileSystem, roots: Entry[], recursive: boolean): Promise<Entry[]> {
  let entries = roots;
  while (entries.some(({ isFolder }) => isFolder)) {
    const expanded = await concurrently(entries, async (entry) =>
      entry.isFolder ? (await fileSystem.list(entry.path)).filter(({ path }) => !isHidden(path)) : [entry],
    );
    entries = expanded.flat();
    const nested = entries.find(({ path, isFolder }) => isFolder && !nameOf(path).includes('='));
    if (nested && !recursive) {
      const advice = 'To read the folders within a folder, end the path with /**.';
      throw new BrazierError('NOT_A_FILE', `Not a file: ${nested.path}. ${advice}`);
    }
  }
  return entries;
}
