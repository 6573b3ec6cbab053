// Operations that bring the values of each key together.
import type { Operation } from '../../plan/operation.js';
import type { StageNode } from '../../plan/stage.js';
import { Grouper } from '../../shuffle/grouper.js';
import { JoinTable } from '../../shuffle/join-table.js';
import { Sorter } from '../../shuffle/sorter.js';
import type { Input } from '../compute.js';
import type { Flow } from '../flow.js';
import type { Tail } from '../loop-compiler.js';
import type { TaskRun } from '../task-run.js';
import { warnOfKeyKinds } from './key-kinds.js';
import { endToEnd } from './partitions.js';

type Join = Extract<Operation, { kind: 'join' }>;
type Values = Iterable<unknown> & { length: number };

const [LEFT, RIGHT] = [0, 1];

const sorting: Tail = { id: 'sort', wants: 'pair', each: (key, value) => `sink.add(${key}, ${value});` };

const grouping: Tail = {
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
  return groups.through({ kind: 'mapValues', f: (values: Values) => [values], codeId: 'cogroup', site: node.site });
}

/** Streams the left side past the right. If the right does not fit in memory, both are spilled and merged. */
export async function join(run: TaskRun, node: StageNode, inputs: Input[], kept: Join): Promise<Flow> {
  warnOfKeyKinds(run, node);
  const { site } = node;
  const grouper = new Grouper(run.workspace, inputs.length);
  await (await inputs[RIGHT]()).drain(grouping, { grouper, input: RIGHT });
  const left = await inputs[LEFT]();
  if (grouper.hasSpilled) {
    await left.drain(grouping, { grouper, input: LEFT });
    const f = (groups: Values[]) => matches(groups[LEFT], groups[RIGHT], kept);
    return run.flow(grouper.groups()).through({ kind: 'flatMapValues', f, codeId: 'join', site });
  }
  const held = grouper.takeTable();
  const table = new JoinTable(held.index, held.inputs[RIGHT], kept.keepLeft, kept.keepRight);
  const matched = left.through({ kind: 'probe', f: table, codeId: '', site });
  const joined = kept.keepRight ? endToEnd(run, [matched, run.flow(table.unmatched())]) : matched;
  return joined.onExhausted(() => grouper.release());
}

function* matches(lefts: Values, rights: Values, { keepLeft, keepRight }: Join): Generator<unknown> {
  for (const left of lefts.length === 0 && keepRight ? [null] : lefts) {
    for (const right of rights.length === 0 && keepLeft ? [null] : rights) yield [left, right];
  }
}
