// These functions walk the nodes of one stage. They use loops and visit each node once, so a lineage may be deep or
// shared.
import { determinismThrough } from '../../shared/plan/determinism.js';
import {
  blockIdOf,
  parentPartitions,
  type Dependency,
  type PlanNode,
  type ShuffleDependency,
} from '../../shared/plan/node.js';
import type { StageNode, Task } from '../../shared/plan/stage.js';
import type { CacheTracker } from './cache-tracker.js';
import type { StageDependencies } from './flatten-unions.js';

/**
 * Lists the nodes of the stage that ends in `last`, which comes first. It skips the parents of any node that `stopsAt`
 * accepts.
 */
export function nodesOfStage(last: PlanNode, stopsAt?: (node: PlanNode) => boolean): PlanNode[] {
  const nodes = new Set([last]);
  for (const node of nodes) {
    if (stopsAt?.(node)) continue;
    for (const dependency of node.dependencies) if (dependency.kind !== 'shuffle') nodes.add(dependency.parent);
  }
  return [...nodes];
}

export function shufflesReadBy(nodes: PlanNode[]): ShuffleDependency[] {
  return [...new Set(nodes.flatMap((node) => node.dependencies.filter((dependency) => dependency.kind === 'shuffle')))];
}

/** Tells whether a rerun of the shuffle's map tasks may give a reducer other records. */
export function isIndeterminate(shuffle: ShuffleDependency): boolean {
  return determinismThrough(shuffle) === 'indeterminate';
}

export function stageNodeOf(
  { id, operator, site, operation, storageLevel }: PlanNode,
  dependencies: Dependency[],
): StageNode {
  return {
    id,
    operator,
    site,
    operation,
    storageLevel,
    dependencies: dependencies.map((dependency) =>
      dependency.kind === 'shuffle'
        ? { kind: 'shuffle', shuffleId: dependency.shuffleId }
        : { ...dependency, parent: dependency.parent.id },
    ),
  };
}

/**
 * Finds what one task reads: its sources' splits, and the holders of its cached partitions, nearest to the end first.
 */
export function inputsOfTask(
  stage: StageDependencies,
  partition: number,
  cache: CacheTracker,
): Pick<Task, 'splits' | 'cachedAt'> {
  const inputs: Pick<Task, 'splits' | 'cachedAt'> = { splits: {} };
  const [last] = stage.keys();
  const reached = new Map([[blockIdOf(last.id, partition), { node: last, index: partition }]]);
  for (const [blockId, { node, index }] of reached) {
    if (node.splits) inputs.splits[blockId] = node.splits[index];
    const holder = cache.holderOf(node, index);
    if (holder) {
      inputs.cachedAt ??= {};
      inputs.cachedAt[blockId] = holder;
    }
    for (const dependency of stage.get(node)!) {
      if (dependency.kind === 'shuffle') continue;
      const { parent } = dependency;
      for (const parentIndex of parentPartitions(dependency, index)) {
        reached.set(blockIdOf(parent.id, parentIndex), { node: parent, index: parentIndex });
      }
    }
  }
  return inputs;
}
