import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { callSite } from '../closure/call-site.js';
import { Actions } from './actions.js';

export class Saving<T> extends Actions<T> {
  /** Writes a line for each record, and a file for each partition, into a new folder. */
  async saveAsTextFile(path: string): Promise<void> {
    const site = callSite();
    const stagingFolder = resolve(path, '_temporary');
    await mkdir(path);
    await mkdir(stagingFolder);
    const operation = { kind: 'write', write: { format: 'text', stagingFolder } } as const;
    const staged = await this.run<string>('saveAsTextFile', { operation }, site);
    for (const [partition, [file]] of staged.entries())
      await rename(file, join(path, `part-${String(partition).padStart(5, '0')}`));
    await rm(stagingFolder, { recursive: true });
    await writeFile(join(path, '_SUCCESS'), '');
  }
}
