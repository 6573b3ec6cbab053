// Operations on whole partitions.
import type { Captured } from '../../closure/captured.js';
import { revive } from '../../closure/revive.js';
import type { PartitionsFunction } from '../../plan/operation.js';
import type { Batch } from '../../values/column.js';
import type { Input } from '../compute.js';
import type { Flow } from '../flow.js';
import { synchronous } from '../spool.js';
import type { TaskRun } from '../task-run.js';

export async function mapPartitions(
  run: TaskRun,
  f: Captured<PartitionsFunction>,
  partition: number,
  inputs: Input[],
): Promise<Flow> {
  const iterators: IterableIterator<unknown>[] = [];
  for (const open of inputs) iterators.push((await synchronous(run, await open())).records());
  const output = await revive(f)(partition, ...iterators);
  if (Symbol.asyncIterator in Object(output)) return run.flow(oneByOne(output as AsyncIterable<unknown>));
  // A generator that is left early must still run its `finally`.
  run.onEnd(() => void (output as Partial<Generator> | undefined)?.return?.(undefined));
  return run.flow([[output]]).through({ kind: 'flatten', codeId: f.codeId, site: f.site });
}

/** Reading ahead would do work, such as calls to a service, that a `take` never needs. */
async function* oneByOne(records: AsyncIterable<unknown>): AsyncGenerator<Batch> {
  for await (const record of records) yield [record];
}

export async function concat(run: TaskRun, inputs: Input[]): Promise<Flow> {
  if (inputs.length === 1) return inputs[0]();
  if (run.stage.nodes.slice(run.stage.nodes.findIndex(isConcat)).some(worksWhenOpened)) return run.flow(inTurn(inputs));
  const flows: Flow[] = [];
  for (const open of inputs) flows.push(await open());
  return run.flow(flows.some((flow) => flow.isAsync) ? inTurn(flows.map((flow) => () => flow)) : endToEnd(flows));
}

const isConcat = ({ operation }: { operation: { kind: string } }) => operation.kind === 'concat';

/** Opening all of these at once would call the user's function for every partition before the first is read. */
const worksWhenOpened = ({ operation }: { operation: { kind: string } }) => operation.kind === 'partitions';

async function* inTurn(inputs: Input[]): AsyncGenerator<Batch> {
  for (const open of inputs) yield* (await open()).batches();
}

function* endToEnd(flows: Flow[]): Generator<Batch> {
  for (const flow of flows) yield* flow.batches() as Iterable<Batch>;
}
