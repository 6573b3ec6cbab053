import { partitionFunction } from '../plan/partition-function.js';
import { asPair } from '../task/records.js';
import { compareKeys } from '../values/order.js';
import { checkAscending, checkPartitions, checkSynchronous, invalidArgument } from './arguments.js';
import type { Hint, Pairs } from './core.js';
import { partitionsBetween } from './engine.js';
import { JoinOperators } from './joins.js';
import { partitioned, pickerWith, shuffleOf, type Partitioning } from './partitioners.js';
import { sampleRanges } from './range-bounds.js';
import type { RDD } from './rdd.js';

/** All of these use one order: numbers by size with NaN last, strings by UTF-16 unit, arrays item by item. */
export class SortOperators<T> extends JoinOperators<T> {
  /** The first action on the result runs one more job, which samples the keys. */
  sortByKey<K, V>(this: Pairs<K, V>, ascending = true, numPartitions?: number): RDD<[K, V]> {
    checkAscending(ascending);
    if (numPartitions !== undefined) checkPartitions(numPartitions);
    return this.derive('sortByKey', this.site(), async (parent, recipe, scope) => {
      const partitioner = await sampleRanges(parent, numPartitions ?? parent.numPartitions, ascending, recipe, scope);
      const dependencies = [shuffleOf(parent, partitioner, recipe)];
      return { operation: { kind: 'sort', ascending }, dependencies, partitioner };
    });
  }

  /** `keyOf` gives a key, and is no comparator. To sort by several keys, return an array. */
  sortBy(keyOf: (record: T) => Hint, ascending = true, numPartitions?: number): RDD<T> {
    checkKeyFunction('sortBy', keyOf);
    return this.composed('sortBy', () => this.keyBy(keyOf).sortByKey(ascending, numPartitions).values());
  }

  repartitionAndSortWithinPartitions<K, V>(
    this: Pairs<K, V>,
    partitioning?: Partitioning<NoInfer<K>>,
    partitionFunc?: (key: K) => number,
    ascending = true,
  ): RDD<[K, V]> {
    checkAscending(ascending);
    const site = this.site();
    const pick = pickerWith(partitioning, partitionFunc, site);
    return this.derive('repartitionAndSortWithinPartitions', site, async (parent, recipe, scope) => {
      const partitioner = await pick([parent], recipe, scope);
      const dependencies = [partitioned(parent, partitioner, recipe)];
      return { operation: { kind: 'sort', ascending }, dependencies, partitioner };
    });
  }

  /** The pairs with keys from `lower` to `upper`, both included. After a sort, only their partitions are read. */
  filterByRange<K, V>(this: Pairs<K, V>, lower: NoInfer<K>, upper: NoInfer<K>): RDD<[K, V]> {
    const isInRange = (record: unknown) => {
      const [key] = asPair(record);
      return compareKeys(key, lower) >= 0 && compareKeys(key, upper) <= 0;
    };
    return this.composed('filterByRange', () =>
      this.derive('filterByRange', this.site(), (parent) => {
        const { partitioner } = parent;
        if (partitioner?.kind !== 'range') return { operation: { kind: 'concat' }, partitioner };
        const ranges = partitionFunction(partitioner);
        const ends = [ranges.partitionOf(lower), ranges.partitionOf(upper)];
        const partitions = partitionsBetween(Math.min(...ends), Math.max(...ends) + 1).map((index) => [index]);
        return {
          operation: { kind: 'concat' },
          dependencies: [{ kind: 'listed', parent, partitions }],
          numPartitions: partitions.length,
        };
      }).step('filter', isInRange),
    );
  }
}

/** A comparator in the place of a key function would give NaN for every record, and so any order. */
export function checkKeyFunction(operator: string, keyOf: (record: never) => unknown): void {
  checkSynchronous(operator, keyOf);
  // The second parameter of parseInt is optional.
  if (keyOf.length < 2 || keyOf === (parseInt as unknown)) return;
  const problem = `${operator} takes a function from a record to its key, not a comparator of two records.`;
  throw invalidArgument(`${problem} If this one gives a key, write (record) => f(record).`);
}
