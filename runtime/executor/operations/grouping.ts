// Operations that bring the values of each key together.
import type { StageNode } from '../../plan/stage.js';
import { Grouper } from '../../shuffle/grouper.js';
import { Sorter } from '../../shuffle/sorter.js';
import type { Input } from '../compute.js';
import type { Flow } from '../flow.js';
import { addingPairs, type Tail } from '../loop-compiler.js';
import type { TaskRun } from '../task-run.js';
import { warnOfKeyKinds } from './key-kinds.js';

const sorting = addingPairs('sort');

export const grouping: Tail = {
  id: 'group',
  wants: 'pair',
  before: 'const { grouper, input } = sink;',
  each: (key, value) => `grouper.add(input, ${key}, ${value});`,
};

export async function sort(run: TaskRun, input: Flow, ascending: boolean): Promise<Flow> {
  const sorter = new Sorter(run.workspace, ascending);
  await input.drain(sorting, sorter);
  return run.flow(sorter.sorted());
}

export async function group(run: TaskRun, inputs: Input[]): Promise<Flow> {
  const grouper = new Grouper(run.workspace, inputs.length);
  for (const [input, open] of inputs.entries()) await (await open()).drain(grouping, { grouper, input });
  return run.flow(grouper.groups());
}

export async function cogroup(run: TaskRun, node: StageNode, inputs: Input[]): Promise<Flow> {
  warnOfKeyKinds(run, node);
  const groups = await group(run, inputs);
  if (inputs.length > 1) return groups;
  return groups.through({ kind: 'mapValues', f: (values: unknown) => [values], codeId: 'cogroup', site: node.site });
}
