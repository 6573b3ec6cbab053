import type { CallSite } from '../../shared/closure/call-site.js';
import { isPairs, type Batch } from '../../shared/values/column.js';
import { BatchSize } from './batch-size.js';
import { compileLoop, type Loop, type Step, type Tail } from './loop-compiler.js';

/** Beyond this, V8 inlines no more, and the source of a deep lineage would nest too far. */
const MAX_FUSED_STEPS = 48;

/** These steps give at most one record for each that they get. */
const NON_EXPANDING_STEPS: Step['kind'][] = ['map', 'mapValues', 'filter'];

const eachRecord: Tail = { id: 'records', wants: 'record', generator: true, each: (record) => `yield ${record};` };

const eachBatch: Tail = {
  id: 'batches',
  wants: 'record',
  generator: true,
  before: 'let out = sink.out;',
  each: (record) => `if (out.push(${record}) >= sink.size) { sink.onFull?.(out); yield out; out = sink.out = []; }`,
};

interface Cancellation {
  throwIfKilled(): void;
}

/** A flow is a partition that is yet to be computed: a source of batches, and the steps of one loop over them. */
export class Flow {
  constructor(
    private readonly source: Iterable<Batch> | AsyncIterable<Batch>,
    private readonly cancellation: Cancellation,
    private readonly steps: Step[] = [],
  ) {}

  get isAsync(): boolean {
    return Symbol.asyncIterator in this.source;
  }

  /** Tells whether a step could give the same object as the value of many pairs, and change it in between. */
  get mayReuseValues(): boolean {
    if (this.steps.length === 0) return false;
    if (this.steps.some(({ kind, isStateless }) => !isStateless || !NON_EXPANDING_STEPS.includes(kind))) return true;
    // Even a function with no state can change an object that the records share.
    const last = this.steps.findLast(({ kind }) => kind !== 'filter');
    if (last?.kind === 'mapValues') return last.literalResult === undefined;
    return last?.literalResult !== 'resultAndValue';
  }

  through(step: Step): Flow {
    if (this.steps.length < MAX_FUSED_STEPS) return new Flow(this.source, this.cancellation, [...this.steps, step]);
    return new Flow(this.batches(), this.cancellation, [step]);
  }

  /** Adds a filter that does not look at the records. It goes before the last maps, which then run only for those it keeps. */
  filterByPosition(keepsNext: () => boolean, codeId: string, site: CallSite): Flow {
    const isStatelessMap = ({ kind, isStateless }: Step) => isStateless && (kind === 'map' || kind === 'mapValues');
    const at = this.steps.findLastIndex((step) => !isStatelessMap(step)) + 1;
    const filter: Step = { kind: 'filter', f: keepsNext, codeId, site };
    return new Flow(this.source, this.cancellation, this.steps.toSpliced(at, 0, filter));
  }

  /** Gives the same flow, which calls `listener` once its source has given all. */
  onExhausted(listener: () => void): Flow {
    const { source } = this;
    async function* later() {
      yield* source;
      listener();
    }
    function* now() {
      yield* source as Iterable<Batch>;
      listener();
    }
    return new Flow(this.isAsync ? later() : now(), this.cancellation, this.steps);
  }

  /** Runs every record into the tail. */
  drain(tail: Tail, sink: object): void | Promise<void> {
    const run = this.runner(tail, sink);
    if (this.isAsync) return this.drainAsync(run);
    for (const batch of this.source as Iterable<Batch>) run(batch);
  }

  /** Computes each record only when it is asked for. The flow must not be async. */
  *records(): Generator<unknown> {
    const run = this.runner(eachRecord, {});
    for (const batch of this.source as Iterable<Batch>) yield* run(batch) as Iterable<unknown>;
  }

  /** The batches are async exactly if the flow is. */
  batches(batchSize = BatchSize.ofRecords()): Iterable<Batch> | AsyncIterable<Batch> {
    const sink = Object.assign(batchSize, { out: [] as unknown[] });
    const fused = this.runner(eachBatch, sink) as (batch: Batch) => Iterable<Batch>;
    const run = (batch: Batch) => {
      if (this.steps.length > 0) return fused(batch);
      this.cancellation.throwIfKilled();
      return [batch];
    };
    const { source } = this;
    return Symbol.asyncIterator in source ? asyncBatches(source, run, sink) : syncBatches(source, run, sink);
  }

  private async drainAsync(run: (batch: Batch) => unknown): Promise<void> {
    for await (const batch of this.source) run(batch);
  }

  private runner(tail: Tail, sink: object): (batch: Batch) => unknown {
    const { steps } = this;
    let overPairs: Loop | undefined;
    let overRecords: Loop | undefined;
    return (batch) => {
      this.cancellation.throwIfKilled();
      if (isPairs(batch)) {
        overPairs ??= compileLoop(true, steps, tail);
        return overPairs(batch, steps, sink);
      }
      overRecords ??= compileLoop(false, steps, tail);
      return overRecords(batch, steps, sink);
    };
  }
}

type RunBatch = (batch: Batch) => Iterable<Batch>;

// These are not declared in `batches`, since V8 makes a new prototype for each generator function that it creates.
function* syncBatches(source: Iterable<Batch>, run: RunBatch, sink: { out: unknown[] }): Generator<Batch> {
  for (const batch of source) yield* run(batch);
  if (sink.out.length > 0) yield sink.out;
}

async function* asyncBatches(
  source: AsyncIterable<Batch>,
  run: RunBatch,
  sink: { out: unknown[] },
): AsyncGenerator<Batch> {
  for await (const batch of source) yield* run(batch);
  if (sink.out.length > 0) yield sink.out;
}
