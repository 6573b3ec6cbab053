import { crc32 } from 'node:zlib';
import { messageOf } from '../../shared/errors.js';
import { readLocations, type SegmentLocation, type SegmentsQuestion } from '../../shared/plan/segments.js';
import type { FetchFailure, MapOutput, ShuffleInput } from '../../shared/plan/stage.js';
import { MIB } from '../../shared/settings/units.js';
import type { ShuffleBlockStore } from './block-store.js';
import { BLOCK_BYTES, CHECKSUM_BYTES, checksumSeed } from './block-format.js';
import { PageCache, type ReadRange } from './page-cache.js';

/** A chunk is the segments that go to the slot in one message. */
const CHUNK_BYTES = MIB / 2;
const MAX_SEGMENTS_PER_CHUNK = 512;
const CHUNKS_READ_AHEAD = 4;

/** This is what one reducer reads from. */
interface Source {
  reducer: number;
  outputs: MapOutput[];
  readRange: ReadRange;
}

class BadSegment extends Error {
  constructor(
    readonly output: MapOutput,
    message: string,
    readonly isCorrupt = false,
  ) {
    super(message);
  }
}

/** Reads reducers' input on the I/O thread. */
export class ShuffleFetcher {
  private readonly pages: PageCache;

  constructor(
    private readonly blocks: ShuffleBlockStore,
    private readonly askDriver: (question: SegmentsQuestion) => Promise<unknown>,
  ) {
    this.pages = new PageCache(blocks);
  }

  async *fetch(
    question: SegmentsQuestion,
    { outputs, reducers }: ShuffleInput,
  ): AsyncGenerator<Uint8Array | FetchFailure> {
    const { shuffleId, reducer } = question;
    if (!outputs) return yield { shuffleId, mapTaskIds: [], message: 'Some map output is not there.' };
    const located = (await this.askDriver(question)) as Uint8Array;
    const source = { reducer, outputs, readRange: this.pages.readerOf(shuffleId, outputs.length, reducers) };
    const ahead: Promise<Uint8Array>[] = [];
    try {
      for (const segments of inChunks(readLocations(located))) {
        const reading = readChunk(source, segments);
        // The read is awaited below, unless an earlier one fails first. Its rejection must then not go unhandled.
        reading.catch(() => {});
        ahead.push(reading);
        if (ahead.length > CHUNKS_READ_AHEAD) yield await ahead.shift()!;
      }
      while (ahead.length > 0) yield await ahead.shift()!;
    } catch (error) {
      if (!(error instanceof BadSegment)) throw error;
      // Corruption shows only when a segment is read, so after one case every map task of the shuffle is run again.
      const others = error.isCorrupt
        ? outputs.map(({ taskId }) => taskId)
        : await this.mapTasksWithMissingBlocks(shuffleId, outputs);
      const mapTaskIds = new Set([error.output.taskId, ...others]);
      yield { shuffleId, mapTaskIds: [...mapTaskIds], message: error.message };
    }
  }

  /**
   * Checks all blocks of the shuffle. Whatever lost one block has often lost many, and finding them one fetch failure
   * at a time would use up the stage's attempts.
   */
  private async mapTasksWithMissingBlocks(shuffleId: number, outputs: MapOutput[]): Promise<number[]> {
    const checks = outputs.map(async (output) => {
      const blocks = Array.from({ length: Math.ceil(output.bytes / BLOCK_BYTES) }, (_, block) => block);
      const gone = await Promise.all(blocks.map((block) => this.blocks.isMissing(shuffleId, output, block)));
      return gone.includes(true) ? [output.taskId] : [];
    });
    return (await Promise.all(checks).catch(() => [])).flat();
  }
}

function* inChunks(locations: Iterable<SegmentLocation>): Generator<SegmentLocation[]> {
  let segments: SegmentLocation[] = [];
  let bytes = 0;
  for (const segment of locations) {
    segments.push(segment);
    bytes += segment.end - segment.start;
    if (bytes < CHUNK_BYTES && segments.length < MAX_SEGMENTS_PER_CHUNK) continue;
    yield segments;
    segments = [];
    bytes = 0;
  }
  if (segments.length > 0) yield segments;
}

/** Gives the segments end to end, verified and without their checksums. */
async function readChunk(source: Source, segments: SegmentLocation[]): Promise<Uint8Array> {
  const parts = await Promise.all(segments.map((segment) => readSegment(source, segment)));
  const total = segments.reduce((sum, { start, end }) => sum + end - start - CHECKSUM_BYTES, 0);
  const chunk = Buffer.allocUnsafeSlow(total);
  let at = 0;
  segments.forEach(({ map, start, end }, i) => {
    const output = source.outputs[map];
    const bytes = parts[i];
    if (bytes.length !== end - start) throw new BadSegment(output, 'A shuffle block is missing.');
    const content = bytes.subarray(0, -CHECKSUM_BYTES);
    if (crc32(content, checksumSeed(output.taskId, source.reducer)) !== checksumAtEndOf(bytes)) {
      throw new BadSegment(output, 'A shuffle block is corrupt.', true);
    }
    chunk.set(content, at);
    at += content.length;
  });
  return chunk;
}

/** A DataView for each tiny segment would cost more than its checksum does. */
function checksumAtEndOf(bytes: Uint8Array): number {
  const at = bytes.length - CHECKSUM_BYTES;
  return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
}

async function readSegment({ outputs, readRange }: Source, { map, start, end }: SegmentLocation): Promise<Uint8Array> {
  const parts: Promise<Uint8Array>[] = [];
  for (let block = Math.floor(start / BLOCK_BYTES); block * BLOCK_BYTES < end; block++) {
    const base = block * BLOCK_BYTES;
    parts.push(readRange(outputs[map], block, Math.max(start - base, 0), Math.min(end - base, BLOCK_BYTES)));
  }
  try {
    return parts.length === 1 ? await parts[0] : Buffer.concat(await Promise.all(parts));
  } catch (error) {
    throw new BadSegment(outputs[map], `A shuffle block could not be read: ${messageOf(error)}`);
  }
}
