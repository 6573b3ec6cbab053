import { revive } from '../../shared/closure/revive.js';
import type { Combiner, Operation } from '../../shared/plan/operation.js';
import { Aggregator, MapSideAggregator } from '../spill/aggregator.js';
import type { ShuffleWriter } from '../shuffle/writer.js';
import type { Flow } from '../pipeline/flow.js';
import type { TaskRun } from '../pipeline/task-run.js';
import { combine } from './combine.js';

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
