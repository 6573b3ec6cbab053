// Tables that grow by an id are stored in about the order of that id. Their row groups then fall into ranges of keys.
import type { KeySpan, SizedKeySpan } from '../../query/file-table.js';
import { sum } from './relation.js';
import { evenSpans } from './task-sizes.js';

/** A row group on the edge of two ranges is read for both. Up to this many times its share, a range beats an exchange. */
const MAX_READ_FACTOR = 2;

/**
 * Gives the keys at which the second and all later ranges start. It gives undefined if the row groups are not ordered
 * well enough for about `count` ranges.
 */
export function boundsFor(rowGroups: SizedKeySpan[], count: number): bigint[] | undefined {
  const sorted = rowGroups.toSorted((a, b) => Number(a.lowest - b.lowest));
  const sizes = sorted.map(({ bytes }) => bytes);
  const starts = evenSpans(sizes, count).map(({ start }) => sorted[start].lowest);
  const bounds = [...new Set(starts)].slice(1);
  if (bounds.length === 0) return undefined;

  const maxBytes = (MAX_READ_FACTOR * sum(sizes)) / count;
  const bytesOfRanges = new Array<number>(bounds.length + 1).fill(0);
  for (const rowGroup of rowGroups) {
    for (const range of rangesOf(rowGroup, bounds)) {
      bytesOfRanges[range] += rowGroup.bytes;
      if (bytesOfRanges[range] > maxBytes) return undefined;
    }
  }
  return bounds;
}

/** Gives, for each range, the places of the row groups that may hold a row of it. */
export function rowGroupsByRange(rowGroups: KeySpan[], bounds: bigint[]): number[][] {
  const places = Array.from({ length: bounds.length + 1 }, (): number[] => []);
  for (const [place, rowGroup] of rowGroups.entries()) {
    for (const range of rangesOf(rowGroup, bounds)) places[range].push(place);
  }
  return places;
}

/** Gives the condition that the rows of one range meet. `key` is SQL. Null belongs to the first range. */
export function conditionOf(key: string, range: number, bounds: bigint[]): string {
  if (range === 0) return `${key} < ${bounds[0]} OR ${key} IS NULL`;
  const from = `${key} >= ${bounds[range - 1]}`;
  return range === bounds.length ? from : `${from} AND ${key} < ${bounds[range]}`;
}

function* rangesOf({ lowest, highest, mayHaveNulls }: KeySpan, bounds: bigint[]): Generator<number> {
  const first = rangeOf(lowest, bounds);
  const last = rangeOf(highest, bounds);
  if (mayHaveNulls && first > 0) yield 0;
  for (let range = first; range <= last; range++) yield range;
}

function rangeOf(key: bigint, bounds: bigint[]): number {
  let low = 0;
  let high = bounds.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (key < bounds[middle]) high = middle;
    else low = middle + 1;
  }
  return low;
}
