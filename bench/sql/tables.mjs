import { execFileSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE } from '../engines.mjs';

/** Gives the folder of the tables, and generates them if they are not there yet. */
export function tablesFor(scale, seed) {
  const folder = join(CACHE, `tables-${scale}-${seed}`);
  if (!existsSync(folder)) {
    const generator = fileURLToPath(new URL('generate.mjs', import.meta.url));
    execFileSync(process.execPath, [generator, `${folder}.partial`, scale, seed]);
    renameSync(`${folder}.partial`, folder);
  }
  return folder;
}
