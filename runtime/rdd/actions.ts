import type { CallSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { Folder, PartitionsFunction } from '../plan/operation.js';
import { Best } from '../task/folders.js';
import { callOnEach, finish, Template } from '../task/records.js';
import { compareKeys } from '../values/order.js';
import { check, checkFunction, checkInteger, checkSynchronous, emptyCollection } from './arguments.js';
import type { Hint, RunJob } from './core.js';
import { partitionsBetween, type JobSeries } from './engine.js';
import { checkKeyFunction, SortOperators } from './sorting.js';

type KeyOf<T> = (record: T) => Hint;

/** Spark's `spark.rdd.limit.scaleUpFactor`. */
const SCALE_UP = 4;

export class Actions<T> extends SortOperators<T> {
  async collect(): Promise<T[]> {
    return joined(await this.run<T>('collect'));
  }

  /** Runs a job for each partition as it is reached, so the driver holds one at a time. */
  toLocalIterator(): AsyncIterableIterator<T> {
    return this.iterate(this.site());
  }

  async count(): Promise<number> {
    const counts = await this.run<number>('count', { operation: { kind: 'count' } });
    return counts.reduce((total, [count]) => total + count, 0);
  }

  /** Reads one partition, and then more only as it needs them. */
  async take(count: number): Promise<T[]> {
    checkInteger('The count', count);
    const last = { operation: { kind: 'limit', count } } as const;
    return this.perform('take', last, this.site(), async (runJob: RunJob<T>, { numPartitions }) => {
      const series: JobSeries = {};
      let found: T[] = [];
      for (let scanned = 0; found.length < count && scanned < numPartitions;) {
        const needed = found.length === 0 ? Infinity : (1.5 * (count - found.length) * scanned) / found.length;
        const end = Math.min(numPartitions, scanned + Math.max(1, Math.min(Math.ceil(needed), scanned * SCALE_UP)));
        found = joined([found, ...(await runJob(partitionsBetween(scanned, end), series))]);
        scanned = end;
      }
      return found.slice(0, count);
    });
  }

  async first(): Promise<T> {
    const found = await this.composed('first', () => this.take(1));
    if (found.length === 0) throw emptyCollection('first');
    return found[0];
  }

  async isEmpty(): Promise<boolean> {
    return (await this.composed('isEmpty', () => this.take(1))).length === 0;
  }

  /** The largest records, largest first. */
  async top(count: number, keyOf?: KeyOf<T>): Promise<T[]> {
    return this.best('top', count, -1, keyOf);
  }

  /** The smallest records, smallest first. */
  async takeOrdered(count: number, keyOf?: KeyOf<T>): Promise<T[]> {
    return this.best('takeOrdered', count, 1, keyOf);
  }

  async max(keyOf?: KeyOf<T>): Promise<T> {
    const found = await this.best('max', 1, -1, keyOf);
    if (found.length === 0) throw emptyCollection('max');
    return found[0];
  }

  async min(keyOf?: KeyOf<T>): Promise<T> {
    const found = await this.best('min', 1, 1, keyOf);
    if (found.length === 0) throw emptyCollection('min');
    return found[0];
  }

  /** `f` must be associative. The partitions' results are merged in their order. */
  async reduce(f: (a: T, b: T) => T): Promise<T> {
    checkSynchronous('reduce', f);
    const site = this.site();
    const partials = joined(await this.run<T>('reduce', { operation: { kind: 'reduce', f: capture(f, site) } }, site));
    if (partials.length === 0) throw emptyCollection('reduce');
    return partials.reduce((a, b) => f(a, b));
  }

  /** Each partition starts from a copy of `zero`, and so does the merging of their results. */
  async aggregate<U>(zero: U, seqOp: (sum: U, record: T) => U, combOp: (a: U, b: U) => U): Promise<U> {
    checkSynchronous('aggregate', seqOp, combOp);
    const template = new Template(zero);
    const partials = await this.summarize<U>('aggregate', aggregating(template, seqOp));
    return partials.reduce((a, b) => combOp(a, b), template.copy());
  }

  async fold(zero: T, f: (a: T, b: T) => T): Promise<T> {
    return this.composed('fold', () => this.aggregate(zero, f, f));
  }

  /** Like `aggregate`, but executors merge the partitions' results in `depth` rounds, to spare the driver. */
  async treeAggregate<U>(zero: U, seqOp: (sum: U, record: T) => U, combOp: (a: U, b: U) => U, depth = 2): Promise<U> {
    checkSynchronous('treeAggregate', seqOp, combOp);
    checkInteger('The depth', depth, 1);
    const template = new Template(zero);
    let partials = this.folded<U>('treeAggregate', aggregating(template, seqOp));
    const { operator, site } = partials.recipe;
    let count = await partials.getNumPartitions();
    const scale = Math.max(2, Math.ceil(count ** (1 / depth)));
    const mergeInRounds = () => {
      while (count > scale + Math.ceil(count / scale)) {
        const before = count;
        const fewer = (count = Math.floor(count / scale));
        // Neighbours are merged, which keeps the order.
        partials = partials
          .mapPartitionsWithIndex(
            (index, [partial]) => [[Math.floor((index * fewer) / before), partial]] as [number, U][],
          )
          .aggregateByKey(template.copy(), combOp, combOp, fewer)
          .values();
      }
      return partials.fold(template.copy(), combOp);
    };
    return this.composed(operator, mergeInRounds, site);
  }

  async treeReduce(f: (a: T, b: T) => T, depth = 2): Promise<T> {
    checkSynchronous('treeReduce', f);
    const add = (held: T[], record: T) => {
      held[0] = held.length === 0 ? record : f(held[0], record);
      return held;
    };
    const merge = (a: T[], b: T[]) => (b.length === 0 ? a : add(a, b[0]));
    const held = await this.composed('treeReduce', () => this.treeAggregate<T[]>([], add, merge, depth));
    if (held.length === 0) throw emptyCollection('treeReduce');
    return held[0];
  }

  /** Runs on executors. If `f` is async, each call is awaited before the next. */
  async foreach(f: (record: T) => unknown): Promise<void> {
    checkFunction('foreach', f);
    await this.visit('foreach', (_index, records) => callOnEach(records, f));
  }

  async foreachPartition(f: (records: IterableIterator<T>) => unknown): Promise<void> {
    checkFunction('foreachPartition', f);
    await this.visit('foreachPartition', (_index, records) => finish(f(records)));
  }

  /**
   * Resolves to what the folder gives, of all partitions in their order.
   * @internal
   */
  protected async summarize<U>(action: string, folder: Folder): Promise<U[]> {
    const site = this.site();
    return joined(await this.run<U>(action, { operation: { kind: 'fold', folder: capture(folder, site) } }, site));
  }

  /** @internal */
  visit<U>(
    action: string,
    f: (index: number, records: IterableIterator<T>) => Promise<U[]>,
    partitions?: number[],
  ): Promise<U[][]> {
    const site = this.site();
    const last = { operation: { kind: 'partitions', f: capture(f as PartitionsFunction, site) } } as const;
    return this.perform(action, last, site, (runJob: RunJob<U>, { numPartitions }) => {
      for (const index of partitions ?? []) {
        const exists = Number.isInteger(index) && index >= 0 && index < numPartitions;
        check(exists, 'A partition', `a whole number from 0 and below ${numPartitions}`, index);
      }
      return runJob(partitions);
    });
  }

  /** @internal */
  private async best(action: string, count: number, direction: 1 | -1, keyOf?: KeyOf<T>): Promise<T[]> {
    checkInteger('The count', count, 0);
    if (keyOf !== undefined) checkKeyFunction(action, keyOf);
    if (count === 0) return [];
    const entries = await this.summarize<[unknown, T]>(action, new Best(count, direction, keyOf));
    entries.sort((a, b) => direction * compareKeys(a[0], b[0]));
    return entries.slice(0, count).map(([key, record]) => (keyOf ? record : (key as T)));
  }

  /** @internal */
  private async *iterate(site: CallSite): AsyncGenerator<T> {
    const numPartitions = await this.getNumPartitions();
    const series: JobSeries = {};
    for (let partition = 0; partition < numPartitions; partition++) {
      const fetch = (runJob: RunJob<T>) => runJob([partition], series);
      const [records] = await this.perform('toLocalIterator', undefined, site, fetch);
      for (const record of records) yield record;
    }
  }
}

function aggregating<T, U>(zero: Template<U>, add: (sum: U, record: T) => U): Folder<U, T> {
  return { start: () => zero.copy(), add, finish: (sum) => [sum] };
}

/** Several times faster than `flat`. */
export function joined<T>(parts: T[][]): T[] {
  if (parts.length === 1) return parts[0];
  const all: T[] = [];
  for (const part of parts) for (const record of part) all.push(record);
  return all;
}
