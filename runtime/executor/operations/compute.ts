import type { Part } from '../../shared/checkpoint/format.js';
import { revive } from '../../shared/closure/revive.js';
import { scanPartition } from '../../shared/formats/scan.js';
import { blockIdOf, parentPartitions, type ShufflePlan } from '../../shared/plan/node.js';
import type { Operation, RangeSplit } from '../../shared/plan/operation.js';
import type { StageDependency, StageNode } from '../../shared/plan/stage.js';
import { readFrames } from '../../shared/values/frames.js';
import { cached } from './cached.js';
import type { Flow } from '../pipeline/flow.js';
import { aggregate } from './aggregate.js';
import { cogroup, group, sort } from './grouping.js';
import { join } from './join.js';
import { cartesian, concat, mapPartitions } from './partitions.js';
import { range, ShuffleFlow } from './sources.js';
import { count, fold, limit, reduce, sampleKeys, write } from './summaries.js';
import type { TaskRun } from '../pipeline/task-run.js';
import type { FragmentOperation, FragmentSplit } from '../../shared/sql/fragments/fragment.js';
import type { FragmentTask } from '../sql/fragments/run-fragment.js';

/** Opens one input of a node. */
export type Input = () => Flow | Promise<Flow>;

type StepNode = StageNode & { operation: Extract<Operation, { kind: 'step' }> };

const checkpoints = () => import('./checkpoints.js');
const fragments = () => import('../sql/fragments/run-fragment.js');

/** Opens a partition. A node that sums up its input does its work now. Others do it when the flow is drained. */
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
  const { codeId, site, isStateless, literalResult } = f;
  return flow.through({ kind: step, f: revive(f), codeId, site, isStateless, literalResult });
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
    case 'sampleKeys':
      return run.flow([await sampleKeys(await inputs[0](), operation.size, partition, node.site)]);
    case 'count':
      return run.flow([await count(await inputs[0]())]);
    case 'limit':
      return run.flow(limit(await inputs[0](), operation.count));
    case 'aggregate':
      return aggregate(run, await inputs[0](), operation);
    case 'group':
      return group(run, inputs);
    case 'cogroup':
      return cogroup(run, node, inputs);
    case 'join':
      return join(run, node, inputs, operation);
    case 'sort':
      return sort(run, node, await inputs[0](), operation);
    case 'writeCheckpoint':
      return run.flow([await (await checkpoints()).writeCheckpoint(run, await inputs[0](), operation)]);
    case 'readCheckpoint':
      return run.flow((await checkpoints()).readCheckpoint(run, operation, partition, split as Part));
    case 'localCheckpoint':
      throw (await checkpoints()).lostLocalCheckpoint(partition);
    case 'sql':
      return (await fragments()).runFragment(fragmentTaskOf(run, node, operation, partition));
    case 'cartesian':
      return cartesian(run, node, inputs);
  }
}

/** Runs a stage of a query. DuckDB divides its rows among the reducers, so they never become records. */
export async function computeExchange(
  run: TaskRun,
  node: StageNode,
  operation: FragmentOperation,
  shuffle: ShufflePlan,
) {
  const task = fragmentTaskOf(run, node, operation, run.task.partition);
  return (await fragments()).runFragmentIntoExchange(task, shuffle.shuffleId, shuffle.partitioner.numPartitions);
}

function fragmentTaskOf(run: TaskRun, node: StageNode, operation: FragmentOperation, partition: number): FragmentTask {
  return {
    run,
    operation,
    dependencies: node.dependencies,
    split: run.task.splits[blockIdOf(node.id, partition)] as FragmentSplit,
    openParent: async (dependency) => (await inputsOf(run, dependency, partition).at(0)?.()) ?? run.flow([]),
  };
}

function inputsOf(run: TaskRun, dependency: StageDependency, partition: number): Input[] {
  if (dependency.kind === 'shuffle') return [() => new ShuffleFlow(run, dependency.shuffleId, partition)];
  const parent = run.node(dependency.parent);
  return parentPartitions(dependency, partition).map((index) => async () => {
    // Awaiting unwinds the stack, so that a lineage of any depth can be opened.
    await undefined;
    return compute(run, parent, index);
  });
}
