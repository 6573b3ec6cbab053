import type { MapStatus } from '../plan/stage.js';
import { MIB } from '../settings/units.js';
import type { ShuffleBlockStore } from './block-store.js';
import { BLOCK_BYTES } from './layout.js';

const PAGE_BYTES = 16 * 1024;
const MAX_PAGES = (32 * MIB) / PAGE_BYTES;
const MAX_SEGMENT_BYTES = PAGE_BYTES / 8;
const MIN_REDUCERS = 32;

/**
 * Serves tiny segments from whole pages. The next reducers' segments lie on the same page, so a shuffle of many
 * maps by many reducers costs a command for each page, not for each pair of them.
 */
export class PageCache {
  private readonly pages = new Map<string, Promise<Uint8Array>>();

  constructor(private readonly blocks: ShuffleBlockStore) {}

  static suits(segmentBytes: number, reducers: number): boolean {
    return segmentBytes <= MAX_SEGMENT_BYTES && reducers >= MIN_REDUCERS;
  }

  async read(shuffleId: number, status: MapStatus, block: number, start: number, end: number): Promise<Uint8Array> {
    const base = start - (start % PAGE_BYTES);
    if (end > base + PAGE_BYTES) return this.blocks.read(shuffleId, status, block, start, end);
    const page = await this.page(shuffleId, status, block, base);
    return page.subarray(start - base, end - base);
  }

  private page(shuffleId: number, status: MapStatus, block: number, base: number): Promise<Uint8Array> {
    const key = `${status.taskId}:${block}:${base}`;
    let page = this.pages.get(key);
    if (!page) {
      if (this.pages.size === MAX_PAGES) this.pages.delete(this.pages.keys().next().value!);
      const reading = this.blocks.read(shuffleId, status, block, base, Math.min(base + PAGE_BYTES, BLOCK_BYTES));
      // A copy, since the store's bytes may be a view of a larger buffer.
      page = reading.then((bytes) => new Uint8Array(bytes));
      page.catch(() => this.pages.delete(key));
      this.pages.set(key, page);
    }
    return page;
  }
}
