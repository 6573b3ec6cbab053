import type { Manifest } from '../../shared/checkpoint/format.js';
import type { PartitionerPlan } from '../../shared/plan/partitioner.js';
import { hadAnotherOrder } from './version-1.js';

/** A custom partitioner is code, which has no stored form. */
export function storedFormOf(partitioner: PartitionerPlan | undefined): Manifest['partitioner'] {
  if (partitioner?.kind === 'hash') return { kind: 'hash' };
  if (partitioner?.kind !== 'range') return undefined;
  const bounds = Buffer.from(partitioner.bounds).toString('base64');
  return { kind: 'range', ascending: partitioner.ascending, bounds };
}

export function partitionerIn({ partitioner, numPartitions, fingerprint }: Manifest): PartitionerPlan | undefined {
  if (partitioner?.kind !== 'range') return partitioner && { kind: 'hash', numPartitions };
  const ranges = { ...partitioner, numPartitions, bounds: new Uint8Array(Buffer.from(partitioner.bounds, 'base64')) };
  // Under today's order, a lookup or a join would seek such keys in the wrong partition.
  return fingerprint.version === undefined && hadAnotherOrder(ranges) ? undefined : ranges;
}
