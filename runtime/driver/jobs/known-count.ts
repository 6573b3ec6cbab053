import type { PlanNode } from '../../shared/plan/node.js';
import type { RangeSplit } from '../../shared/plan/operation.js';

/** Gives the number of records in the partitions if it is known without a job, as it is for a mapped `sc.range`. */
export function knownCount(last: PlanNode, partitions: number[]): number | undefined {
  let node = last;
  while (node.operation.kind === 'step' && node.operation.step === 'map') node = node.dependencies[0].parent;
  if (node.operation.kind !== 'range') return undefined;
  const splits = node.splits as RangeSplit[];
  return partitions.reduce((sum, partition) => sum + splits[partition].count, 0);
}
