// These operations bring the values of each key together.
import { formatSite } from '../../shared/closure/call-site.js';
import type { SortOperation } from '../../shared/plan/operation.js';
import type { StageNode } from '../../shared/plan/stage.js';
import type { LazyPairs } from '../../shared/values/frames.js';
import { valueIn } from '../../shared/values/lazy-column.js';
import { NumericTextSample } from '../../shared/values/numeric-text.js';
import { Grouper } from '../spill/grouper.js';
import { Sorter } from '../spill/sorter.js';
import type { Input } from './compute.js';
import type { Flow } from '../pipeline/flow.js';
import type { Tail } from '../pipeline/loop-compiler.js';
import type { TaskRun } from '../pipeline/task-run.js';
import { warnIfKeyTypesDiffer } from './key-type-warning.js';
import { ShuffleFlow } from './sources.js';

const sorting: Tail = {
  id: 'sort',
  wants: 'pair',
  before: 'const { sorter, sample } = sink;',
  each: (key, value) => `sample.offer(${key}); sorter.add(${key}, ${value});`,
};

export const grouping: Tail = {
  id: 'group',
  wants: 'pair',
  before: 'const { grouper, input } = sink;',
  each: (key, value) => `grouper.add(input, ${key}, ${value});`,
};

/** Pairs that come straight from a shuffle go to `addAll` unbuilt. Any others run into the tail. */
async function holdAll(input: Flow, tail: Tail, sink: object, addAll: (pairs: LazyPairs) => void): Promise<void> {
  if (!(input instanceof ShuffleFlow)) return input.drain(tail, sink);
  for (const pairs of input.lazyPairs()) addAll(pairs);
}

export async function sort(run: TaskRun, node: StageNode, input: Flow, operation: SortOperation): Promise<Flow> {
  const sorter = new Sorter(run.workspace, operation.ascending);
  const sample = new NumericTextSample();
  await holdAll(input, sorting, { sorter, sample }, (pairs) => {
    sample.offerAll(pairs.keys.length, (row) => valueIn(pairs.keys, row));
    sorter.addAll(pairs);
  });
  const warning = sample.warningFor(node.operator, formatSite(node.site));
  if (warning) run.warn(warning.key, warning.message);
  return run.flow(sorter.sorted(operation.areKeysUnused));
}

export async function group(run: TaskRun, inputs: Input[]): Promise<Flow> {
  const grouper = new Grouper(run.workspace, inputs.length);
  for (const [input, open] of inputs.entries()) {
    await holdAll(await open(), grouping, { grouper, input }, (pairs) => grouper.addAll(input, pairs));
  }
  return run.flow(grouper.groups());
}

export async function cogroup(run: TaskRun, node: StageNode, inputs: Input[]): Promise<Flow> {
  warnIfKeyTypesDiffer(run, node);
  const groups = await group(run, inputs);
  if (inputs.length > 1) return groups;
  return groups.through({ kind: 'mapValues', f: (values: unknown) => [values], codeId: 'cogroup', site: node.site });
}
