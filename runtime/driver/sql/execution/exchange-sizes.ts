import type { MapStatus } from '../../../shared/plan/stage.js';
import { sum } from '../planner/relations/relation.js';

/** Parquet's encodings can shrink a value to a few bits, and in memory it takes about this much. */
const MIN_BYTES_PER_VALUE = 8;

/** Estimates how large each bucket of a map task's output is once it is decoded. */
export function decodedSizes({ exchange }: MapStatus, columnCount: number): number[] {
  const { rows, bucketBytes } = exchange!;
  const growth = Math.max(1, (rows * columnCount * MIN_BYTES_PER_VALUE) / Math.max(1, sum(bucketBytes)));
  return bucketBytes.map((bytes) => bytes * growth);
}
