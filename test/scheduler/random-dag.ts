import { determinismOf } from '../../dist/runtime/shared/plan/determinism.js';

export const SITE = { file: 'dag.ts', line: 1 };

/** Makes plan nodes with shared parents, narrow and wide dependencies, and stages that may differ on a rerun. */
export function randomDag(random) {
  const nodes = [];
  const add = (kind, numPartitions, dependencies) => {
    const operation = { kind };
    const determinism = determinismOf(operation, dependencies, false);
    const id = nodes.length;
    nodes.push({
      id,
      operator: kind,
      site: SITE,
      numPartitions,
      operation,
      dependencies,
      determinism,
      storageLevel: 'NONE',
    });
  };
  const anyNode = () => nodes[Math.max(random(nodes.length), random(nodes.length))];
  let shuffleId = 0;
  const shuffle = (kind, numPartitions) => ({
    kind: 'shuffle',
    shuffleId: shuffleId++,
    parent: anyNode(),
    partitioner: { kind, numPartitions },
  });

  for (let left = 1 + random(2); left > 0; left--) add('parallelize', 1 + random(4), []);
  for (let left = 1 + random(6); left > 0; left--) {
    const count = 1 + random(4);
    const [first, second] = [anyNode(), anyNode()];
    const range = (parent, start) => ({ kind: 'range', parent, start, length: parent.numPartitions });
    const waysToGrow = [
      () => add('step', first.numPartitions, [{ kind: 'oneToOne', parent: first }]),
      () =>
        add('concat', first.numPartitions + second.numPartitions, [
          range(first, 0),
          range(second, first.numPartitions),
        ]),
      () => add('aggregate', count, [shuffle('hash', count)]),
      () => add('join', count, [shuffle('hash', count), shuffle('hash', count)]),
      () => add('concat', count, [shuffle('roundRobin', count)]),
    ];
    const grow = waysToGrow[random(waysToGrow.length)];
    grow();
  }
  return nodes;
}
