import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../errors.js';
import { explainFullDisk } from '../disk/full-disk.js';
import type { Creation, SharedStore } from './shared-store.js';

/** Keeps a file for each key. It is the shared store of local mode, and also holds an executor's overflow blocks. */
export class FolderStore implements SharedStore {
  private folderCreated?: Promise<unknown>;

  constructor(private readonly folder: string) {}

  async put(key: string, bytes: Uint8Array): Promise<boolean> {
    await this.write(key, bytes, 'w');
    return true;
  }

  async create(key: string, bytes: Uint8Array): Promise<Creation> {
    try {
      await this.write(key, bytes, 'wx');
      return 'created';
    } catch (error) {
      if (hasCode(error, 'EEXIST')) return 'exists';
      throw error;
    }
  }

  async getRange(key: string, start: number, end: number): Promise<Uint8Array> {
    const file = await open(this.pathOf(key)).catch((error: unknown) => {
      if (!hasCode(error, 'ENOENT')) throw error;
    });
    if (!file) return new Uint8Array();
    try {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  }

  async has(key: string): Promise<boolean> {
    return existsSync(this.pathOf(key));
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    return (await this.has(key)) ? readFile(this.pathOf(key)) : undefined;
  }

  async list(prefix: string): Promise<string[]> {
    if (!existsSync(this.folder)) return [];
    return (await readdir(this.folder)).map(decodeURIComponent).filter((key) => key.startsWith(prefix));
  }

  remove(key: string): Promise<void> {
    return rm(this.pathOf(key), { force: true });
  }

  async removePrefix(prefix: string): Promise<void> {
    await Promise.all((await this.list(prefix)).map((key) => this.remove(key)));
  }

  close(): void {}

  private async write(key: string, bytes: Uint8Array, flag: 'w' | 'wx'): Promise<void> {
    try {
      this.folderCreated ??= mkdir(this.folder, { recursive: true });
      await this.folderCreated;
      await writeFile(this.pathOf(key), bytes, { flag });
    } catch (error) {
      throw explainFullDisk(error, this.folder);
    }
  }

  private pathOf(key: string): string {
    return join(this.folder, encodeURIComponent(key));
  }
}
