import type { Settings } from '../settings/settings.js';
import { localFileSystem } from './local.js';
import { isS3 } from './paths.js';

/** This describes a file as it was when it was listed. */
export interface FileInfo {
  /** The path is in the form that `resolvePath` gives. */
  path: string;
  size: number;
  /** This changes with the content: a modification time, or an ETag. */
  version: string;
}

export interface Entry extends FileInfo {
  isFolder: boolean;
  /** A listing on S3 gives this, in milliseconds. A local file has it as its version. */
  modifiedAt?: number;
}

/** A staged file is written, but readers do not see it yet. */
export interface StagedFile {
  /** The file will be published at this path. */
  path: string;
  size: number;
  /** This is a hidden file's path, or the id of a multipart upload. */
  handle: string;
  /** These are the ETags of an upload's parts. */
  parts?: string[];
  /** The commit sets this to the version of the file that is now at `path`, if there is one. */
  replaces?: string;
  /** A Parquet file gives the type of each column, by which an append finds conflicts. */
  columnTypes?: [column: string, type: string][];
  /** A CSV file gives its columns, if the records and not the options chose them. */
  csvColumns?: string[];
}

/** This tells the tasks of one save where to write. */
export interface Staging {
  folder: string;
  /** This id is unique to the save. */
  id: string;
  /** The names of the save's files end with this. */
  suffix: string;
  /** The save must not use these paths, because a stopped driver may still remove them. They start below `folder`. */
  reservedPaths?: string[];
}

/** This is a local staging folder, or one multipart upload. */
export interface StagedEntry extends Pick<StagedFile, 'path' | 'handle'> {
  /** An S3 server may list an upload under another spelling of `path`, and then aborts it only under that one. */
  pathOnServer?: string;
}

/**
 * A commit is made of these steps. Dropping what a save has staged makes all its later steps fail, which is how
 * a driver that has lost its lock is kept from doing harm.
 */
export interface Stager {
  /** Resolves to what it has made: a local folder, and nothing on S3. */
  open(staging: Staging): Promise<StagedEntry[]>;
  /** Stages a small file from the driver. */
  stage(staging: Staging, path: string, content: string): Promise<StagedFile>;
  /** Makes the file visible in one step. It fails if the file was dropped, or is already published. */
  publish(file: StagedFile): Promise<void>;
  isStaged(file: StagedFile): Promise<boolean>;
  /** Tells whether the file at `file.path` is the one that this save staged. */
  isPublished(file: StagedFile, saveId: string): Promise<boolean>;
  /** Removes published files. On a local disk it fails once the staging is dropped. S3 has no such guard. */
  removePublished(staging: Staging, paths: string[]): Promise<void>;
  /** Lists what any save has staged for a folder. On S3 that includes saves to the folders within it. */
  list(folder: string): Promise<StagedEntry[]>;
  /** A missing entry is no error. */
  drop(entries: StagedEntry[]): Promise<void>;
}

/** Every path is one that `resolvePath` gave. */
export interface FileSystem {
  readonly stager: Stager;
  /** Resolves to undefined if nothing is there. */
  stat(path: string): Promise<Entry | undefined>;
  /** Looks only for a file, which takes one request. On S3, `saveId` tells which save published it. */
  statFile(path: string): Promise<(FileInfo & { saveId?: string }) | undefined>;
  /** Lists a folder's direct children, hidden ones too, by name. A missing folder has none. */
  list(folder: string): Promise<Entry[]>;
  /** Lists all files below a folder, by path. It follows no link. */
  listAll(folder: string): Promise<FileInfo[]>;
  /** Gives the bytes from `start` up to, and without, `end`. Each chunk is the caller's to keep. */
  read(file: FileInfo, start?: number, end?: number): AsyncIterable<Uint8Array>;
  /** Reads the whole of whichever version is there now. It resolves to undefined if there is none. */
  readIfExists(path: string): Promise<Buffer | undefined>;
  /** Replaces a file at once, and makes its folders. */
  write(path: string, content: Uint8Array | string): Promise<void>;
  /** Writes a file only if there is none, and tells whether it did. A reader may see a local one half written. */
  create(path: string, content: Uint8Array | string): Promise<boolean>;
  /** Removes files. A missing one is no error. */
  remove(paths: string[]): Promise<void>;
  /** Removes a folder with all in it. */
  removeFolder(folder: string): Promise<void>;
  /** Removes a folder only if it is empty. */
  removeIfEmpty(folder: string): Promise<void>;
  /** Removes the folders between `folder` and the removed files, as far as they are empty. */
  pruneFolders(folder: string, removed: string[]): Promise<void>;
  /** Gives one path for all that lead to the same place. */
  canonical(path: string): Promise<string>;
}

export async function fileSystemFor(path: string, settings: Settings): Promise<FileSystem> {
  if (!isS3(path)) return localFileSystem;
  const { s3FileSystem } = await import('./s3.js');
  return s3FileSystem(settings);
}

export async function readWhole(fileSystem: FileSystem, file: FileInfo, start?: number, end?: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of fileSystem.read(file, start, end)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
