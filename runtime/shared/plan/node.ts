import type { CallSite } from '../closure/call-site.js';
import type { Combiner, Operation } from './operation.js';
import type { PartitionerPlan } from './partitioner.js';
import type { StorageLevel } from './storage-level.js';

/**
 * This says what a rerun of a partition gives: the same records in the same order (`determinate`), the same records in
 * any order (`unordered`), or perhaps other records (`indeterminate`).
 */
export type Determinism = 'determinate' | 'unordered' | 'indeterminate';

/** A node is an RDD with its partitions resolved. */
export interface PlanNode {
  readonly id: number;
  /** This names the operator that the user called. */
  readonly operator: string;
  readonly site: CallSite;
  readonly numPartitions: number;
  readonly partitioner?: PartitionerPlan;
  operation: Operation;
  dependencies: Dependency[];
  /** For a source, these say what each partition reads. */
  splits?: unknown[];
  determinism: Determinism;
  /** This is set if its records depend on the order of its input. */
  readonly orderSensitive?: boolean;
  storageLevel: StorageLevel;
  /** The name comes from `setName`. */
  name?: string;
  /** This is set if its tasks have effects that should not happen twice at once. */
  readonly neverSpeculate?: boolean;
}

/** `Parent` is a node on the driver, and a node's id in a stage's plan. */
export type NarrowDependency<Parent = PlanNode> =
  | { kind: 'oneToOne'; parent: Parent }
  /** The parent's `length` partitions are the child's from `start` on. */
  | { kind: 'range'; parent: Parent; start: number; length: number }
  /** This lists, for each partition of the child, those of the parent that it reads. */
  | { kind: 'listed'; parent: Parent; partitions: number[][] };

export interface ShufflePlan {
  shuffleId: number;
  partitioner: PartitionerPlan;
  /** The combiner merges values on the map side. */
  combiner?: Combiner;
}

export interface ShuffleDependency extends ShufflePlan {
  kind: 'shuffle';
  parent: PlanNode;
}

export type Dependency = NarrowDependency | ShuffleDependency;

export function parentPartitions<Parent>(dependency: NarrowDependency<Parent>, partition: number): number[] {
  switch (dependency.kind) {
    case 'oneToOne':
      return [partition];
    case 'range': {
      const offset = partition - dependency.start;
      return offset >= 0 && offset < dependency.length ? [offset] : [];
    }
    case 'listed':
      return dependency.partitions[partition];
  }
}

/** Names one partition of one node: in a task's splits, and as a cached block. */
export function blockIdOf(nodeId: number, partition: number): string {
  return `rdd_${nodeId}_${partition}`;
}

export function parseBlockId(blockId: string): { nodeId: number; partition: number } {
  const [, nodeId, partition] = blockId.split('_');
  return { nodeId: Number(nodeId), partition: Number(partition) };
}

export function lineageOf(last: PlanNode, stopsAt: (node: PlanNode) => boolean = () => false): Set<PlanNode> {
  const nodes = new Set([last]);
  for (const node of nodes) {
    if (stopsAt(node)) continue;
    for (const { parent } of node.dependencies) nodes.add(parent);
  }
  return nodes;
}
