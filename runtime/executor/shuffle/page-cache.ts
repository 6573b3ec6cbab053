import type { MapOutput } from '../../shared/plan/stage.js';
import { MIB } from '../../shared/settings/units.js';
import type { ShuffleBlockStore } from './block-store.js';
import { BLOCK_BYTES } from './block-format.js';

const CAPACITY_BYTES = 32 * MIB;
const MAX_PAGE_BYTES = 16 * 1024;
const MIN_SEGMENTS_PER_PAGE = 8;
const MIN_REDUCERS = 32;

/** Reads a range of one block of a map task's output. */
export type ReadRange = (output: MapOutput, block: number, start: number, end: number) => Promise<Uint8Array>;

/**
 * Serves tiny segments from whole pages of a block. The next reducers' segments lie on the same page, so a shuffle with
 * many maps and many reducers costs one Redis command for each page, not one for each map and reducer.
 */
export class PageCache {
  private readonly pages = new Map<string, { size: number; bytes: Promise<Uint8Array> }>();
  private usedBytes = 0;

  constructor(private readonly blocks: ShuffleBlockStore) {}

  /** Makes the reader of one shuffle. It goes past the cache for a range that is too large to gain from it. */
  readerOf(shuffleId: number, maps: number, reducers: number): ReadRange {
    const readDirectly: ReadRange = (...range) => this.blocks.read(shuffleId, ...range);
    if (reducers < MIN_REDUCERS) return readDirectly;
    // Unless two pages of every map task fit, each would be evicted before the next reducer came to it.
    const size = Math.min(MAX_PAGE_BYTES, Math.floor(CAPACITY_BYTES / (2 * maps)));
    return (output, block, start, end) => {
      const base = start - (start % size);
      const isOnOnePage = end <= base + size;
      if (!isOnOnePage || (end - start) * MIN_SEGMENTS_PER_PAGE > size) return readDirectly(output, block, start, end);
      const key = `${output.taskId}:${block}:${base}`;
      let page = this.pages.get(key)?.bytes;
      page ??= this.add(key, size, readDirectly(output, block, base, Math.min(base + size, BLOCK_BYTES)));
      return page.then((bytes) => bytes.subarray(start - base, end - base));
    };
  }

  private add(key: string, size: number, reading: Promise<Uint8Array>): Promise<Uint8Array> {
    // A quarter is freed at once, since a Map finds its first entry slowly after many deletions.
    if (this.usedBytes + size > CAPACITY_BYTES) this.shrinkTo(0.75 * CAPACITY_BYTES);
    // The bytes are copied, since they may be a view that keeps a larger buffer alive.
    const bytes = reading.then((read) => new Uint8Array(read));
    bytes.catch(() => this.remove(key));
    this.pages.set(key, { size, bytes });
    this.usedBytes += size;
    return bytes;
  }

  private shrinkTo(bytes: number): void {
    for (const key of this.pages.keys()) {
      if (this.usedBytes <= bytes) return;
      this.remove(key);
    }
  }

  private remove(key: string): void {
    this.usedBytes -= this.pages.get(key)?.size ?? 0;
    this.pages.delete(key);
  }
}
