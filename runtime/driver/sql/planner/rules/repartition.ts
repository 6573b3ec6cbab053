// With these rules, the user chooses the tasks.
import type { Span } from '../../../../shared/sql/fragments/fragment.js';
import type { Stages } from '../relations/context.js';
import { bucketSizes, ONE_BUCKET, readBuckets, readMaps } from '../relations/exchange.js';
import { isHashable, readHashed, storeByHash, typesOf } from '../relations/hashing.js';
import type { Relation } from '../relations/relation.js';
import { bucketCountFor, evenSpans, spansBySize } from '../relations/task-sizes.js';

/** Without a count, the size of the rows decides it. Without keys, the rows are dealt in turn. */
export async function repartition(input: Relation, keys: string[], count: number | undefined, stages: Stages) {
  const bucketCount = count ?? bucketCountFor(input.bytes, stages.settings);
  const eachBucket = Array.from({ length: bucketCount }, (_, start): Span => ({ start, end: start + 1 }));
  if (keys.length === 0) {
    const sql = (taskIndex: number) => `(row_number() OVER () + ${taskIndex}) % ${bucketCount}`;
    // A task that runs again may give its rows in another order, and so to other buckets.
    const exchange = await stages.store(
      { ...input, isRepeatable: false },
      { count: bucketCount, sql },
      'Exchange in turn',
    );
    return readBuckets(exchange, eachBucket);
  }
  const types = await typesOf(input, stages);
  const exchange = await storeByHash(input, keys, bucketCount, stages);
  const spans = count === undefined ? spansBySize(bucketSizes(exchange), stages.settings) : eachBucket;
  return keys.every((key) => isHashable(types.get(key)!))
    ? readHashed(exchange, keys, spans)
    : readBuckets(exchange, spans);
}

/** The tasks before it keep their number, so that they still run in parallel. */
export async function coalesce(input: Relation, count: number, stages: Stages): Promise<Relation> {
  if (input.tasks.length <= count) return input;
  const exchange = await stages.store(input, ONE_BUCKET, `Coalesce into ${count}`);
  const sameSizes = input.tasks.map(() => 1);
  return { ...readMaps(exchange, evenSpans(sameSizes, count)), isSorted: input.isSorted };
}
