import { fileSystemFor, readWhole, type FileInfo } from '../../io/places/file-system.js';
import { childOf, isS3, resolvePath } from '../../io/places/paths.js';
import type { Settings } from '../../settings/settings.js';

/** What event logs need of a file system. */
export interface LogFolder {
  location: string;
  isLocal: boolean;
  exists(): Promise<boolean>;
  /** The files at any depth. */
  list(): Promise<FileInfo[]>;
  read(file: FileInfo): Promise<string>;
  put(name: string, text: string): Promise<void>;
}

export async function openLogFolder(given: string, settings: Settings): Promise<LogFolder> {
  const location = resolvePath(given);
  const files = await fileSystemFor(location, settings);
  return {
    location,
    isLocal: !isS3(location),
    exists: async () => (await files.stat(location))?.isFolder ?? false,
    list: () => files.listAll(location),
    async read(listed) {
      // The newest part of a running application may have been replaced since it was listed.
      const file = (await files.stat(listed.path)) ?? listed;
      return new TextDecoder().decode(await readWhole(files, file));
    },
    put: (name, text) => files.write(childOf(location, name), text),
  };
}
