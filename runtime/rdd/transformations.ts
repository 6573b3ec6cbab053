import { capture } from '../closure/capture.js';
import type { Folder, PartitionsFunction, StepKind } from '../plan/operation.js';
import { Gathering } from '../task/folders.js';
import { mapInOrder, type MapAsyncOptions } from '../task/map-async.js';
import { pipeThrough } from '../task/pipe.js';
import { RateLimit } from '../task/rate-limit.js';
import { batchesOf } from '../task/records.js';
import { check, checkFunction, checkInteger, checkOptions, checkSynchronous } from './arguments.js';
import { RDDCore, type Hint } from './core.js';
import type { RDD } from './rdd.js';
import type { NodeSpec } from './recipe.js';

/** What a function of whole partitions may return. */
export type Records<U> = Iterable<U> | AsyncIterable<U> | Promise<Iterable<U> | AsyncIterable<U>>;

type Traits = Pick<NodeSpec, 'orderSensitive' | 'neverSpeculate'> & { preservesPartitioning?: boolean };

/** The longest that Node's timers can wait. */
const MAX_TIMEOUT = 2 ** 31 - 1;

/** The operators that work on each partition alone. */
export class Transformations<T> extends RDDCore {
  map<U extends Hint>(f: (record: T) => U): RDD<U> {
    return this.step('map', f);
  }

  flatMap<U extends Hint>(f: (record: T) => Iterable<U>): RDD<U> {
    return this.step('flatMap', f);
  }

  filter<U extends T>(f: (record: T) => record is U): RDD<U>;
  filter(f: (record: T) => unknown): RDD<T>;
  filter(f: (record: T) => unknown): RDD<T> {
    return this.step('filter', f);
  }

  keyBy<K extends Hint>(f: (record: T) => K): RDD<[K, T]> {
    return this.composed('keyBy', () => {
      checkSynchronous('keyBy', f);
      return this.step('map', (record: T) => [f(record), record]);
    });
  }

  /** `f` may be a generator, async, or both. Pass `preservesPartitioning` only if it leaves the keys as they are. */
  mapPartitions<U extends Hint>(
    f: (records: IterableIterator<T>) => Records<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    checkFunction('mapPartitions', f);
    return this.eachPartition('mapPartitions', (_index, records) => f(records), { preservesPartitioning });
  }

  mapPartitionsWithIndex<U extends Hint>(
    f: (index: number, records: IterableIterator<T>) => Records<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    checkFunction('mapPartitionsWithIndex', f);
    return this.eachPartition('mapPartitionsWithIndex', f, { preservesPartitioning });
  }

  /** Each partition as one array. */
  glom(): RDD<T[]> {
    return this.folded('glom', new Gathering());
  }

  /** Arrays of `size` records. The last of each partition may be shorter. */
  batch(size: number): RDD<T[]> {
    checkInteger('The size of a batch', size, 1);
    return this.eachPartition('batch', (_index, records) => batchesOf(records, size), { orderSensitive: true });
  }

  /** For calling services. It keeps the order of the records, and its tasks are never speculated. */
  mapAsync<U extends Hint>(
    f: (record: T, call: { signal: AbortSignal }) => U | PromiseLike<U>,
    options: MapAsyncOptions = {},
  ): RDD<U> {
    checkFunction('mapAsync', f);
    checkOptions('mapAsync', options, ['concurrency', 'retries', 'timeoutMs', 'ratePerSecond']);
    const { concurrency = 8, retries = 0, timeoutMs, ratePerSecond } = options;
    checkInteger('concurrency', concurrency, 1);
    checkInteger('retries', retries, 0);
    if (timeoutMs !== undefined) {
      check(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT, 'timeoutMs', `from 1 to ${MAX_TIMEOUT}`, timeoutMs);
    }
    if (ratePerSecond !== undefined) check(ratePerSecond > 0, 'ratePerSecond', 'above 0', ratePerSecond);
    const rate = ratePerSecond === undefined ? undefined : new RateLimit(ratePerSecond);
    const limits = { concurrency, retries, timeoutMs, rate };
    return this.eachPartition('mapAsync', (_index, records) => mapInOrder(records, f, limits), {
      neverSpeculate: true,
    });
  }

  /**
   * Runs a program for each partition, with a line of input for each record, and gives its lines of output.
   * No shell is involved: a string is cut into arguments at spaces outside quotes.
   */
  pipe(command: string | readonly string[], env: Record<string, string> = {}): RDD<string> {
    const words = typeof command === 'string' ? wordsOf(command) : command;
    check(Array.isArray(words) && words.length > 0, 'A command', 'a program and its arguments', command);
    return this.eachPartition('pipe', (_index, records) => pipeThrough(records, words, env), { orderSensitive: true });
  }

  /** @internal */
  protected step<U>(step: StepKind, f: (record: never) => unknown): RDD<U> {
    checkFunction(step, f);
    const site = this.site();
    const operation = { kind: 'step', step, f: capture(f, site) } as const;
    const keepsKeys = step !== 'map' && step !== 'flatMap';
    return this.derive(step, site, ({ partitioner }) => ({
      operation,
      partitioner: keepsKeys ? partitioner : undefined,
    }));
  }

  /** @internal */
  protected folded<U>(operator: string, folder: Folder): RDD<U> {
    const site = this.site();
    const operation = { kind: 'fold', folder: capture(folder, site) } as const;
    return this.derive(operator, site, () => ({ operation, orderSensitive: true }));
  }

  /** @internal */
  protected eachPartition<U>(
    operator: string,
    f: (index: number, records: IterableIterator<T>) => Records<unknown>,
    { preservesPartitioning, ...traits }: Traits = {},
  ): RDD<U> {
    const site = this.site();
    const operation = { kind: 'partitions', f: capture(f as PartitionsFunction, site) } as const;
    return this.derive(operator, site, ({ partitioner }) => ({
      operation,
      partitioner: preservesPartitioning ? partitioner : undefined,
      ...traits,
    }));
  }
}

function wordsOf(command: string): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
