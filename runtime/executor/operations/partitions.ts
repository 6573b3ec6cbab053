// These operations work on whole partitions.
import type { Captured } from '../../shared/closure/captured.js';
import { revive } from '../../shared/closure/revive.js';
import type { Operation, PartitionsFunction } from '../../shared/plan/operation.js';
import type { StageNode } from '../../shared/plan/stage.js';
import { recordsOf, type Batch } from '../../shared/values/column.js';
import type { Input } from './compute.js';
import type { Flow } from '../pipeline/flow.js';
import { Spool, synchronous } from '../pipeline/spool.js';
import type { TaskRun } from '../pipeline/task-run.js';

export async function mapPartitions(
  run: TaskRun,
  f: Captured<PartitionsFunction>,
  partition: number,
  inputs: Input[],
): Promise<Flow> {
  const iterators: IterableIterator<unknown>[] = [];
  for (const open of inputs) iterators.push(keptOpen(run, (await synchronous(run, await open())).records()));
  const output = await revive(f)(partition, ...iterators);
  if (Symbol.asyncIterator in Object(output)) return run.flow(oneByOne(output as AsyncIterable<unknown>));
  // A generator that is left early must still run its `finally`.
  run.onEnd(() => void (output as Partial<Generator> | undefined)?.return?.(undefined));
  return run.flow([[output]]).through({ kind: 'flatten', codeId: f.codeId, site: f.site });
}

/** Like an array's iterator, it carries on after a `break` or `const [header] = records`, which close a generator. */
function keptOpen(run: TaskRun, records: Generator<unknown>): IterableIterator<unknown> {
  const close = records.return.bind(records);
  run.onEnd(() => close(undefined));
  return Object.assign(records, { return: undefined });
}

/** Reading ahead would do work, such as calls to a service, that a `take` never needs. */
async function* oneByOne(records: AsyncIterable<unknown>): AsyncGenerator<Batch> {
  for await (const record of records) yield [record];
}

export async function cartesian(run: TaskRun, { site }: StageNode, [openLeft, openRight]: Input[]): Promise<Flow> {
  const rights = await Spool.of(run, await openRight());
  function* withEachRight(left: unknown): Generator<unknown> {
    for (const batch of rights) {
      run.io.throwIfKilled();
      for (const right of recordsOf(batch)) yield [left, right];
    }
  }
  const pairs = (await openLeft()).through({ kind: 'flatMap', f: withEachRight, codeId: 'cartesian', site });
  return pairs.onExhausted(() => rights.release());
}

/** Opening is async, so a flow that opens each input in its turn is too. That is avoided where opening is free. */
export async function concat(run: TaskRun, node: StageNode, inputs: Input[]): Promise<Flow> {
  if (inputs.length === 1) return inputs[0]();
  if (!opensWithoutWork(run, node)) return run.flow(inTurn(inputs));
  const flows: Flow[] = [];
  for (const open of inputs) flows.push(await open());
  return endToEnd(run, flows);
}

export function endToEnd(run: TaskRun, flows: Flow[]): Flow {
  if (flows.some((flow) => flow.isAsync)) return run.flow(inTurn(flows.map((flow) => () => flow)));
  function* batches(): Generator<Batch> {
    for (const flow of flows) yield* flow.batches() as Iterable<Batch>;
  }
  return run.flow(batches());
}

const LAZY_OPERATIONS = new Set<Operation['kind']>(['slice', 'range', 'scan', 'step', 'concat']);

function opensWithoutWork(run: TaskRun, last: StageNode): boolean {
  const nodes = new Set([last]);
  for (const node of nodes) {
    if (node !== last && (node.storageLevel !== 'NONE' || !LAZY_OPERATIONS.has(node.operation.kind))) return false;
    for (const dependency of node.dependencies) {
      if (dependency.kind !== 'shuffle') nodes.add(run.node(dependency.parent));
    }
  }
  return true;
}

async function* inTurn(inputs: Input[]): AsyncGenerator<Batch> {
  for (const open of inputs) yield* (await open()).batches();
}
