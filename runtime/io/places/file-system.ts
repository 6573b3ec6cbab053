import type { Settings } from '../../settings/settings.js';
import { localFileSystem } from './local.js';
import { isS3 } from './paths.js';

/** A file as it was when it was listed. */
export interface FileInfo {
  /** As `resolvePath` gives it. */
  path: string;
  size: number;
  /** Changes with the content: a modification time, or an ETag. */
  version: string;
}

export interface Entry extends FileInfo {
  isFolder: boolean;
}

/** A file that is written, where readers do not look. */
export interface StagedFile {
  /** Where it will be published. */
  path: string;
  size: number;
  /** A hidden file's path, or the id of a multipart upload. */
  handle: string;
  /** The ETags of an upload's parts. */
  parts?: string[];
}

/** Where one job's tasks write. */
export interface Staging {
  /** The output folder. */
  folder: string;
  /** Unique to the job. */
  id: string;
  /** The names of the job's files end with this. */
  suffix: string;
}

/** Every path is one that `resolvePath` gave. */
export interface FileSystem {
  /** Undefined if nothing is there. */
  stat(path: string): Promise<Entry | undefined>;
  /** A folder's direct children, hidden ones too, by name. A missing folder has none. */
  list(folder: string): Promise<Entry[]>;
  /** All files below a folder, by path. It follows no link. */
  listAll(folder: string): Promise<FileInfo[]>;
  /** The bytes from `start` up to, and without, `end`. Each chunk is the caller's to keep. */
  read(file: FileInfo, start?: number, end?: number): AsyncIterable<Uint8Array>;
  /** Replaces a file at once, and makes its folders. */
  write(path: string, content: Uint8Array | string): Promise<void>;
  /** Removes files. A missing one is no error. */
  remove(paths: string[]): Promise<void>;
  /** Removes a folder with all in it. */
  removeFolder(folder: string): Promise<void>;
  /** Removes what is empty below a folder. */
  pruneFolders(folder: string, removed: string[]): Promise<void>;
  /** The same for all paths that lead to one place. */
  canonical(path: string): Promise<string>;
  openStaging(staging: Staging): Promise<void>;
  publish(file: StagedFile): Promise<void>;
  /** Drops all that the job's attempts wrote and that was not published. */
  closeStaging(staging: Staging): Promise<void>;
}

export async function fileSystemFor(path: string, settings: Settings): Promise<FileSystem> {
  if (!isS3(path)) return localFileSystem;
  const { s3FileSystem } = await import('./s3.js');
  return s3FileSystem(settings);
}

export async function readWhole(fileSystem: FileSystem, file: FileInfo): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of fileSystem.read(file)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
