import { revive } from '../../closure/revive.js';
import type { Combiner, Operation } from '../../plan/operation.js';
import { Aggregator, MapSideAggregator, type CombinerTable } from '../../shuffle/aggregator.js';
import type { ShuffleWriter } from '../../shuffle/writer.js';
import { detached } from '../../values/key-index.js';
import type { Flow } from '../flow.js';
import type { Tail } from '../loop-compiler.js';
import type { TaskRun } from '../task-run.js';

export async function aggregate(
  run: TaskRun,
  input: Flow,
  { combiner, mergeCombiners }: Extract<Operation, { kind: 'aggregate' }>,
): Promise<Flow> {
  const aggregator = new Aggregator(run.workspace, revive(mergeCombiners));
  await combine(input, combiner, aggregator);
  return run.flow(aggregator.combined());
}

export async function combineAndWrite(run: TaskRun, input: Flow, combiner: Combiner, writer: ShuffleWriter) {
  const aggregator = new MapSideAggregator(run.workspace, writer);
  await combine(input, combiner, aggregator);
  aggregator.finish();
}

function combine(input: Flow, { create, merge }: Combiner, table: CombinerTable): void | Promise<void> {
  const combining: Tail = {
    id: `combine ${create?.codeId} ${merge.codeId}`,
    wants: 'pair',
    before: 'const { table, create, merge } = sink;',
    each: (key, value) => `const { index, combiners } = table;
      const id = index.add(${key});
      if (id === combiners.length) combiners.push(create(${value}));
      else combiners.set(id, merge(combiners.get(id), ${value}));
      if (--table.untilCheck === 0) { table.lastId = id; table.check(); }`,
  };
  return input.drain(combining, { table, create: create ? revive(create) : detached, merge: revive(merge) });
}
