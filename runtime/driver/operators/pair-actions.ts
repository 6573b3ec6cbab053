// These actions bring pairs to the driver by key.
import { capture } from '../../shared/closure/capture.js';
import { BrazierError } from '../../shared/errors.js';
import { formatCount } from '../../shared/format.js';
import { partitionFunction } from '../../shared/plan/partition-function.js';
import { asPair } from '../../shared/record-functions/records.js';
import { KeyIndex } from '../../shared/values/key-index.js';
import { keysEqual } from '../../shared/values/equality.js';
import { checkSynchronous } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { runAction, runActionWith, type RunningAction } from '../engine/run-action.js';
import { concatenate } from '../jobs/concatenate.js';
import { HeapGuard } from '../jobs/heap-guard.js';
import { collect } from './actions.js';
import { asKeys } from './joins.js';
import { reduceByKey } from './pairs.js';
import { captureReducer } from './reducers/copying.js';
import { step } from './transformations.js';

/** V8 allows a Map no more entries than this. */
const MAX_MAP_SIZE = 2 ** 24;
/** When a Map doubles its table, the new one takes this much heap for each entry so far. */
const MAP_GROWTH_BYTES = 56;
const PAIRS_BETWEEN_CHECKS = 16_384;

export async function collectAsMap<K, V>(pairs: Recipe): Promise<Map<K, V>> {
  const action = pairs.engine.operatorName('collectAsMap');
  const collected = await pairs.engine.asOperator(action, () => collect<[K, V]>(pairs));
  return mapOf(collected, action, (_earlier, later) => later);
}

export function countByKey<K>(pairs: Recipe): Promise<Map<K, number>> {
  return pairs.engine.asOperator('countByKey', () => {
    const ones = step(pairs, 'mapValues', () => 1);
    return collectAsMap(reduceByKey(ones, (a: number, b: number) => a + b));
  });
}

export function countByValue<T>(source: Recipe): Promise<Map<T, number>> {
  return source.engine.asOperator('countByValue', () => countByKey(asKeys(source)));
}

export async function reduceByKeyLocally<K, V>(pairs: Recipe, f: (a: V, b: V) => V): Promise<Map<K, V>> {
  checkSynchronous('reduceByKeyLocally', f);
  const site = pairs.engine.callSite();
  const merge = captureReducer(f, site);
  const last = { operation: { kind: 'aggregate', combiner: { merge }, mergeCombiners: merge } } as const;
  const partials = await runAction<[K, V]>(pairs, { name: 'reduceByKeyLocally', site, last });
  return mapOf(concatenate(partials), 'reduceByKeyLocally', f);
}

export async function lookup<K, V>(pairs: Recipe, key: K): Promise<V[]> {
  const site = pairs.engine.callSite();
  const f = capture((record: unknown) => keysEqual(asPair(record)[0], key), site);
  const last = { operation: { kind: 'step', step: 'filter', f } } as const;
  const found = await runActionWith(
    pairs,
    { name: 'lookup', site, last },
    ({ node, runJob }: RunningAction<[K, V]>) => {
      const { partitioner } = node;
      return partitioner?.numPartitions ? runJob([partitionFunction(partitioner).partitionOf(key)]) : runJob();
    },
  );
  return concatenate(found).map(([, value]) => value);
}

/** A Map compares object keys by identity, so equal keys are merged before they go into it. */
function mapOf<K, V>(
  pairs: readonly (readonly [K, V])[],
  action: string,
  merge: (earlier: V, later: V) => V,
): Map<K, V> {
  const index = new KeyIndex();
  const map = new Map<K, V>();
  const guard = new HeapGuard(action);
  for (const [position, pair] of pairs.entries()) {
    const [key, value] = asPair(pair) as [K, V];
    const keyId = index.add(key);
    const firstKey = index.keyAt(keyId) as K;
    if (keyId === MAX_MAP_SIZE) throw tooManyKeys(action);
    map.set(firstKey, keyId < map.size ? merge(map.get(firstKey) as V, value) : value);
    if (position % PAIRS_BETWEEN_CHECKS === 0) guard.check(1, map.size * MAP_GROWTH_BYTES);
  }
  return map;
}

function tooManyKeys(action: string): BrazierError {
  const problem = `The result of ${action} has more than ${formatCount(MAX_MAP_SIZE)} keys, which is too many for a Map.`;
  return new BrazierError('RESULT_TOO_LARGE', `${problem} Keep the pairs in an RDD, and join it or save it.`);
}
