import type { CallSite } from '../closure/call-site.js';
import type { Combiner, Operation } from './operation.js';
import type { PartitionerPlan } from './partitioner.js';
import type { StorageLevel } from './storage-level.js';

/** What a rerun of a partition gives: the same records in the same order, in some order, or other records. */
export type Determinism = 'determinate' | 'unordered' | 'indeterminate';

/** An RDD with its partitions resolved. */
export interface PlanNode {
  readonly id: number;
  /** The operator that the user called. */
  readonly operator: string;
  readonly site: CallSite;
  readonly numPartitions: number;
  readonly partitioner?: PartitionerPlan;
  operation: Operation;
  dependencies: Dependency[];
  /** For a source, what each partition reads. */
  splits?: unknown[];
  determinism: Determinism;
  /** Its records depend on the order of its input. */
  readonly orderSensitive?: boolean;
  storageLevel: StorageLevel;
  /** From `setName`. */
  name?: string;
  /** Its tasks have effects that should not happen twice at once. */
  readonly neverSpeculate?: boolean;
}

/** `Parent` is a node on the driver, and a node's id in a stage's plan. */
export type NarrowDependency<Parent = PlanNode> =
  | { kind: 'oneToOne'; parent: Parent }
  /** The parent's `length` partitions are the child's from `start` on. */
  | { kind: 'range'; parent: Parent; start: number; length: number }
  /** For each partition of the child, those of the parent that it reads. */
  | { kind: 'listed'; parent: Parent; partitions: number[][] };

export interface ShufflePlan {
  shuffleId: number;
  partitioner: PartitionerPlan;
  /** Combines values on the map side. */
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
  for (const node of nodes) if (!stopsAt(node)) for (const { parent } of node.dependencies) nodes.add(parent);
  return nodes;
}
