import { revive } from '../../shared/closure/revive.js';
import type { Combiner, Operation } from '../../shared/plan/operation.js';
import { MAX_ADDED_AT_ONCE } from '../../shared/values/key-index.js';
import { Aggregator, MapSideAggregator, type CombinerTable } from '../spill/aggregator.js';
import type { ShuffleWriter } from '../shuffle/writer.js';
import { reviveReducer } from '../../shared/record-functions/in-place.js';
import type { Flow } from '../pipeline/flow.js';
import type { Tail } from '../pipeline/loop-compiler.js';
import type { TaskRun } from '../pipeline/task-run.js';

/** In a table this large, records wait to be looked up together. A smaller one stays in the processor's cache. */
const MIN_KEYS_TO_WAIT = 4096;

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
    before: `const { table, start, reduce, waitingKeys, waitingValues, ids } = sink;
      let waiting = 0;
      function combineWaiting(count) {
        const { index, combiners } = table;
        index.addAll(waitingKeys, count, ids);
        for (let j = 0; j < count; j++) { ${combineCode('ids[j]', 'waitingValues[j]')} }
        if ((table.untilCheck -= count) === 0) { table.lastId = ids[count - 1]; table.check(); }
      }`,
    // No object may wait, since the steps could change it as they go on to the next records.
    each: (
      key,
      value,
    ) => `if (table.index.size >= ${MIN_KEYS_TO_WAIT} && typeof ${value} === 'number' && typeof ${key} !== 'object') {
        waitingKeys[waiting] = ${key};
        waitingValues[waiting++] = ${value};
        if (waiting === ${MAX_ADDED_AT_ONCE} || waiting === table.untilCheck) { combineWaiting(waiting); waiting = 0; }
        continue;
      }
      if (waiting > 0) { combineWaiting(waiting); waiting = 0; }
      const { index, combiners } = table;
      const id = index.add(${key});
      ${combineCode('id', value)}
      if (--table.untilCheck === 0) { table.lastId = id; table.check(); }`,
    after: 'if (waiting > 0) combineWaiting(waiting);',
  };
  const waiting = {
    waitingKeys: new Array<unknown>(MAX_ADDED_AT_ONCE).fill(null),
    waitingValues: new Float64Array(MAX_ADDED_AT_ONCE),
    ids: new Int32Array(MAX_ADDED_AT_ONCE),
  };
  return input.drain(combining, { table, ...waiting, ...reviveReducer(merge, create && revive(create)) });
}

function combineCode(id: string, value: string): string {
  return `if (${id} === combiners.length) combiners.push(start(${value}));
    else combiners.set(${id}, reduce(combiners.get(${id}), ${value}));`;
}
