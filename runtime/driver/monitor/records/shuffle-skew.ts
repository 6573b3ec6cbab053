import type { SkewMetrics } from '../../../shared/plan/stage.js';

const MAX_COUNTS = 256;
const COUNTS_KEPT = 64;

export interface KeyCount {
  text: string;
  /** Older event logs do not say which partition a key went to. */
  partition?: number;
  /** This is an estimate, and leaves out the map tasks in which the key was rare. */
  records: number;
}

/** Sums what the map tasks of a stage said of their largest partitions and most frequent keys. */
export class ShuffleSkew {
  /** A partition has at least this many records. */
  readonly partitions = new Map<number, { records: number }>();
  /** Two keys may have the same text, since that is cut short, so the hash is part of their ids. */
  readonly keys = new Map<string, KeyCount>();

  add({ largePartitions = [], heavyKeys = [] }: SkewMetrics): void {
    for (const [partition, records] of largePartitions) addTo(this.partitions, partition, { records });
    for (const [text, records, partition, hash] of heavyKeys) {
      addTo(this.keys, `${partition} ${hash} ${text}`, { text, partition, records });
    }
  }

  merge({ partitions, keys }: ShuffleSkew): void {
    for (const [partition, count] of partitions) addTo(this.partitions, partition, count);
    for (const [id, count] of keys) addTo(this.keys, id, count);
  }
}

function addTo<Id, Count extends { records: number }>(counts: Map<Id, Count>, id: Id, added: Count): void {
  counts.set(id, { ...added, records: added.records + (counts.get(id)?.records ?? 0) });
  if (counts.size <= MAX_COUNTS) return;
  const largestFirst = [...counts].sort((a, b) => b[1].records - a[1].records);
  for (const [smallId] of largestFirst.slice(COUNTS_KEPT)) counts.delete(smallId);
}
