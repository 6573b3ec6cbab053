// These operations run their whole input into a few records.
import type { CallSite } from '../../shared/closure/call-site.js';
import type { Captured } from '../../shared/closure/captured.js';
import { revive } from '../../shared/closure/revive.js';
import type { WritePlan } from '../../shared/file-options/plans.js';
import type { CapturedReducer, Fold } from '../../shared/plan/operation.js';
import { reviveReducer } from '../../shared/record-functions/in-place.js';
import { KeySampler, type KeySample } from '../../shared/sampling/key-sampler.js';
import { lengthOf, recordsOf, type Batch } from '../../shared/values/column.js';
import { BatchSize } from '../pipeline/batch-size.js';
import type { Flow } from '../pipeline/flow.js';
import type { Tail } from '../pipeline/loop-compiler.js';
import type { TaskRun } from '../pipeline/task-run.js';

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

/** Gives the first `count` records, and computes no later one. */
export async function* limit(input: Flow, count: number): AsyncGenerator<Batch> {
  if (count <= 0) return;
  let left = count;
  const batchSize = BatchSize.ofRecords();
  batchSize.size = Math.min(batchSize.size, left);
  for await (const batch of input.batches(batchSize)) {
    yield lengthOf(batch) <= left ? batch : recordsOf(batch).slice(0, left);
    left -= lengthOf(batch);
    if (left <= 0) return;
    batchSize.size = Math.min(batchSize.size, left);
  }
}

export async function reduce(input: Flow, f: CapturedReducer): Promise<unknown[]> {
  const sink = { ...reviveReducer(f), started: false, state: undefined };
  const reducing: Tail = {
    id: `reduce ${f.codeId} ${f.copying}`,
    wants: 'record',
    before: 'let { start, reduce, started, state } = sink;',
    each: (record) => `state = started ? reduce(state, ${record}) : start(${record}); started = true;`,
    after: 'sink.started = started; sink.state = state;',
  };
  await input.drain(reducing, sink);
  return sink.started ? [sink.state] : [];
}

export async function fold(input: Flow, captured: Captured<Fold>, partition: number): Promise<unknown[]> {
  const steps = revive(captured);
  const sink = { fold: steps, state: steps.start(partition) };
  const folding: Tail = {
    id: `fold ${captured.codeId}`,
    wants: 'record',
    before: 'let { fold, state } = sink;',
    each: (record) => `state = fold.add(state, ${record});`,
    after: 'sink.state = state;',
  };
  await input.drain(folding, sink);
  return [...steps.finish(sink.state)];
}

const sampling: Tail = { id: 'sample keys', wants: 'pair', each: (key) => `sink.take(${key});` };

export async function sampleKeys(input: Flow, size: number, partition: number, site: CallSite): Promise<KeySample[]> {
  const sampler = new KeySampler(size, partition);
  await input.filterByPosition(() => sampler.wantsNext(), sampling.id, site).drain(sampling, sampler);
  return [sampler.sample];
}

export async function write(run: TaskRun, input: Flow, plan: WritePlan): Promise<unknown[]> {
  const { openWriter } = await import('../../shared/formats/write.js');
  const writer = await openWriter(plan, run);
  for await (const batch of input.batches()) await writer.write(recordsOf(batch));
  return writer.close();
}
