import { capture } from '../closure/capture.js';
import { partitionFunction } from '../plan/partition-function.js';
import { asPair } from '../task/records.js';
import { KeyIndex } from '../values/key-index.js';
import { keysEqual } from '../values/order.js';
import { Actions, joined } from './actions.js';
import { checkSynchronous } from './arguments.js';
import type { Hint, Pairs, RunJob } from './core.js';

/** The Maps of these actions have one entry for each distinct key, but `get` finds an object key only by identity. */
export class PairActions<T> extends Actions<T> {
  /** Of a repeated key, the last value is kept. */
  async collectAsMap<K, V>(this: Pairs<K, V>): Promise<Map<K, V>> {
    return mapOf(await this.composed('collectAsMap', () => this.collect()), (_earlier, later) => later);
  }

  async countByKey<K, V>(this: Pairs<K, V>): Promise<Map<K, number>> {
    return this.composed('countByKey', () =>
      this.mapValues(() => 1)
        .reduceByKey((a, b) => a + b)
        .collectAsMap(),
    );
  }

  async countByValue(): Promise<Map<T, number>> {
    return this.composed('countByValue', () => this.step<[T, 0]>('map', (record: T) => [record, 0]).countByKey());
  }

  /** Reduces within each partition, and then on the driver, with no shuffle. */
  async reduceByKeyLocally<K, V extends Hint>(this: Pairs<K, V>, f: (a: V, b: V) => V): Promise<Map<K, V>> {
    checkSynchronous('reduceByKeyLocally', f);
    const site = this.site();
    const merge = capture(f as (a: unknown, b: unknown) => unknown, site);
    const operation = { kind: 'aggregate', combiner: { merge }, mergeCombiners: merge } as const;
    return mapOf(joined(await this.run<[K, V]>('reduceByKeyLocally', { operation }, site)), f);
  }

  /** The values of one key. With a partitioner, only its partition is read. */
  async lookup<K, V>(this: Pairs<K, V>, key: NoInfer<K>): Promise<V[]> {
    const site = this.site();
    const f = capture((record: unknown) => keysEqual(asPair(record)[0], key), site);
    const last = { operation: { kind: 'step', step: 'filter', f } } as const;
    const found = await this.perform('lookup', last, site, (runJob: RunJob<[K, V]>, { partitioner }) =>
      runJob(partitioner?.numPartitions ? [partitionFunction(partitioner).partitionOf(key)] : undefined),
    );
    return joined(found).map(([, value]) => value);
  }
}

function mapOf<K, V>(pairs: readonly (readonly [K, V])[], merge: (earlier: V, later: V) => V): Map<K, V> {
  const index = new KeyIndex();
  const entries: [K, V][] = [];
  for (const pair of pairs) {
    const [key, value] = asPair(pair) as [K, V];
    const entry = entries[index.add(key)];
    if (entry) entry[1] = merge(entry[1], value);
    else entries.push([key, value]);
  }
  return new Map(entries);
}
