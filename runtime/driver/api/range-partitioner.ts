import { staysOnDriver } from '../../shared/closure/by-name.js';
import { callSite } from '../../shared/closure/call-site.js';
import { check, checkAscending, checkPartitions } from '../arguments.js';
import { CHOOSE_PARTITIONER, type DeferredPartitioner } from '../operators/partitioners.js';
import { rangePartitionerChooser } from '../operators/sorting.js';
import type { PairRDD } from './rdd.js';

/**
 * Cuts the keys into ranges of about equal size. It samples the RDD once, when an action first needs it. There are
 * fewer partitions than you ask for if there are too few distinct keys.
 * @example
 * const pairs = sc.parallelize([[4, 'd'], [1, 'a'], [3, 'c'], [2, 'b']]);
 * const ranged = pairs.partitionBy(new RangePartitioner(2, pairs));
 * await ranged.keys().glom().collect(); // => [[1, 2], [4, 3]]
 */
export class RangePartitioner implements DeferredPartitioner {
  /** @hidden */
  readonly [CHOOSE_PARTITIONER]: unknown;

  constructor(numPartitions: number, rdd: PairRDD<unknown, unknown>, ascending = true) {
    checkPartitions(numPartitions);
    checkAscending(ascending);
    check(rdd?.recipe !== undefined, 'What a RangePartitioner samples', 'an RDD', rdd);
    this[CHOOSE_PARTITIONER] = rangePartitionerChooser(rdd.recipe, numPartitions, ascending, callSite());
  }
}

staysOnDriver(RangePartitioner, 'Use `await rdd.getPartitioner()` of an RDD that it has partitioned.');
