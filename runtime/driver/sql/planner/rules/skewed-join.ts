// A bucket that is far larger than the others is shared among several tasks, and each reads all of its other side.
import type { ExchangePart, Span } from '../../../../shared/sql/fragments/fragment.js';
import type { Join, JoinKey } from '../../operators/operator.js';
import type { Exchange, PlanSettings } from '../relations/context.js';
import { allMaps, bucketSizes, readParts } from '../relations/exchange.js';
import { readHashed } from '../relations/hashing.js';
import { sum, type Relation } from '../relations/relation.js';
import { evenSpans, spansBySize, taskCountFor } from '../relations/task-sizes.js';
import { canBeCopied, otherSide, type Sides } from './join-sides.js';

/** A side of a task is split once it has this many times a task's fair share. */
const SKEW_FACTOR = 1.5;

export function readBothSides(
  join: Join,
  keys: JoinKey[],
  exchanges: Sides<Exchange>,
  settings: PlanSettings,
): Sides<Relation> & { splitCount: number } {
  const sizes = bucketSizes(exchanges.left, exchanges.right);
  const spans = spansBySize(sizes, settings);
  const fairShare = sum(sizes) / taskCountFor(sum(sizes), settings);
  const tasksOfSpans = spans.map((span) => tasksFor(join, exchanges, span, fairShare));
  const splitCount = tasksOfSpans.filter((tasks) => tasks.length > 1).length;
  const read = (side: keyof JoinKey) => {
    const columns = keys.map((key) => key[side]);
    const parts = tasksOfSpans.flat().map((task) => task[side]);
    return splitCount === 0 ? readHashed(exchanges[side], columns, spans) : readParts(exchanges[side], parts);
  };
  return { left: read('left'), right: read('right'), splitCount };
}

function tasksFor(join: Join, exchanges: Sides<Exchange>, buckets: Span, fairShare: number): Sides<ExchangePart>[] {
  const whole = {
    left: { buckets, maps: allMaps(exchanges.left) },
    right: { buckets, maps: allMaps(exchanges.right) },
  };
  const sizesByMap = ({ sizes }: Exchange) => sizes.map((ofMap) => sum(ofMap.slice(buckets.start, buckets.end)));
  const sizes = { left: sizesByMap(exchanges.left), right: sizesByMap(exchanges.right) };
  const larger = sum(sizes.left) >= sum(sizes.right) ? 'left' : 'right';
  const bytes = sum(sizes[larger]);
  if (bytes <= SKEW_FACTOR * fairShare || !canBeCopied(join, otherSide(larger))) return [whole];
  const shares = evenSpans(sizes[larger], Math.ceil(bytes / fairShare));
  return shares.map((maps) => ({ ...whole, [larger]: { buckets, maps } }));
}
