// A large sort gives each task a range of keys, with bounds from a sample.
import type { Row } from '../../../../shared/sql/schema/field.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import { isPlainFileScan } from '../../operators/find-scans.js';
import { stemOf } from '../../operators/names.js';
import type { Sort, SortKey } from '../../operators/operator.js';
import type { Stages } from '../relations/context.js';
import {
  allOf,
  bucketSizes,
  bytesOf,
  gather,
  ONE_BUCKET,
  readBuckets,
  readInOrder,
  readParts,
} from '../relations/exchange.js';
import { inEachTask, sum, type Relation } from '../relations/relation.js';
import { orderBy, selectList } from '../relations/sql-text.js';
import { bucketCountFor, spansBySize } from '../relations/task-sizes.js';

/** Up to this size, one task sorts faster than several can sample, exchange and sort. */
const MAX_SINGLE_SORT_BYTES = 16 * 1024 * 1024;
const SAMPLES_PER_BUCKET = 100;
const MIN_SAMPLES_PER_TASK = 20;
/** A prefix of a key is as good a bound, and keeps the sample small. */
const MAX_BOUND_BYTES = 128;

export async function planSort(sort: Sort, input: Relation, stages: Stages): Promise<Relation> {
  return sortEachTask(await arrangeByRange(sort, input, stages), sort.order, sort.columns);
}

function sortEachTask(input: Relation, order: SortKey[], columns: string[]): Relation {
  const sorted = inEachTask(input, {
    text: `Sort by ${describeOrder(order)}`,
    columns,
    sql: (from) => `SELECT ${selectList(columns)} FROM ${from}${orderBy(order)}`,
  });
  return { ...sorted, isSorted: true };
}

export function describeOrder(order: SortKey[]): string {
  return order.map(({ column, direction }) => `${stemOf(column)} ${direction}`).join(', ');
}

async function arrangeByRange(sort: Sort, input: Relation, stages: Stages): Promise<Relation> {
  const singleSortBytes = Math.min(MAX_SINGLE_SORT_BYTES, stages.settings.partitionBytes);
  if (input.tasks.length === 1 || input.bytes <= singleSortBytes) return gather(input, stages);
  if (isPlainFileScan(sort.input)) return exchangeByRange(input, sort.order, stages);
  // The rows are read twice, so they are stored first. That also tells how many they really are.
  const stored = await stages.store(input, ONE_BUCKET, 'Store');
  if (bytesOf(stored) <= singleSortBytes) return readParts(stored, [allOf(stored)]);
  return exchangeByRange(readInOrder(stored, stages), sort.order, stages);
}

async function exchangeByRange(input: Relation, order: SortKey[], stages: Stages): Promise<Relation> {
  const parts = order.map(({ column, direction }) => `${quoteName(column)}, ${quoteText(direction)}`);
  // Without the text at its end, a short key would be a number, and not bytes.
  const key = `create_sort_key(${parts.join(', ')}, '', 'ASC NULLS LAST')`;
  const wanted = bucketCountFor(input.bytes, stages.settings);
  const bounds = boundsOf(await stages.collect(sampleOf(input, key, wanted)), wanted);
  // The lambda makes DuckDB compute the key once, and not in each branch of the search.
  const search = `list_transform([${key}], lambda key: ${bucketOfKey(bounds, 0, bounds.length)})[1]`;
  const bucketing = { count: bounds.length + 1, sql: () => search };
  const exchange = await stages.store(input, bucketing, 'Exchange by range');
  return readBuckets(exchange, spansBySize(bucketSizes(exchange), stages.settings));
}

/** Each task gives one row: how many rows it has, and some of their keys in hexadecimal, which sorts as they do. */
function sampleOf(input: Relation, key: string, bucketCount: number): Relation {
  const size = Math.max(MIN_SAMPLES_PER_TASK, Math.ceil((SAMPLES_PER_BUCKET * bucketCount) / input.tasks.length));
  const keys = `list_transform(arg_min(${key}, random(), ${size}), lambda key: left(hex(key), ${2 * MAX_BOUND_BYTES}))`;
  return inEachTask(input, {
    columns: ['count', 'keys'],
    sql: (from) => `SELECT count(*)::DOUBLE AS count, coalesce(${keys}, []) AS keys FROM ${from}`,
  });
}

function boundsOf(samples: Row[], bucketCount: number): string[] {
  const weighted = (samples as { count: number; keys: string[] }[])
    .flatMap(({ count, keys }) => keys.map((key) => ({ key, weight: count / keys.length })))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  const rowsPerBucket = sum(weighted.map(({ weight }) => weight)) / bucketCount;
  const bounds: string[] = [];
  let rowsBefore = 0;
  for (const { key, weight } of weighted) {
    if (rowsBefore >= (bounds.length + 1) * rowsPerBucket && key !== bounds.at(-1)) bounds.push(key);
    rowsBefore += weight;
  }
  return bounds;
}

/** Writes a binary search for the bucket, which lies from `low` to `high`. */
function bucketOfKey(bounds: string[], low: number, high: number): string {
  if (low === high) return String(low);
  const middle = Math.floor((low + high) / 2);
  const [below, above] = [bucketOfKey(bounds, low, middle), bucketOfKey(bounds, middle + 1, high)];
  return `CASE WHEN key < unhex('${bounds[middle]}') THEN ${below} ELSE ${above} END`;
}
