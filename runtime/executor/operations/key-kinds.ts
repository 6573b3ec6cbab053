import { formatSite } from '../../closure/call-site.js';
import type { StageNode } from '../../plan/stage.js';
import { KeyKind } from '../../values/key-kind.js';
import type { TaskRun } from '../task-run.js';

const ABSENT = (1 << KeyKind.Null) | (1 << KeyKind.Undefined);

/**
 * Warns if the sides of a join have no type of key in common. Such keys land in different partitions, so this
 * looks at what the map tasks saw.
 */
export function warnOfKeyKinds(run: TaskRun, node: StageNode): void {
  if (run.task.partition !== 0) return;
  const sides = node.dependencies
    .map((dependency) =>
      dependency.kind === 'shuffle' ? kindsOfShuffle(run, dependency.shuffleId) : kindsOfNode(run, dependency.parent),
    )
    .filter((kinds) => kinds !== 0);
  if (sides.length < 2 || sides.reduce((shared, kinds) => shared & kinds) !== 0) return;
  const problem = `The sides of the ${node.operator} at ${formatSite(node.site)} have keys of different types`;
  const advice = "Keys such as '7' and 7 never match: convert one side's.";
  run.warn(`key types ${node.id}`, `${problem} (${sides.map(namesOf).join(' and ')}). ${advice}`);
}

function kindsOfShuffle(run: TaskRun, shuffleId: number): number {
  return run.io.call('keyKindsOfShuffle', run.task.taskSetId, shuffleId) & ~ABSENT;
}

/** A side that needs no shuffle kept its partitioner, and so the keys of the shuffle that gave it one. */
function kindsOfNode(run: TaskRun, nodeId: number): number {
  let [dependency] = run.node(nodeId).dependencies;
  while (dependency && dependency.kind !== 'shuffle') [dependency] = run.node(dependency.parent).dependencies;
  return dependency ? kindsOfShuffle(run, dependency.shuffleId) : 0;
}

function namesOf(kinds: number): string {
  const names = Object.values(KeyKind).filter((kind) => typeof kind === 'number' && kinds & (1 << kind));
  return names
    .map((kind) => (kind === KeyKind.Composite ? 'object' : KeyKind[kind as KeyKind].toLowerCase()))
    .join(' or ');
}
