import { determinismOf } from './determinism.js';
import type { Dependency, PlanNode } from './node.js';
import type { Operation } from './operation.js';
import type { PartitionerPlan } from './partitioner.js';

/** An operator describes its node with this. The rest of the node is derived from it and from the parents. */
export interface NodeSpec {
  operation: Operation;
  /** By default, the node depends one to one on each parent. */
  dependencies?: Dependency[];
  splits?: unknown[];
  /** By default, the count is that of the splits, the partitioner or the first dependency. */
  numPartitions?: number;
  partitioner?: PartitionerPlan;
  /** This is set if the node's records depend on the order of its input. */
  orderSensitive?: boolean;
  neverSpeculate?: boolean;
}

export function nodeOf(
  identity: Pick<PlanNode, 'id' | 'operator' | 'site'>,
  parents: PlanNode[],
  spec: NodeSpec,
): PlanNode {
  const { operation, splits, partitioner, neverSpeculate, orderSensitive = false } = spec;
  const dependencies = spec.dependencies ?? parents.map((parent) => ({ kind: 'oneToOne', parent }));
  const [first] = dependencies;
  const inherited = first?.kind === 'shuffle' ? first.partitioner.numPartitions : first?.parent.numPartitions;
  return {
    id: identity.id,
    operator: identity.operator,
    site: identity.site,
    numPartitions: spec.numPartitions ?? splits?.length ?? partitioner?.numPartitions ?? inherited,
    partitioner,
    operation,
    dependencies,
    splits,
    determinism: determinismOf(operation, dependencies, orderSensitive),
    storageLevel: 'NONE',
    neverSpeculate,
    orderSensitive,
  };
}
