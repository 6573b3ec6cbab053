import type { Dependency, PlanNode } from '../../shared/plan/node.js';

/** This maps each node that a stage's tasks compute to its dependencies. The stage's last node comes first. */
export type StageDependencies = Map<PlanNode, Dependency[]>;

/**
 * Lists a stage's nodes with each union of unions as one. Otherwise every task after a chain of `union` calls would
 * walk the whole chain. It is done for each attempt, since the program may persist or checkpoint an inner union later.
 */
export function flattenUnions(last: PlanNode): StageDependencies {
  const stage: StageDependencies = new Map([[last, flatDependenciesOf(last)]]);
  for (const dependencies of stage.values()) {
    for (const { kind, parent } of dependencies) {
      if (kind !== 'shuffle' && !stage.has(parent)) stage.set(parent, flatDependenciesOf(parent));
    }
  }
  return stage;
}

function flatDependenciesOf(node: PlanNode): Dependency[] {
  if (node.operation.kind !== 'concat') return node.dependencies;
  const flat: Dependency[] = [];
  const stack = node.dependencies.toReversed();
  while (stack.length > 0) {
    const dependency = stack.pop()!;
    if (!leadsToUnionOfSameKind(dependency)) {
      flat.push(dependency);
      continue;
    }
    const offset = dependency.kind === 'range' ? dependency.start : 0;
    for (const inner of dependency.parent.dependencies.toReversed()) {
      stack.push(inner.kind === 'range' ? { ...inner, start: inner.start + offset } : inner);
    }
  }
  return flat;
}

/** A union lays its parents' partitions end to end or, if they share a partitioner, joins them one to one. */
function leadsToUnionOfSameKind({ kind, parent }: Dependency): boolean {
  if (kind !== 'range' && kind !== 'oneToOne') return false;
  if (parent.operation.kind !== 'concat' || parent.storageLevel !== 'NONE') return false;
  return parent.dependencies.length > 0 && parent.dependencies.every((inner) => inner.kind === kind);
}
