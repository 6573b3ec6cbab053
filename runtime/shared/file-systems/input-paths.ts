// Turns the paths that a user gave a reader into the files and folders that they name.
import { BrazierError } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import { concurrently } from './concurrently.js';
import { fileSystemFor, type FileSystem } from './file-system.js';
import { glob, isGlob, splitOutsideBraces, type GlobMatch } from './glob.js';
import { childOf, hasUnusualSegment, isHidden, isS3, isWithin, parentOf, resolvePath, segmentsOf } from './paths.js';

/** In a list with commas between its paths, one path is looked for with at most this many commas of its own. */
const MAX_COMMAS_IN_PATH = 8;
const STARTS_A_PATH = /^(\/|file:|[a-z][a-z\d+.-]*:\/\/)/i;

/** Gives one absolute path for each file, folder or glob. The items of an array are never split at commas. */
export async function separatePaths(given: string | readonly string[], base: string, settings: Settings) {
  if (Array.isArray(given)) {
    if (given.length === 0) throw new BrazierError('INVALID_PATH', 'The array of paths is empty.');
    return given.map((path) => resolvePath(path, base));
  }
  const whole = resolvePath(given as string, base);
  const parts = splitOutsideBraces(given as string, ',');
  if (parts.length === 1) return [whole];
  if (!parts[1].includes('://') && (await exists(whole, settings))) return [whole];

  const paths: string[] = [];
  let next = 0;
  while (next < parts.length) {
    const candidates = joinedPrefixes(parts.slice(next, next + MAX_COMMAS_IN_PATH + 1));
    const commas = await commasInFirstPath(candidates, base, settings);
    if (candidates[commas] !== '') paths.push(resolvePath(candidates[commas], base));
    next += commas + 1;
  }
  return paths;
}

/** For `a`, `b` and `/c`, it gives `a` and `a,b`. */
function joinedPrefixes(parts: string[]): string[] {
  const nextPath = parts.findIndex((part, i) => i > 0 && STARTS_A_PATH.test(part));
  return parts.slice(0, nextPath < 0 ? undefined : nextPath).map((_, i) => parts.slice(0, i + 1).join(','));
}

/** A comma belongs to a path if a name that exists has it, or if the path matches nothing without it. */
async function commasInFirstPath(candidates: string[], base: string, settings: Settings): Promise<number> {
  if (candidates.length === 1 || candidates[0] === '') return 0;
  const upToLastNameWithComma = candidates.slice(1).map((text) => text.replace(/(,[^,/]*)\/[^,]*$/, '$1'));
  const existing = await concurrently(upToLastNameWithComma, (text) => exists(resolvePath(text, base), settings));
  if (existing.includes(true)) return existing.lastIndexOf(true) + 1;
  for (const [commas, text] of candidates.entries()) {
    const path = resolvePath(text, base);
    const matches = await findEntries(await fileSystemFor(path, settings), path, base);
    if (matches.length > 0) return commas;
  }
  return 0;
}

async function exists(path: string, settings: Settings): Promise<boolean> {
  const fileSystem = await fileSystemFor(path, settings);
  return (await fileSystem.stat(path)) !== undefined;
}

/** Gives the file or folder at an absolute path or, if there is none, what the path matches as a glob. */
export async function entriesAt(fileSystem: FileSystem, path: string, base: string): Promise<GlobMatch[]> {
  const entries = await findEntries(fileSystem, path, base);
  if (entries.length === 0) {
    const problem = isGlob(path) ? 'Input pattern matches no file' : 'Input path does not exist';
    const advice = hasUnusualSegment(path) ? ' (in S3, a doubled slash, "." or ".." is part of a key)' : '';
    throw new BrazierError('INPUT_NOT_FOUND', `${problem}: ${path}${advice}`);
  }
  if (entries[0].path === path && !entries[0].isFolder && isHidden(path)) {
    throw new BrazierError('INPUT_NOT_FOUND', `Input path is hidden, as its name begins with _ or a dot: ${path}`);
  }
  return entries;
}

async function findEntries(fileSystem: FileSystem, path: string, base: string): Promise<GlobMatch[]> {
  const exact = await fileSystem.stat(path);
  if (exact) return [{ ...exact, namedFolder: exact.isFolder ? path : parentOf(path) }];
  const root = rootOfPattern(path, base);
  const pattern = path.slice(childOf(root, '').length);
  return isGlob(pattern) ? glob(fileSystem, root, pattern) : [];
}

/** The user did not write the working directory, so nothing in its name is a pattern. */
function rootOfPattern(path: string, base: string): string {
  if (isS3(path)) return segmentsOf(path).root;
  let root = base;
  while (!isWithin(path, root)) root = parentOf(root);
  return root;
}
