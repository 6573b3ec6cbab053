// These functions move rows between tasks.
import type { ExchangePart, Span } from '../../../../shared/sql/fragments/fragment.js';
import type { Bucketing, Exchange, Stages } from './context.js';
import { readInput, sum, type Relation } from './relation.js';
import { spansBySize } from './task-sizes.js';

export const ONE_BUCKET: Bucketing = { count: 1, sql: () => '0' };

export function allMaps({ sizes }: Exchange): Span {
  return { start: 0, end: sizes.length };
}

export function allOf(exchange: Exchange): ExchangePart {
  return { buckets: { start: 0, end: exchange.sizes[0].length }, maps: allMaps(exchange) };
}

export function bytesOf({ sizes }: Exchange): number {
  return sum(sizes.map(sum));
}

/** Gives the size of each bucket, over all of the exchanges. They have the same number of buckets. */
export function bucketSizes(...exchanges: Exchange[]): number[] {
  const maps = exchanges.flatMap(({ sizes }) => sizes);
  return maps[0].map((_, bucket) => sum(maps.map((sizes) => sizes[bucket])));
}

export function readParts(exchange: Exchange, parts: ExchangePart[]): Relation {
  return readInput(exchange.newInput(), parts, exchange.columns, bytesOf(exchange), exchange.step);
}

export function readBuckets(exchange: Exchange, spans: Span[]): Relation {
  const parts = spans.map((buckets) => ({ buckets, maps: allMaps(exchange) }));
  return readParts(exchange, parts);
}

/** Each task reads the whole output of some map tasks, so the rows keep their order. */
export function readMaps(exchange: Exchange, spans: Span[]): Relation {
  const parts = spans.map((maps) => ({ ...allOf(exchange), maps }));
  return readParts(exchange, parts);
}

/** Reads an exchange in order, in as many tasks as its size calls for. */
export function readInOrder(exchange: Exchange, stages: Stages): Relation {
  return readMaps(exchange, spansBySize(exchange.sizes.map(sum), stages.settings));
}

/** Brings all rows into one task, in their order. `reason` is for a gather that may be large, and so slow. */
export async function gather(relation: Relation, stages: Stages, reason?: string): Promise<Relation> {
  if (relation.tasks.length === 1) return relation;
  const text = reason === undefined ? 'Gather' : `Gather into one task, because ${reason} cannot be split`;
  const exchange = await stages.store(relation, ONE_BUCKET, text);
  return { ...readParts(exchange, [allOf(exchange)]), isSorted: relation.isSorted };
}
