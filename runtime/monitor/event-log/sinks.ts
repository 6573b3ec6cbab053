// The two ways to save a growing part: appending to a file, or replacing an object.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Settings } from '../../settings/settings.js';
import { openLogFolder, type LogFolder } from './folder.js';

const LAST_UPLOAD_TIMEOUT_MS = 15_000;

export interface PartText {
  name: string;
  text: string;
  /** How much of the text is stored. */
  saved: number;
}

export interface Sink {
  /** For how many milliseconds events may gather. */
  delay: number;
  save(part: PartText): Promise<void>;
  saveNow(parts: PartText[]): void;
}

export interface LastUpload {
  location: string;
  settings: Settings;
  parts: PartText[];
}

function fileSink(path: string): Sink {
  mkdirSync(path, { recursive: true });
  const append = (part: PartText) => {
    const { name, text, saved } = part;
    // After a write that failed halfway, the file is begun again.
    part.saved = 0;
    writeFileSync(join(path, name), text.slice(saved), { flag: saved > 0 ? 'a' : 'w' });
    part.saved = text.length;
  };
  return { delay: 500, save: async (part) => append(part), saveNow: (parts) => parts.forEach(append) };
}

function objectSink(folder: LogFolder, settings: Settings): Sink {
  return {
    delay: 5000,
    async save(part) {
      const { name, text } = part;
      await folder.put(name, text);
      part.saved = text.length;
    },
    // A process that is exiting cannot wait for the network, but it can wait for another process.
    saveNow(parts) {
      const upload: LastUpload = { location: folder.location, settings, parts };
      const program = fileURLToPath(new URL('last-upload.js', import.meta.url));
      const options = { input: JSON.stringify(upload), timeout: LAST_UPLOAD_TIMEOUT_MS, stdio: 'pipe' } as const;
      process.getBuiltinModule('node:child_process').execFileSync(process.execPath, [program], options);
    },
  };
}

export async function openSink(location: string, settings: Settings): Promise<Sink> {
  const folder = await openLogFolder(location, settings);
  return folder.isLocal ? fileSink(folder.location) : objectSink(folder, settings);
}
