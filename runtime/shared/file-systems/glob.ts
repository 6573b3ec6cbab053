// These are Hadoop's globs: `*`, `**`, `?`, `[a-c]`, `[^a]`, `{a,b}` and `\`. Glob libraries also give a meaning to
// parentheses, `!` and `|`, which people have in file names, and cannot walk S3.
import { BrazierError } from '../errors.js';
import { concurrently } from './concurrently.js';
import type { Entry, FileSystem } from './file-system.js';
import { byPath, childOf, isHidden, nameOf } from './paths.js';

export interface GlobMatch extends Entry {
  /** This is the deepest folder on the way to the match that the pattern spells out, with no wildcard. */
  namedFolder: string;
}

type Folder = Pick<GlobMatch, 'path' | 'namedFolder'>;

export function isGlob(path: string): boolean {
  return /[*?[{\\]/.test(path);
}

/** Splits at each separator that is neither escaped nor within a pair of braces. */
export function splitOutsideBraces(text: string, separator: ',' | '/'): string[] {
  const cuts: number[] = [];
  const cutCountsAtOpenBraces: number[] = [];
  for (const { 0: token, index } of text.matchAll(/\\[^/]|./gs)) {
    if (token === separator) cuts.push(index);
    if (token === '{') cutCountsAtOpenBraces.push(cuts.length);
    if (token === '}') cuts.length = cutCountsAtOpenBraces.pop() ?? cuts.length;
  }
  const starts = [0, ...cuts.map((cut) => cut + 1)];
  return starts.map((start, i) => text.slice(start, cuts[i]));
}

/**
 * Finds what a pattern matches below a folder, sorted by path. Wildcards match nothing hidden. Where a part of the
 * pattern is the very name of a file or folder, such as `data [old]`, it means that one alone.
 */
export async function glob(fileSystem: FileSystem, root: string, pattern: string): Promise<GlobMatch[]> {
  const found = await match(fileSystem, [{ path: root, namedFolder: root }], splitOutsideBraces(pattern, '/'));
  return [...new Map(found.map((entry) => [entry.path, entry])).values()].sort(byPath);
}

async function match(fileSystem: FileSystem, folders: Folder[], [segment, ...rest]: string[]): Promise<GlobMatch[]> {
  if (segment === '**') {
    const descendants = await withDescendants(fileSystem, folders);
    const matches = await match(fileSystem, descendants, rest.length > 0 ? rest : ['*']);
    // The files of a matching folder would be read twice: as matches, and as its children.
    return matches.filter(({ isFolder }) => !isFolder);
  }
  if (!isGlob(segment) && rest.length > 0) {
    const paths = folders.map(({ path }) => childOf(path, segment));
    const children = paths.map((path) => ({ path, namedFolder: path }));
    return match(fileSystem, children, rest);
  }
  const choices = expandBraces(segment);
  if (choices[0] !== segment) return matchBraces(fileSystem, folders, segment, choices, rest);
  const children = await concurrently(folders, (folder) => childrenMatching(fileSystem, folder, segment));
  return matchBelow(fileSystem, children.flat(), rest);
}

function matchBelow(fileSystem: FileSystem, entries: GlobMatch[], segments: string[]) {
  if (segments.length === 0) return entries;
  const folders = entries.filter(({ isFolder }) => isFolder);
  return match(fileSystem, folders, segments);
}

async function matchBraces(
  fileSystem: FileSystem,
  folders: Folder[],
  segment: string,
  choices: string[],
  rest: string[],
): Promise<GlobMatch[]> {
  const exact = await concurrently(folders, (folder) => childNamed(fileSystem, folder, segment));
  const others = folders.filter((_, i) => exact[i].length === 0);
  const expanded = await concurrently(choices, (choice) => match(fileSystem, others, [...choice.split('/'), ...rest]));
  return [...(await matchBelow(fileSystem, exact.flat(), rest)), ...expanded.flat()];
}

function expandBraces(pattern: string): string[] {
  const innermost = /(?<!\\)\{((?:\\.|[^{}\\])*)\}/s.exec(pattern);
  if (!innermost) return [pattern];
  const before = pattern.slice(0, innermost.index);
  const after = pattern.slice(innermost.index + innermost[0].length);
  return splitOutsideBraces(innermost[1], ',').flatMap((choice) => expandBraces(before + choice + after));
}

async function childNamed(fileSystem: FileSystem, folder: Folder, name: string): Promise<GlobMatch[]> {
  const child = await fileSystem.stat(childOf(folder.path, name));
  return child ? [asNamed(child, folder)] : [];
}

function asNamed(child: Entry, parent: Folder): GlobMatch {
  return { ...child, namedFolder: child.isFolder ? child.path : parent.namedFolder };
}

async function childrenMatching(fileSystem: FileSystem, folder: Folder, segment: string): Promise<GlobMatch[]> {
  if (!isGlob(segment)) return childNamed(fileSystem, folder, segment);
  const children = await fileSystem.list(folder.path);
  // A shell that finds no match for `*.csv` makes a file of that name, which must not hide the others.
  const exact = segment.startsWith('*') ? undefined : children.find(({ path }) => nameOf(path) === segment);
  if (exact) return [asNamed(exact, folder)];
  if (children.length === 0) return [];
  const expression = regExpOf(segment);
  return children
    .filter(({ path }) => !isHidden(path) && expression.test(nameOf(path)))
    .map((child) => ({ ...child, namedFolder: folder.namedFolder }));
}

async function withDescendants(fileSystem: FileSystem, roots: Folder[]): Promise<Folder[]> {
  const folders = [...roots];
  for (const folder of folders) {
    for (const child of await childrenMatching(fileSystem, folder, '*')) {
      if (child.isFolder) folders.push(child);
    }
  }
  return folders;
}

function regExpOf(segment: string): RegExp {
  const source = segment.replace(/\\(.)|\[([!^]?)([^\]]+)\]|\*+|./gs, (token, escaped, negation, members) => {
    if (members !== undefined) return `[${negation && '^'}${members}]`;
    if (token.startsWith('*')) return '.*';
    if (token === '?') return '.';
    return (escaped ?? token).replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
  try {
    return new RegExp(`^${source}$`, 's');
  } catch (cause) {
    throw new BrazierError('INVALID_PATH', `${segment} names no file or folder, and is not a valid glob.`, { cause });
  }
}
