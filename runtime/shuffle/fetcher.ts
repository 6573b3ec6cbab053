import { messageOf } from '../errors.js';
import type { FetchFailure, MapStatus, ShuffleOutput } from '../plan/stage.js';
import { MIB } from '../settings/units.js';
import { viewOf } from '../values/bytes.js';
import type { ShuffleBlockStore } from './block-store.js';
import { BLOCK_BYTES, CHECKSUM_BYTES, segmentChecksum } from './layout.js';
import { PageCache } from './page-cache.js';

const HANDOVER_BYTES = MIB / 2;
const MAX_HANDOVER_SEGMENTS = 512;
const HANDOVERS_AHEAD = 4;

interface Segment {
  status: MapStatus;
  start: number;
  end: number;
}

class BadSegment extends Error {
  constructor(
    readonly status: MapStatus,
    message: string,
    readonly isCorrupt = false,
  ) {
    super(message);
  }
}

/** Reads reducers' input on the I/O thread. */
export class ShuffleFetcher {
  private readonly pages: PageCache;

  constructor(private readonly blocks: ShuffleBlockStore) {
    this.pages = new PageCache(blocks);
  }

  async *fetch(shuffleId: number, output: ShuffleOutput, reducer: number): AsyncGenerator<Uint8Array | FetchFailure> {
    const { statuses, reducers } = output;
    if (!statuses.every((status) => status !== undefined)) {
      return yield { shuffleId, mapTaskIds: [], message: 'Some map output is not there.' };
    }
    const ahead: Promise<Uint8Array>[] = [];
    try {
      for (const segments of handovers(statuses, reducers, reducer)) {
        const reading = this.read(shuffleId, segments, reducer, reducers);
        // It is awaited below, unless an earlier one fails first.
        reading.catch(() => {});
        if (ahead.push(reading) > HANDOVERS_AHEAD) yield await ahead.shift()!;
      }
      while (ahead.length > 0) yield await ahead.shift()!;
    } catch (error) {
      if (!(error instanceof BadSegment)) throw error;
      // Damage shows only when a segment is read, so after one case the whole shuffle is in doubt.
      const others = error.isCorrupt ? statuses.map(({ taskId }) => taskId) : await this.missing(shuffleId, statuses);
      const mapTaskIds = new Set([error.status.taskId, ...others]);
      yield { shuffleId, mapTaskIds: [...mapTaskIds], message: error.message };
    }
  }

  private async read(shuffleId: number, segments: Segment[], reducer: number, reducers: number): Promise<Uint8Array> {
    const parts = await Promise.all(segments.map((segment) => this.readSegment(shuffleId, segment, reducers)));
    const total = segments.reduce((sum, { start, end }) => sum + end - start - CHECKSUM_BYTES, 0);
    const frames = Buffer.allocUnsafeSlow(total);
    let at = 0;
    segments.forEach(({ status, start, end }, i) => {
      const bytes = parts[i];
      const length = end - start - CHECKSUM_BYTES;
      if (bytes.length !== end - start) throw new BadSegment(status, 'A shuffle block is missing.');
      const content = bytes.subarray(0, length);
      if (segmentChecksum(content, status.taskId, reducer) !== viewOf(bytes).getUint32(length, true)) {
        throw new BadSegment(status, 'A shuffle block is corrupt.', true);
      }
      frames.set(content, at);
      at += length;
    });
    return frames;
  }

  private async readSegment(shuffleId: number, { status, start, end }: Segment, reducers: number): Promise<Uint8Array> {
    const source = PageCache.suits(end - start, reducers) ? this.pages : this.blocks;
    const parts: Promise<Uint8Array>[] = [];
    for (let block = Math.floor(start / BLOCK_BYTES); block * BLOCK_BYTES < end; block++) {
      const base = block * BLOCK_BYTES;
      parts.push(source.read(shuffleId, status, block, Math.max(start - base, 0), Math.min(end - base, BLOCK_BYTES)));
    }
    try {
      return parts.length === 1 ? await parts[0] : Buffer.concat(await Promise.all(parts));
    } catch (error) {
      throw new BadSegment(status, `A shuffle block could not be read: ${messageOf(error)}`);
    }
  }

  /** Whatever took one block has often taken many. Finding them one failure at a time would use up the attempts. */
  private async missing(shuffleId: number, statuses: MapStatus[]): Promise<number[]> {
    const checks = statuses.map(async (status) => {
      const blocks = Array.from({ length: Math.ceil(status.offsets.at(-1)! / BLOCK_BYTES) }, (_, block) => block);
      const gone = await Promise.all(blocks.map((block) => this.blocks.isMissing(shuffleId, status, block)));
      return gone.includes(true) ? [status.taskId] : [];
    });
    return (await Promise.all(checks).catch(() => [])).flat();
  }
}

/** The reducer's segments in their fixed order, in groups that are worth one handover to the slot. */
function* handovers(statuses: MapStatus[], reducers: number, reducer: number): Generator<Segment[]> {
  let segments: Segment[] = [];
  let bytes = 0;
  for (const status of statuses) {
    const { offsets } = status;
    for (let at = reducer; at + 1 < offsets.length; at += reducers) {
      if (offsets[at + 1] === offsets[at]) continue;
      segments.push({ status, start: offsets[at], end: offsets[at + 1] });
      bytes += offsets[at + 1] - offsets[at];
      if (bytes < HANDOVER_BYTES && segments.length < MAX_HANDOVER_SEGMENTS) continue;
      yield segments;
      segments = [];
      bytes = 0;
    }
  }
  if (segments.length > 0) yield segments;
}
