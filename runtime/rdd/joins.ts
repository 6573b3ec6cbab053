import { capture } from '../closure/capture.js';
import type { Operation } from '../plan/operation.js';
import { hasAny } from '../task/records.js';
import { checkPartitions } from './arguments.js';
import { RDDCore, recipesOf, type Pairs } from './core.js';
import { PairOperators } from './pairs.js';
import {
  partitioned,
  partitionerOfLeft,
  pickerOf,
  shuffleOf,
  type Partitioning,
  type PickPartitioner,
} from './partitioners.js';
import type { RDD } from './rdd.js';

type Other<K, W> = Pairs<NoInfer<K>, W>;
type By<K> = Partitioning<NoInfer<K>>;
type Sides = [Iterable<unknown>, Iterable<unknown>];

/** Joins and set operators. A side that is already partitioned as the result will be is not shuffled. */
export class JoinOperators<T> extends PairOperators<T> {
  join<K, V, W>(this: Pairs<K, V>, other: Other<K, W>, partitioning?: By<K>): RDD<[K, [V, W]]> {
    return this.byKey('join', joinKeeping(false, false), [other], partitioning);
  }

  /** A missing side is null. */
  leftOuterJoin<K, V, W>(this: Pairs<K, V>, other: Other<K, W>, partitioning?: By<K>): RDD<[K, [V, W | null]]> {
    return this.byKey('leftOuterJoin', joinKeeping(true, false), [other], partitioning);
  }

  rightOuterJoin<K, V, W>(this: Pairs<K, V>, other: Other<K, W>, partitioning?: By<K>): RDD<[K, [V | null, W]]> {
    return this.byKey('rightOuterJoin', joinKeeping(false, true), [other], partitioning);
  }

  fullOuterJoin<K, V, W>(this: Pairs<K, V>, other: Other<K, W>, partitioning?: By<K>): RDD<[K, [V | null, W | null]]> {
    return this.byKey('fullOuterJoin', joinKeeping(true, true), [other], partitioning);
  }

  /** For each key of any side, the values of each side. */
  cogroup<K, V, W>(this: Pairs<K, V>, other: Other<K, W>, partitioning?: By<K>): RDD<[K, [Iterable<V>, Iterable<W>]]>;
  cogroup<K, V, W, X>(
    this: Pairs<K, V>,
    second: Other<K, W>,
    third: Other<K, X>,
    partitioning?: By<K>,
  ): RDD<[K, [Iterable<V>, Iterable<W>, Iterable<X>]]>;
  cogroup<K, V, W, X, Y>(
    this: Pairs<K, V>,
    second: Other<K, W>,
    third: Other<K, X>,
    fourth: Other<K, Y>,
    partitioning?: By<K>,
  ): RDD<[K, [Iterable<V>, Iterable<W>, Iterable<X>, Iterable<Y>]]>;
  cogroup(...args: unknown[]): RDD<unknown> {
    const partitioning = args.length > 1 && !(args.at(-1) instanceof RDDCore) ? args.pop() : undefined;
    return this.byKey('cogroup', { kind: 'cogroup' }, args as RDDCore[], partitioning as Partitioning | undefined);
  }

  /** Spark's other name for `cogroup`. */
  get groupWith(): this['cogroup'] {
    return this.cogroup;
  }

  /** The pairs whose key the other side lacks. */
  subtractByKey<K, V, W>(this: Pairs<K, V>, other: Other<K, W>, partitioning?: By<K>): RDD<[K, V]> {
    recipesOf(this.recipe.engine, 'subtractByKey', [other]);
    return this.composed('subtractByKey', () =>
      this.byKey('cogroup', { kind: 'cogroup' }, [other.mapValues(() => 0)], partitioning, partitionerOfLeft).step(
        'flatMapValues',
        ([left, right]: Sides) => (hasAny(right) ? [] : left),
      ),
    );
  }

  /** The records that the other RDD lacks, duplicates included. */
  subtract(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    recipesOf(this.recipe.engine, 'subtract', [other]);
    return this.composed('subtract', () => this.asKeys().subtractByKey(other.asKeys(), partitioning).keys());
  }

  /** The records that both have, each once. */
  intersection(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    recipesOf(this.recipe.engine, 'intersection', [other]);
    return this.composed('intersection', () =>
      this.asKeys()
        .cogroup(other.asKeys(), partitioning)
        .filter(([, [left, right]]) => hasAny(left) && hasAny(right))
        .keys(),
    );
  }

  /** Keeps one of each record. Records compare by value, and their order is not kept. */
  distinct(numPartitions?: number): RDD<T> {
    if (numPartitions !== undefined) checkPartitions(numPartitions);
    return this.composed('distinct', () => {
      const site = this.site();
      const merge = capture((first: unknown) => first, site);
      const operation = { kind: 'aggregate', combiner: { merge }, mergeCombiners: merge } as const;
      const keyOf = capture((pair: unknown[]) => pair[0], site);
      return this.combine('distinct', site, [this.asKeys()], ([parent, pairs], recipe) => {
        const count = numPartitions ?? parent.numPartitions;
        // Equal records have equal keys, so under any partitioner they are together already.
        const partitioner = count === parent.numPartitions ? parent.partitioner : undefined;
        const byRecord = { kind: 'hash', numPartitions: count } as const;
        const dependencies = partitioner ? undefined : [shuffleOf(pairs, byRecord, recipe, operation.combiner)];
        const unique = recipe.helperNode([pairs], { operation, dependencies, numPartitions: count });
        return {
          operation: { kind: 'step', step: 'map', f: keyOf },
          dependencies: [{ kind: 'oneToOne', parent: unique }],
          partitioner,
        };
      });
    });
  }

  /** @internal */
  private asKeys(): RDD<[T, number]> {
    return this.step('map', (record: T) => [record, 0]);
  }

  /** @internal */
  private byKey<K, U>(
    operator: string,
    operation: Operation,
    others: RDDCore[],
    partitioning: Partitioning<K> | undefined,
    otherwise?: PickPartitioner,
  ): RDD<U> {
    const site = this.site();
    const pick = pickerOf(partitioning, site, otherwise);
    return this.combine(operator, site, others, async (parents, recipe, scope) => {
      const partitioner = await pick(parents, recipe, scope);
      return {
        operation,
        dependencies: parents.map((parent) => partitioned(parent, partitioner, recipe)),
        partitioner,
      };
    });
  }
}

function joinKeeping(keepLeft: boolean, keepRight: boolean): Operation {
  return { kind: 'join', keepLeft, keepRight };
}
