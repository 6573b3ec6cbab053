// A map task's output is one run of bytes. Each flush of its writer adds a segment for every reducer, so segment
// `flush * reducers + reducer` belongs to `reducer`. Only the driver knows where all segments lie, and it tells each
// task where its own do.
import { ByteReader, ByteWriter } from '../values/bytes.js';

/** Only every so many segments have their offset stored. That of another is found by adding up sizes. */
const SEGMENTS_PER_OFFSET = 32;

/** An index says where the segments of one map task lie. */
export interface SegmentIndex {
  /** The array is the narrowest that holds the largest size. */
  sizes: Uint8Array | Uint16Array | Uint32Array;
  offsets: Float64Array;
}

export function indexSegments(sizes: number[]): SegmentIndex {
  const offsets = new Float64Array(Math.ceil(sizes.length / SEGMENTS_PER_OFFSET));
  let offset = 0;
  let largest = 0;
  for (let segment = 0; segment < sizes.length; segment++) {
    if (segment % SEGMENTS_PER_OFFSET === 0) offsets[segment / SEGMENTS_PER_OFFSET] = offset;
    offset += sizes[segment];
    largest = Math.max(largest, sizes[segment]);
  }
  if (largest < 2 ** 8) return { sizes: new Uint8Array(sizes), offsets };
  return { sizes: largest < 2 ** 16 ? new Uint16Array(sizes) : new Uint32Array(sizes), offsets };
}

function offsetOf({ sizes, offsets }: SegmentIndex, segment: number): number {
  const known = Math.floor(segment / SEGMENTS_PER_OFFSET);
  let offset = offsets[known];
  for (let earlier = known * SEGMENTS_PER_OFFSET; earlier < segment; earlier++) offset += sizes[earlier];
  return offset;
}

/** A task asks the driver on this topic where its input lies. The answer is what `locateSegments` gives. */
export const SEGMENTS_TOPIC = 'segments';

export interface SegmentsQuestion {
  taskSetId: number;
  shuffleId: number;
  reducer: number;
  /** The task reads the output of these map partitions. Without it, the task reads that of all. */
  maps?: { start: number; end: number };
}

/** Lists the reducer's segments that are not empty, in the order of the map partitions, in about 6 bytes each. */
export function locateSegments(
  statuses: { segments: SegmentIndex }[],
  reducers: number,
  { reducer, maps = { start: 0, end: statuses.length } }: Pick<SegmentsQuestion, 'reducer' | 'maps'>,
): Uint8Array {
  const out = new ByteWriter();
  let previousMap = 0;
  for (let map = maps.start; map < maps.end; map++) {
    const { segments } = statuses[map];
    for (let segment = reducer; segment < segments.sizes.length; segment += reducers) {
      if (segments.sizes[segment] === 0) continue;
      out.varint(map - previousMap);
      out.varint(offsetOf(segments, segment));
      out.varint(segments.sizes[segment]);
      previousMap = map;
    }
  }
  return out.copy();
}

export interface SegmentLocation {
  map: number;
  start: number;
  end: number;
}

export function* readLocations(located: Uint8Array): Generator<SegmentLocation> {
  const input = new ByteReader(located);
  let map = 0;
  while (!input.done) {
    map += input.varint();
    const start = input.varint();
    yield { map, start, end: start + input.varint() };
  }
}
