import type { NodeSpec } from '../../shared/plan/node-spec.js';
import type { Dependency, PlanNode } from '../../shared/plan/node.js';
import { samePartitioner } from '../../shared/plan/partitioner.js';
import type { Engine } from '../engine/engine.js';
import { Recipe } from '../engine/recipe.js';

export function union(engine: Engine, parents: Recipe[]): Recipe {
  return new Recipe(engine, engine.operatorName('union'), parents, unionSpec, engine.callSite());
}

function unionSpec(all: PlanNode[]): NodeSpec {
  const operation = { kind: 'concat' } as const;
  const parents = all.filter((parent) => parent.numPartitions > 0);
  const partitioner = parents[0]?.partitioner;
  if (partitioner && parents.every((parent) => samePartitioner(parent.partitioner, partitioner))) {
    return { operation, partitioner, dependencies: parents.map((parent) => ({ kind: 'oneToOne', parent })) };
  }
  const dependencies: Dependency[] = [];
  let numPartitions = 0;
  for (const parent of parents) {
    dependencies.push({ kind: 'range', parent, start: numPartitions, length: parent.numPartitions });
    numPartitions += parent.numPartitions;
  }
  return { operation, dependencies, numPartitions };
}
