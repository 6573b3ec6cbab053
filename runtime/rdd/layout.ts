import { capture } from '../closure/capture.js';
import type { Dependency, PlanNode } from '../plan/node.js';
import type { PartitionsFunction } from '../plan/operation.js';
import { samePartitioner } from '../plan/partitioner.js';
import { numbered, zipped } from '../task/records.js';
import { checkFunction, checkPartitions, invalidArgument } from './arguments.js';
import type { Hint, RDDCore } from './core.js';
import { allPartitions, partitionsBetween } from './engine.js';
import { shuffleOf } from './partitioners.js';
import type { RDD } from './rdd.js';
import type { NodeSpec } from './recipe.js';
import { Transformations, type Records } from './transformations.js';

type Part<T> = IterableIterator<T>;

/** The operators that merge, split and line up partitions, whatever their records hold. */
export class LayoutOperators<T> extends Transformations<T> {
  /** Keeps duplicates. If both sides have the same partitioner, so does the result. */
  union<U>(other: RDD<U>): RDD<T | U> {
    return this.combine('union', this.site(), [other], unionOf);
  }

  /** Merges neighbouring partitions. Only with `shuffle` can there be more than before. */
  coalesce(numPartitions: number, shuffle = false): RDD<T> {
    checkPartitions(numPartitions);
    if (shuffle) return this.composed('coalesce', () => this.repartition(numPartitions));
    return this.derive('coalesce', this.site(), (parent) => {
      const count = Math.min(numPartitions, parent.numPartitions);
      const edge = (index: number) => Math.floor((index * parent.numPartitions) / count);
      const partitions = partitionsBetween(0, count).map((index) => partitionsBetween(edge(index), edge(index + 1)));
      return {
        operation: { kind: 'concat' },
        dependencies: [{ kind: 'listed', parent, partitions }],
        numPartitions: count,
      };
    });
  }

  /** Deals the records out in turn, through a shuffle. */
  repartition(numPartitions: number): RDD<T> {
    checkPartitions(numPartitions);
    return this.composed('repartition', () =>
      this.map((record) => [0, record])
        .derive<[0, T]>('repartition', this.site(), (parent, recipe) => ({
          operation: { kind: 'concat' },
          dependencies: [shuffleOf(parent, { kind: 'roundRobin', numPartitions }, recipe)],
        }))
        .map((pair) => pair[1] as T & Hint),
    );
  }

  /** Every pair of a record of this RDD and one of the other. */
  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    return this.combine('cartesian', this.site(), [other], ([left, right]) => {
      const numPartitions = left.numPartitions * right.numPartitions;
      if (numPartitions > 0) checkPartitions(numPartitions);
      const all = partitionsBetween(0, numPartitions);
      const dependencies: Dependency[] = [
        { kind: 'listed', parent: left, partitions: all.map((index) => [Math.floor(index / right.numPartitions)]) },
        { kind: 'listed', parent: right, partitions: all.map((index) => [index % right.numPartitions]) },
      ];
      return { operation: { kind: 'cartesian' }, dependencies, numPartitions };
    });
  }

  /** Both sides need as many partitions, and as many records in each. */
  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.zipWith('zip', [other], (_index, left, right) => zipped(left, right), false);
  }

  /** Calls `f` with the same partition of each RDD. */
  zipPartitions<B, U extends Hint>(
    other: RDD<B>,
    f: (a: Part<T>, b: Part<B>) => Records<U>,
    preservesPartitioning?: boolean,
  ): RDD<U>;
  zipPartitions<B, C, U extends Hint>(
    second: RDD<B>,
    third: RDD<C>,
    f: (a: Part<T>, b: Part<B>, c: Part<C>) => Records<U>,
    preservesPartitioning?: boolean,
  ): RDD<U>;
  zipPartitions<B, C, D, U extends Hint>(
    second: RDD<B>,
    third: RDD<C>,
    fourth: RDD<D>,
    f: (a: Part<T>, b: Part<B>, c: Part<C>, d: Part<D>) => Records<U>,
    preservesPartitioning?: boolean,
  ): RDD<U>;
  zipPartitions(...args: unknown[]): RDD<unknown> {
    const at = args.findIndex((argument) => typeof argument === 'function');
    const f = args.at(at) as (...inputs: Part<unknown>[]) => Records<unknown>;
    checkFunction('zipPartitions', f);
    const others = args.slice(0, at) as RDDCore[];
    return this.zipWith('zipPartitions', others, (_index, ...inputs) => f(...inputs), args[at + 1] === true);
  }

  /** Numbers the records from 0. With more than one partition, it first runs a job that counts them. */
  zipWithIndex(): RDD<[T, number]> {
    return this.derive('zipWithIndex', this.site(), async (parent, recipe, scope) => {
      const starts = [0];
      if (parent.numPartitions > 1) {
        const counter = recipe.helperNode([parent], { operation: { kind: 'count' } });
        const counts = await recipe.engine.runJob<number>(counter, recipe, scope, allPartitions(parent).slice(0, -1));
        for (const [count] of counts) starts.push(starts.at(-1)! + count);
      }
      const number: PartitionsFunction = (index, records) => numbered(records, starts[index], 1, starts[index + 1]);
      const f = capture(number, recipe.site);
      return { operation: { kind: 'partitions', f }, orderSensitive: true };
    });
  }

  /** Of n partitions, partition k gives the ids k, n + k, 2n + k and so on. It needs no job. */
  zipWithUniqueId(): RDD<[T, number]> {
    return this.derive('zipWithUniqueId', this.site(), ({ numPartitions }, { site }) => {
      const f = capture<PartitionsFunction>((index, records) => numbered(records, index, numPartitions), site);
      return { operation: { kind: 'partitions', f }, orderSensitive: true };
    });
  }

  /** @internal */
  private zipWith<U>(operator: string, others: RDDCore[], f: PartitionsFunction, keepsKeys: boolean): RDD<U> {
    const site = this.site();
    const operation = { kind: 'partitions', f: capture(f, site) } as const;
    return this.combine(operator, site, others, (parents) => {
      const counts = parents.map((parent) => parent.numPartitions);
      if (new Set(counts).size > 1) {
        throw invalidArgument(`Cannot zip RDDs with unequal numbers of partitions: ${counts.join(' and ')}.`);
      }
      return { operation, partitioner: keepsKeys ? parents[0].partitioner : undefined, orderSensitive: true };
    });
  }
}

export function unionOf(all: PlanNode[]): NodeSpec {
  const operation = { kind: 'concat' } as const;
  const parents = all.filter((parent) => parent.numPartitions > 0);
  const partitioner = parents[0]?.partitioner;
  if (partitioner && parents.every((parent) => samePartitioner(parent.partitioner, partitioner))) {
    return { operation, partitioner, dependencies: parents.map((parent) => ({ kind: 'oneToOne', parent })) };
  }
  const dependencies: Dependency[] = [];
  let numPartitions = 0;
  for (const parent of parents) {
    dependencies.push({ kind: 'range', parent, start: numPartitions, length: parent.numPartitions });
    numPartitions += parent.numPartitions;
  }
  return { operation, dependencies, numPartitions };
}
