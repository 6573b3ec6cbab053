import type { CallSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { Combiner } from '../plan/operation.js';
import { samePartitioner } from '../plan/partitioner.js';
import { asPair, Template } from '../task/records.js';
import { checkPartitions, checkSynchronous } from './arguments.js';
import type { Hint, Pairs } from './core.js';
import { LayoutOperators } from './layout.js';
import { partitioned, pickerOf, pickerWith, shuffleOf, type Partitioning } from './partitioners.js';
import type { RDD } from './rdd.js';

type Merge = (a: unknown, b: unknown) => unknown;

/** The operators that bring together the records of a key. Keys compare by value. */
export class PairOperators<T> extends LayoutOperators<T> {
  keys<K, V>(this: Pairs<K, V>): RDD<K> {
    return this.composed('keys', () => this.step('map', (record) => asPair(record)[0]));
  }

  values<K, V>(this: Pairs<K, V>): RDD<V> {
    return this.composed('values', () => this.step('map', (record) => asPair(record)[1]));
  }

  /** Keeps the partitioner, as `map` does not. */
  mapValues<K, V, U extends Hint>(this: Pairs<K, V>, f: (value: V) => U): RDD<[K, U]> {
    return this.step('mapValues', f);
  }

  flatMapValues<K, V, U extends Hint>(this: Pairs<K, V>, f: (value: V) => Iterable<U>): RDD<[K, U]> {
    return this.step('flatMapValues', f);
  }

  /** With `partitionFunc`, a key goes to its result modulo the number of partitions. */
  partitionBy<K, V>(
    this: Pairs<K, V>,
    partitioning: Partitioning<NoInfer<K>>,
    partitionFunc?: (key: K) => number,
  ): RDD<[K, V]> {
    if (partitioning === undefined) checkPartitions(partitioning);
    const site = this.site();
    const pick = pickerWith(partitioning, partitionFunc, site);
    return this.derive('partitionBy', site, async (parent, recipe, scope) => {
      const partitioner = await pick([parent], recipe, scope);
      return { operation: { kind: 'concat' }, dependencies: [partitioned(parent, partitioner, recipe)], partitioner };
    });
  }

  /** Combines within each partition first, and then across them. */
  combineByKey<K, V, C extends Hint>(
    this: Pairs<K, V>,
    createCombiner: (value: V) => C,
    mergeValue: (combiner: C, value: V) => NoInfer<C>,
    mergeCombiners: (a: C, b: C) => NoInfer<C>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, C]> {
    checkSynchronous('combineByKey', createCombiner, mergeValue, mergeCombiners);
    const site = this.site();
    const create = capture(createCombiner as (value: unknown) => unknown, site);
    const combiner = { create, merge: capture(mergeValue as Merge, site) };
    return this.aggregated('combineByKey', site, combiner, capture(mergeCombiners as Merge, site), partitioning);
  }

  /** `f` must be associative and commutative. It may change and return its first argument. */
  reduceByKey<K, V extends Hint>(
    this: Pairs<K, V>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, V]> {
    checkSynchronous('reduceByKey', f);
    const site = this.site();
    const merge = capture(f as Merge, site);
    return this.aggregated('reduceByKey', site, { merge }, merge, partitioning);
  }

  /** Each key starts from its own copy of `zero`, once in each partition. */
  aggregateByKey<K, V, U>(
    this: Pairs<K, V>,
    zero: U,
    seqOp: (sum: U, value: V) => U,
    combOp: (a: U, b: U) => U,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, U]> {
    checkSynchronous('aggregateByKey', seqOp, combOp);
    const site = this.site();
    const merge = capture(seqOp as Merge, site);
    const template = new Template(zero);
    const create = capture((value: unknown) => seqOp(template.copy(), value as V), site);
    return this.aggregated('aggregateByKey', site, { create, merge }, capture(combOp as Merge, site), partitioning);
  }

  foldByKey<K, V extends Hint>(
    this: Pairs<K, V>,
    zero: NoInfer<V>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, V]> {
    return this.composed('foldByKey', () => this.aggregateByKey(zero, f, f, partitioning));
  }

  /** A group can be read any number of times. One that does not fit in memory is read from disk. */
  groupByKey<K, V>(this: Pairs<K, V>, partitioning?: Partitioning<NoInfer<K>>): RDD<[K, Iterable<V>]> {
    const site = this.site();
    const pick = pickerOf(partitioning, site);
    return this.derive('groupByKey', site, async (parent, recipe, scope) => {
      const partitioner = await pick([parent], recipe, scope);
      return { operation: { kind: 'group' }, dependencies: [partitioned(parent, partitioner, recipe)], partitioner };
    });
  }

  groupBy<K extends Hint>(f: (record: T) => K, partitioning?: Partitioning<NoInfer<K>>): RDD<[K, Iterable<T>]> {
    checkSynchronous('groupBy', f);
    return this.composed('groupBy', () => this.keyBy(f).groupByKey(partitioning));
  }

  /** @internal */
  private aggregated<K, C>(
    operator: string,
    site: CallSite,
    combiner: Combiner,
    mergeCombiners: Combiner['merge'],
    partitioning: Partitioning<K> | undefined,
  ): RDD<[K, C]> {
    const pick = pickerOf(partitioning, site);
    return this.derive(operator, site, async (parent, recipe, scope) => {
      const partitioner = await pick([parent], recipe, scope);
      if (samePartitioner(parent.partitioner, partitioner)) {
        return { operation: { kind: 'aggregate', combiner, mergeCombiners }, partitioner };
      }
      return {
        operation: { kind: 'aggregate', combiner: { merge: mergeCombiners }, mergeCombiners },
        dependencies: [shuffleOf(parent, partitioner, recipe, combiner)],
        partitioner,
      };
    });
  }
}
