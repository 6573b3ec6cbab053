// These operations bring the values of each key together.
import { formatSite } from '../../shared/closure/call-site.js';
import type { StageNode } from '../../shared/plan/stage.js';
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

export async function sort(run: TaskRun, node: StageNode, input: Flow, ascending: boolean): Promise<Flow> {
  const sorter = new Sorter(run.workspace, ascending);
  const sample = new NumericTextSample();
  if (input instanceof ShuffleFlow) {
    for (const pairs of input.lazyPairs()) {
      sample.offerAll(pairs.keys.length, (row) => valueIn(pairs.keys, row));
      sorter.addAll(pairs);
    }
  } else {
    await input.drain(sorting, { sorter, sample });
  }
  const warning = sample.warningFor(node.operator, formatSite(node.site));
  if (warning) run.warn(warning.key, warning.message);
  return run.flow(sorter.sorted());
}

export async function group(run: TaskRun, inputs: Input[]): Promise<Flow> {
  const grouper = new Grouper(run.workspace, inputs.length);
  for (const [input, open] of inputs.entries()) {
    const flow = await open();
    if (flow instanceof ShuffleFlow) {
      for (const pairs of flow.lazyPairs()) grouper.addAll(input, pairs);
    } else {
      await flow.drain(grouping, { grouper, input });
    }
  }
  return run.flow(grouper.groups());
}

export async function cogroup(run: TaskRun, node: StageNode, inputs: Input[]): Promise<Flow> {
  warnIfKeyTypesDiffer(run, node);
  const groups = await group(run, inputs);
  if (inputs.length > 1) return groups;
  return groups.through({ kind: 'mapValues', f: (values: unknown) => [values], codeId: 'cogroup', site: node.site });
}
