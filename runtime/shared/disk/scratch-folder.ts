import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Settings } from '../settings/settings.js';

const live = new Set<string>();

/** Makes a private folder under `spark.local.dir`. It is removed when the process exits, at the latest. */
export function makeScratchFolder(settings: Settings): string {
  const parent = resolve(settings['spark.local.dir'] ?? tmpdir());
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, 'brazier-'));
  if (live.size === 0) process.on('exit', removeScratchFolders);
  live.add(folder);
  return folder;
}

export function removeScratchFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  live.delete(folder);
  if (live.size === 0) process.off('exit', removeScratchFolders);
}

export function removeScratchFolders(): void {
  live.forEach(removeScratchFolder);
}
