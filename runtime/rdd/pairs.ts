import { callSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { Hint } from './core.js';
import type { RDD } from './rdd.js';
import { Transformations } from './transformations.js';

export class PairOperators<T> extends Transformations<T> {
  partitionBy<K, V>(this: RDD<readonly [K, V]>, numPartitions: number): RDD<[K, V]> {
    const partitioner = { kind: 'hash', numPartitions } as const;
    return this.derive('partitionBy', callSite(), (parent, { engine }) => ({
      operation: { kind: 'concat' },
      dependencies: [{ kind: 'shuffle', shuffleId: engine.nextShuffleId++, parent, partitioner }],
      partitioner,
    }));
  }

  reduceByKey<K, V extends Hint>(
    this: RDD<readonly [K, V]>,
    f: (a: V, b: V) => V,
    numPartitions?: number,
  ): RDD<[K, V]> {
    const site = callSite();
    const merge = capture(f as (a: unknown, b: unknown) => unknown, site);
    return this.derive('reduceByKey', site, (parent, { engine }) => {
      const partitioner = { kind: 'hash', numPartitions: numPartitions ?? parent.numPartitions } as const;
      return {
        operation: { kind: 'aggregate', combiner: { merge }, mergeCombiners: merge },
        dependencies: [
          { kind: 'shuffle', shuffleId: engine.nextShuffleId++, parent, partitioner, combiner: { merge } },
        ],
        partitioner,
      };
    });
  }
}
