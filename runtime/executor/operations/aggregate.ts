import { revive } from '../../shared/closure/revive.js';
import type { Combiner, Operation } from '../../shared/plan/operation.js';
import { Aggregator, MapSideAggregator, type CombinerTable } from '../spill/aggregator.js';
import type { ShuffleWriter } from '../shuffle/writer.js';
import { reviveReducer } from '../../shared/record-functions/in-place.js';
import type { Flow } from '../pipeline/flow.js';
import type { Tail } from '../pipeline/loop-compiler.js';
import type { TaskRun } from '../pipeline/task-run.js';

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
    id: `combine ${create?.codeId} ${merge.codeId} ${merge.copying}`,
    wants: 'pair',
    before: 'const { table, start, reduce } = sink;',
    each: (key, value) => `const { index, combiners } = table;
      const id = index.add(${key});
      if (id === combiners.length) combiners.push(start(${value}));
      else combiners.set(id, reduce(combiners.get(id), ${value}));
      if (--table.untilCheck === 0) { table.lastId = id; table.check(); }`,
  };
  return input.drain(combining, { table, ...reviveReducer(merge, create && revive(create)) });
}
