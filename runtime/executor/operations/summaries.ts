// Operations that run their whole input into a few records.
import type { Captured } from '../../closure/captured.js';
import { revive } from '../../closure/revive.js';
import type { WritePlan } from '../../io/plans.js';
import type { Folder } from '../../plan/operation.js';
import { recordsOf } from '../../values/column.js';
import type { Flow } from '../flow.js';
import type { Tail } from '../loop-compiler.js';
import type { TaskRun } from '../task-run.js';

const counting: Tail = {
  id: 'count',
  wants: 'record',
  before: 'let count = 0;',
  each: () => 'count++;',
  after: 'sink.count += count;',
};

export async function count(input: Flow): Promise<number[]> {
  const sink = { count: 0 };
  await input.drain(counting, sink);
  return [sink.count];
}

const taking: Tail = {
  id: 'limit',
  wants: 'record',
  each: (record) => `if (sink.records.push(${record}) >= sink.count) return true;`,
};

export async function limit(input: Flow, count: number): Promise<unknown[]> {
  const sink = { count, records: [] };
  if (count > 0) await input.drain(taking, sink);
  return sink.records;
}

export async function reduce(input: Flow, f: Captured): Promise<unknown[]> {
  const sink = { f: revive(f), started: false, state: undefined };
  const reducing: Tail = {
    id: `reduce ${f.codeId}`,
    wants: 'record',
    before: 'let { f, started, state } = sink;',
    each: (record) => `state = started ? f(state, ${record}) : ${record}; started = true;`,
    after: 'sink.started = started; sink.state = state;',
  };
  await input.drain(reducing, sink);
  return sink.started ? [sink.state] : [];
}

export async function fold(input: Flow, captured: Captured<Folder>, partition: number): Promise<unknown[]> {
  const folder = revive(captured);
  const sink = { folder, state: folder.start(partition) };
  const folding: Tail = {
    id: `fold ${captured.codeId}`,
    wants: 'record',
    before: 'let { folder, state } = sink;',
    each: (record) => `state = folder.add(state, ${record});`,
    after: 'sink.state = state;',
  };
  await input.drain(folding, sink);
  return [...folder.finish(sink.state)];
}

export async function write(run: TaskRun, input: Flow, plan: WritePlan): Promise<unknown[]> {
  const { openWriter } = await import('../../io/write.js');
  const writer = await openWriter(plan, run);
  for await (const batch of input.batches()) await writer.write(recordsOf(batch));
  return writer.close();
}
