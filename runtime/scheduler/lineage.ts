// Walks within one stage. They use loops and visit each node once, so a lineage may be deep or shared.
import { determinismThrough } from '../plan/determinism.js';
import { blockIdOf, parentPartitions, type PlanNode, type ShuffleDependency } from '../plan/node.js';
import type { StageNode, Task } from '../plan/stage.js';
import type { CacheTracker } from './cache-tracker.js';

/** The nodes of the stage that ends in `last`, which comes first. The walk does not go behind a node that `cuts`. */
export function nodesOfStage(last: PlanNode, cuts?: (node: PlanNode) => boolean): PlanNode[] {
  const nodes = new Set([last]);
  for (const node of nodes) {
    if (cuts?.(node)) continue;
    for (const dependency of node.dependencies) if (dependency.kind !== 'shuffle') nodes.add(dependency.parent);
  }
  return [...nodes];
}

export function shufflesReadBy(nodes: PlanNode[]): ShuffleDependency[] {
  return [...new Set(nodes.flatMap((node) => node.dependencies.filter((dependency) => dependency.kind === 'shuffle')))];
}

/** Whether a rerun of the shuffle's map tasks may give a reducer other records. */
export function isIndeterminate(shuffle: ShuffleDependency): boolean {
  return determinismThrough(shuffle) === 'indeterminate';
}

export function stageNodeOf({ id, operator, site, operation, storageLevel, dependencies }: PlanNode): StageNode {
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

/** What one task reads: its sources' splits, and where its cached partitions are, nearest to `last` first. */
export function inputsOfTask(
  last: PlanNode,
  partition: number,
  cache: CacheTracker,
): Pick<Task, 'splits' | 'cachedAt'> {
  const inputs: Pick<Task, 'splits' | 'cachedAt'> = { splits: {} };
  const reached = new Map([[blockIdOf(last.id, partition), { node: last, index: partition }]]);
  for (const [blockId, { node, index }] of reached) {
    if (node.splits) inputs.splits[blockId] = node.splits[index];
    const holder = cache.holderOf(node, index);
    if (holder) (inputs.cachedAt ??= {})[blockId] = holder;
    for (const dependency of node.dependencies) {
      if (dependency.kind === 'shuffle') continue;
      const { parent } = dependency;
      for (const each of parentPartitions(dependency, index))
        reached.set(blockIdOf(parent.id, each), { node: parent, index: each });
    }
  }
  return inputs;
}
