// Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `{a,b}` and `\`. Parentheses and the like, which Bash gives a meaning, have none.
import { BrazierError } from '../../errors.js';
import { concurrently } from './concurrently.js';
import type { Entry, FileSystem } from './file-system.js';
import { byPath, childOf, isHidden, nameOf, segmentsOf } from './paths.js';

export function isGlob(path: string): boolean {
  return /[*?[{\\]/.test(path);
}

/** Splits at the commas that are outside braces. */
export function splitAtCommas(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const [token] of list.matchAll(/\\.|./gs)) {
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (token === ',' && depth <= 0) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** What a pattern matches, by path. `**` is any number of folders. Wildcards match nothing hidden. */
export async function glob(fileSystem: FileSystem, pattern: string): Promise<Entry[]> {
  const found = await concurrently(expandBraces(pattern), (alternative) => match(fileSystem, alternative));
  return [...new Map(found.flat().map((entry) => [entry.path, entry])).values()].sort(byPath);
}

function expandBraces(pattern: string): string[] {
  const innermost = /(?<!\\)\{((?:\\.|[^{}\\])*)\}/s.exec(pattern);
  if (!innermost) return [pattern];
  const before = pattern.slice(0, innermost.index);
  const after = pattern.slice(innermost.index + innermost[0].length);
  return splitAtCommas(innermost[1]).flatMap((choice) => expandBraces(before + choice + after));
}

async function match(fileSystem: FileSystem, pattern: string): Promise<Entry[]> {
  const { root, segments } = segmentsOf(pattern);
  if (segments.at(-1) === '**') segments.push('*');
  const last = segments.pop();
  let folders = [root];
  const matching = async (segment: string) => {
    const expression = expressionOf(segment);
    const children = await concurrently(folders, (folder) => fileSystem.list(folder));
    return children.flat().filter(({ path }) => !isHidden(path) && expression.test(nameOf(path)));
  };
  for (const segment of segments) {
    if (segment === '**') folders = await withDescendants(fileSystem, folders);
    else if (isGlob(segment)) folders = foldersAmong(await matching(segment));
    else folders = folders.map((folder) => childOf(folder, segment));
  }
  if (last === undefined) return [];
  const entries = isGlob(last)
    ? await matching(last)
    : await concurrently(folders, (folder) => fileSystem.stat(childOf(folder, last)));
  // Under `**`, a folder's files would be read twice: as matches, and as its children.
  const takesFolders = !segments.includes('**');
  return entries.filter((entry): entry is Entry => entry !== undefined && (takesFolders || !entry.isFolder));
}

function foldersAmong(entries: Entry[]): string[] {
  return entries.filter(({ path, isFolder }) => isFolder && !isHidden(path)).map(({ path }) => path);
}

async function withDescendants(fileSystem: FileSystem, roots: string[]): Promise<string[]> {
  const folders = [...roots];
  for (const folder of folders) for (const child of foldersAmong(await fileSystem.list(folder))) folders.push(child);
  return folders;
}

function expressionOf(segment: string): RegExp {
  const source = segment.replace(/\\(.)|\[([!^]?)([^\]]+)\]|\*+|./gs, (token, escaped, negation, members) => {
    if (members !== undefined) return `[${negation && '^'}${members}]`;
    if (token.startsWith('*')) return '.*';
    if (token === '?') return '.';
    return (escaped ?? token).replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
  try {
    return new RegExp(`^${source}$`, 's');
  } catch (cause) {
    throw new BrazierError('INVALID_PATH', `${segment} is not a valid glob.`, { cause });
  }
}
