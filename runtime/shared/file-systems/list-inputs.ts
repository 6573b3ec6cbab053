import { BrazierError } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import { concurrently } from './concurrently.js';
import { listConsistently } from './consistent-listing.js';
import { fileSystemFor, type Entry, type FileSystem } from './file-system.js';
import type { GlobMatch } from './glob.js';
import { entriesAt, separatePaths } from './input-paths.js';
import { outerKeysOf, type InputFile } from './partition-folders.js';
import { isHidden, nameOf } from './paths.js';
import { refusePartOfTable, refuseTable } from './table-formats.js';

export interface InputPaths {
  /** Files, folders and globs: an array of them, or one string with commas between them. */
  list: string | readonly string[];
  /** Relative paths start from this folder. */
  base: string;
  /**
   * The readers of tables set this. They read the folders within a folder, and refuse Delta, Iceberg and Hudi tables.
   * Other readers enter only `key=value` folders, and fail at any other.
   */
  recursive: boolean;
}

/** This is what a reader found at its paths. A save checks its folder against the listings that its job reads. */
export interface InputListing {
  paths: InputPaths;
  files: InputFile[];
  /** The reader keeps its bad records here. */
  badRecordsFolder?: string;
}

/** Lists the files that a reader reads, in order. A file that is named twice is read twice, as in Spark. */
export async function listInputs({ list, base, recursive }: InputPaths, settings: Settings): Promise<InputFile[]> {
  const paths = await separatePaths(list, base, settings);
  const found = await concurrently(paths, async (path) =>
    listConsistently(await fileSystemFor(path, settings), settings, (fileSystem) =>
      filesAt(fileSystem, path, { base, recursive }),
    ),
  );
  return found.flat().map(inputFileOf);
}

/** Lists the files of one absolute path. It does not look out for saves that are running. */
export async function filesAt(
  fileSystem: FileSystem,
  path: string,
  { base, recursive }: Omit<InputPaths, 'list'>,
): Promise<GlobMatch[]> {
  const entries = await entriesAt(fileSystem, path, base);
  const isOneFolder = entries[0].path === path && entries[0].isFolder;
  if (recursive && isOneFolder) await refusePartOfTable(fileSystem, path);
  return filesOf(fileSystem, entries, recursive);
}

export function inputFileOf({ path, size, version, namedFolder }: GlobMatch): InputFile {
  const outerKeys = outerKeysOf(path, namedFolder);
  return outerKeys.length > 0 ? { path, size, version, outerKeys } : { path, size, version };
}

async function filesOf(fileSystem: FileSystem, roots: GlobMatch[], recursive: boolean): Promise<GlobMatch[]> {
  let entries = withoutFolderMarkers(roots);
  while (entries.some(({ isFolder }) => isFolder)) {
    const expanded = await concurrently(entries, async (entry) =>
      entry.isFolder ? visibleChildren(fileSystem, entry, recursive) : [entry],
    );
    entries = expanded.flat();
  }
  return entries;
}

async function visibleChildren(fileSystem: FileSystem, folder: GlobMatch, recursive: boolean): Promise<GlobMatch[]> {
  const children = await fileSystem.list(folder.path);
  if (recursive) await refuseTable(fileSystem, folder.path, children);
  const visible = withoutFolderMarkers(children).filter(({ path }) => !isHidden(path));
  const nested = visible.find(({ path, isFolder }) => isFolder && !nameOf(path).includes('='));
  if (nested && !recursive) {
    const advice = 'To read the folders within a folder, end the path with /**.';
    throw new BrazierError('NOT_A_FILE', `Not a file: ${nested.path}. ${advice}`);
  }
  return visible.map((child) => ({ ...child, namedFolder: folder.namedFolder }));
}

/** On S3, Hadoop and EMR mark a folder with an object `NAME_$folder$`, and other tools with an empty object `NAME`. */
function withoutFolderMarkers<T extends Entry>(entries: T[]): T[] {
  const folders = new Set(entries.filter(({ isFolder }) => isFolder).map(({ path }) => path));
  const isMarker = ({ path, size }: Entry) => path.endsWith('_$folder$') || (size === 0 && folders.has(path));
  return entries.filter((entry) => entry.isFolder || !isMarker(entry));
}
