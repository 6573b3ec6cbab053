// The first release stored fingerprints of version 1. Its checkpoints are reused, except in the cases here, where
// equal fingerprints do not prove equal records.
import type { PlanNode } from '../../shared/plan/node.js';
import type { PartitionerPlan } from '../../shared/plan/partitioner.js';
import { decodeRecords } from '../../shared/values/frames.js';
import { partsByPath } from '../../shared/values/key-paths.js';
import { definesItsOwnOrder } from '../../shared/values/order.js';

export function dependsOnWhatVersion1Missed(node: PlanNode): boolean {
  return assignsColumnsByPosition(node) || hadAnotherOrder(node.partitioner);
}

/** Version 1 ignored the order of columns, which decides what each one holds if the file has no header. */
function assignsColumnsByPosition({ operation }: PlanNode): boolean {
  if (operation.kind !== 'scan' || operation.scan.format !== 'csv') return false;
  const { header, columns = {} } = operation.scan.dialect;
  return header === false && Object.keys(columns).length > 1;
}

/** The first release sorted all bigints after all numbers, and every object by its fields. */
export function hadAnotherOrder(partitioner: PartitionerPlan | undefined): boolean {
  if (partitioner?.kind !== 'range') return false;
  const parts = decodeRecords(partitioner.bounds).flatMap((bound) => [...partsByPath(bound)]);
  const pathsOfBigints = new Set(parts.filter(([, part]) => typeof part === 'bigint').map(([path]) => path));
  return parts.some(([path, part]) =>
    typeof part === 'object' ? definesItsOwnOrder(part) : typeof part === 'number' && pathsOfBigints.has(path),
  );
}
