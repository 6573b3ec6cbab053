import type { Captured } from '../closure/captured.js';

/** This says how keys are assigned to partitions. */
export type PartitionerPlan =
  | { kind: 'hash'; numPartitions: number }
  /** `bounds` are `numPartitions - 1` ascending keys, as frames. A key equal to a bound goes below it. */
  | { kind: 'range'; numPartitions: number; ascending: boolean; bounds: Uint8Array }
  /** The function's result is taken modulo `numPartitions`. */
  | { kind: 'custom'; numPartitions: number; partitionOf: Captured<(key: unknown) => number> }
  /** It ignores the keys, so the result depends on the order of the input. */
  | { kind: 'roundRobin'; numPartitions: number };

/** Tells whether every key is sure to be in the same partition under both. */
export function samePartitioner(a: PartitionerPlan | undefined, b: PartitionerPlan | undefined): boolean {
  if (!a || !b || a.numPartitions !== b.numPartitions) return false;
  if (a.kind === 'range' && b.kind === 'range') {
    return a.ascending === b.ascending && Buffer.compare(a.bounds, b.bounds) === 0;
  }
  if (a.kind === 'custom' && b.kind === 'custom') return sameCapture(a.partitionOf, b.partitionOf);
  return a.kind === 'hash' && b.kind === 'hash';
}

/** The bytes do not tell which broadcasts a function uses. */
function sameCapture(a: Captured, b: Captured): boolean {
  if (Buffer.compare(a.bytes, b.bytes) !== 0) return false;
  return (a.standIns ?? []).every((standIn, index) => sameCapture(standIn, b.standIns![index]));
}
