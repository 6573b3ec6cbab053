import type { Part } from '../checkpoint/format.js';
import { revive } from '../closure/revive.js';
import { scanPartition } from '../io/scan.js';
import { blockIdOf, parentPartitions } from '../plan/node.js';
import type { Operation, RangeSplit } from '../plan/operation.js';
import type { StageDependency, StageNode } from '../plan/stage.js';
import { readFrames } from '../values/frames.js';
import { cached } from './cached.js';
import type { Flow } from './flow.js';
import { aggregate } from './operations/aggregate.js';
import { cogroup, group, sort } from './operations/grouping.js';
import { join } from './operations/join.js';
import { cartesian, concat, mapPartitions } from './operations/partitions.js';
import { range, readShuffle } from './operations/sources.js';
import { count, fold, limit, reduce, write } from './operations/summaries.js';
import type { TaskRun } from './task-run.js';

/** Opens one input of a node. */
export type Input = () => Flow | Promise<Flow>;

type StepNode = StageNode & { operation: Extract<Operation, { kind: 'step' }> };

const checkpoints = () => import('./operations/checkpoints.js');

/** Opens a partition. A node that sums up its input does its work now; the others, when the flow is drained. */
export async function compute(run: TaskRun, last: StageNode, partition: number): Promise<Flow> {
  const steps: StepNode[] = [];
  let node = last;
  while (isPlainStep(node)) {
    steps.push(node);
    node = run.node((node.dependencies[0] as { parent: number }).parent);
  }
  const fromInputs = () => operate(run, node, partition);
  let flow = await (node.storageLevel === 'NONE' ? fromInputs() : cached(run, node, partition, fromInputs));
  for (const step of steps.reverse()) flow = throughStep(flow, step.operation);
  return flow;
}

function isPlainStep(node: StageNode): node is StepNode {
  return node.operation.kind === 'step' && node.dependencies[0].kind === 'oneToOne' && node.storageLevel === 'NONE';
}

function throughStep(flow: Flow, { step, f }: StepNode['operation']): Flow {
  return flow.through({ kind: step, f: revive(f), codeId: f.codeId, site: f.site });
}

async function operate(run: TaskRun, node: StageNode, partition: number): Promise<Flow> {
  const { operation } = node;
  const inputs = node.dependencies.flatMap((dependency) => inputsOf(run, dependency, partition));
  const split = run.task.splits[blockIdOf(node.id, partition)];
  switch (operation.kind) {
    case 'slice':
      return run.flow(readFrames([split as Uint8Array]));
    case 'range':
      return run.flow(range(split as RangeSplit));
    case 'scan':
      return run.flow(await scanPartition(operation.scan, split, run));
    case 'step':
      return throughStep(await inputs[0](), operation);
    case 'partitions':
      return mapPartitions(run, operation.f, partition, inputs);
    case 'concat':
      return concat(run, node, inputs);
    case 'write':
      return run.flow([await write(run, await inputs[0](), operation.write)]);
    case 'fold':
      return run.flow([await fold(await inputs[0](), operation.folder, partition)]);
    case 'reduce':
      return run.flow([await reduce(await inputs[0](), operation.f)]);
    case 'count':
      return run.flow([await count(await inputs[0]())]);
    case 'limit':
      return run.flow([await limit(await inputs[0](), operation.count)]);
    case 'aggregate':
      return aggregate(run, await inputs[0](), operation);
    case 'group':
      return group(run, inputs);
    case 'cogroup':
      return cogroup(run, node, inputs);
    case 'join':
      return join(run, node, inputs, operation);
    case 'sort':
      return sort(run, await inputs[0](), operation.ascending);
    case 'writeCheckpoint':
      return run.flow([await (await checkpoints()).writeCheckpoint(run, await inputs[0](), operation)]);
    case 'readCheckpoint':
      return run.flow((await checkpoints()).readCheckpoint(run, operation, partition, split as Part));
    case 'localCheckpoint':
      throw (await checkpoints()).lostLocalCheckpoint(partition);
    case 'cartesian':
      return cartesian(run, node, inputs);
  }
}

function inputsOf(run: TaskRun, dependency: StageDependency, partition: number): Input[] {
  if (dependency.kind === 'shuffle') return [() => run.flow(readShuffle(run, dependency.shuffleId, partition))];
  const parent = run.node(dependency.parent);
  return parentPartitions(dependency, partition).map((index) => async () => {
    // Unwinds the stack, so that a lineage of any depth can be opened.
    await undefined;
    return compute(run, parent, index);
  });
}
