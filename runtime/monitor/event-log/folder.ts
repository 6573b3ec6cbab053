import { readFile, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import type { Settings } from '../../settings/settings.js';

export interface LogFile {
  path: string;
  size: number;
}

/** What event logs need of a file system. */
export interface LogFolder {
  location: string;
  localPath?: string;
  /** The files at any depth. */
  list(): Promise<LogFile[]>;
  read(path: string): Promise<string>;
  put(name: string, text: string): Promise<void>;
}

export async function openLogFolder(location: string, _settings: Settings): Promise<LogFolder> {
  const localPath = resolve(location);
  const sized = async (path: string) => ({ path, size: (await stat(path)).size });
  return {
    location,
    localPath,
    list: async () => Promise.all((await glob('**', { cwd: localPath, absolute: true })).map(sized)),
    read: async (path) => new TextDecoder().decode(await readFile(path)),
    put: (name, text) => writeFile(join(localPath, name), text),
  };
}
