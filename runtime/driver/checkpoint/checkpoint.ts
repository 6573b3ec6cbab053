import type { Place } from '../../shared/checkpoint/place.js';
import type { NodeSpec } from '../../shared/plan/node-spec.js';
import type { PlanNode } from '../../shared/plan/node.js';

/** An RDD's recipe holds its checkpoint in this form, whether that is reliable or local. */
export interface Checkpoint {
  /** A local checkpoint has no place. */
  readonly place?: Place;
  /** This is called before the lineage is planned. If it gives a spec, the lineage is not planned at all. */
  replacementForLineage?(): Promise<NodeSpec | undefined>;
  /** This is called once, when the recipe has its node. */
  attachTo(node: PlanNode): void;
}

/** A checkpoint needs this much of the recipe that it stores. */
export interface CheckpointTarget {
  readonly id: number;
  readonly node?: PlanNode;
  readonly checkpoint?: Checkpoint;
  setCheckpoint(checkpoint: Checkpoint): void;
  label(labels: Pick<PlanNode, 'storageLevel'>): void;
  helperNode(parents: PlanNode[], spec: NodeSpec): PlanNode;
}

export function isCheckpointed({ node }: CheckpointTarget): boolean {
  return node?.operation.kind === 'readCheckpoint' || node?.operation.kind === 'localCheckpoint';
}
