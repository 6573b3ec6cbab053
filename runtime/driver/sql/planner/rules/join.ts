// One side is stored and measured first. If it is small, every task reads all of it. Otherwise both sides are hashed.
// Files that are in the order of a key need neither.
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import { MARK_COLUMN, type Join, type JoinKey } from '../../operators/operator.js';
import type { Exchange, PlanSettings, Stages } from '../relations/context.js';
import { allOf, bytesOf, gather, ONE_BUCKET, readInOrder, readParts } from '../relations/exchange.js';
import { isHashable, readHashed, storeByHash, typesOf } from '../relations/hashing.js';
import { mergeTasksFor } from '../relations/merge-tasks.js';
import { sideBySide, type HashLayout, type Relation } from '../relations/relation.js';
import { selectList } from '../relations/sql-text.js';
import { bucketCountFor } from '../relations/task-sizes.js';
import { filterByKeys } from './join-filter.js';
import * as reasons from './join-reasons.js';
import { canBeCopied, layoutAfter, otherSide, type Side, type Sides } from './join-sides.js';
import { readByKeyRanges } from './ordered-join.js';
import { readBothSides } from './skewed-join.js';

/** DuckDB puts the smaller side on the right. We overrule it only for a clear difference. */
const CLEARLY_SMALLER = 4;
/** Reading a byte of a broadcast costs at most half of what exchanging one does. */
const COPIES_PER_EXCHANGE = 2;
/** This many tasks may well each give a part of the same group. */
const PARTS_PER_GROUP = 4;

export async function planJoin(join: Join, sides: Sides<Relation>, stages: Stages): Promise<Relation> {
  if (sides.left.tasks.length === 1 && sides.right.tasks.length === 1) {
    return because(reasons.BOTH_IN_ONE_TASK, joinTasks(join, sides, 'Local'));
  }
  const keys = await hashableKeys(join, sides, stages);
  const first = sideToMeasure(join, sides);
  const isHinted = sides[first].isBroadcastHinted && canBeCopied(join, first);
  if (keys.length > 0 && !isHinted) return joinByKeys(join, keys, sides, first, stages);
  if (canBeCopied(join, first)) {
    const stored = await stages.store(sides[first], ONE_BUCKET, 'Store');
    const bytes = bytesOf(stored);
    const other = mergeTasksFor(bytes, sides[otherSide(first)], stages.settings);
    return because(reasons.whyCopiedAtAnySize(first, isHinted, bytes), broadcast(join, first, stored, other));
  }
  const reason = 'an outer join without an equality';
  const [left, right] = await Promise.all([gather(sides.left, stages, reason), gather(sides.right, stages, reason)]);
  return because(reasons.NO_KEYS_AND_NO_COPY, joinTasks(join, { left, right }, 'Local'));
}

function because(reason: string, joined: Relation): Relation {
  return { ...joined, step: { ...joined.step, reason } };
}

/** Equal values of two types may have different hashes. */
async function hashableKeys(join: Join, sides: Sides<Relation>, stages: Stages): Promise<JoinKey[]> {
  if (join.keys.length === 0) return [];
  const [left, right] = await Promise.all([typesOf(sides.left, stages), typesOf(sides.right, stages)]);
  return join.keys.filter((key) => left.get(key.left) === right.get(key.right) && isHashable(left.get(key.left)!));
}

function sideToMeasure(join: Join, { left, right }: Sides<Relation>): Side {
  if (!canBeCopied(join, 'left')) return 'right';
  if (!canBeCopied(join, 'right') || left.isBroadcastHinted) return 'left';
  return !right.isBroadcastHinted && left.bytes * CLEARLY_SMALLER < right.bytes ? 'left' : 'right';
}

async function joinByKeys(join: Join, keys: JoinKey[], sides: Sides<Relation>, first: Side, stages: Stages) {
  const second = otherSide(first);
  const isSmall = (bytes: number) => canBeCopied(join, first) && isWorthCopying(bytes, sides[second], stages.settings);
  const hashLike = (side: Side, kept: KeptLayout) =>
    storeByHash(sides[side], columnsOf(kept.keys, side), kept.layout.bucketCount, stages);
  const joinLike = (side: Side, exchange: Exchange, kept: KeptLayout) => {
    const moved = readHashed(exchange, columnsOf(kept.keys, side), kept.layout.buckets);
    return because(reasons.whyOneSideHashed(otherSide(side)), joinTasks(join, { ...sides, [side]: moved }, 'Hash'));
  };

  const keptByFirst = keptLayout(sides[first], first, keys);
  const keptBySecond = keptLayout(sides[second], second, keys);
  if (keptByFirst && keptBySecond && isSameLayout(keptByFirst, keptBySecond)) {
    return because(reasons.BOTH_HASHED, joinTasks(join, sides, 'Hash'));
  }
  if (keptBySecond) return joinLike(first, await hashLike(first, keptBySecond), keptBySecond);
  // A grouping's estimate is the size of its parts. Measuring it costs little next to exchanging a far larger side.
  const isFarSmaller = sides[first].bytes * CLEARLY_SMALLER <= sides[second].bytes;
  const mayBeSmall = isSmall(sides[first].bytes / (isFarSmaller ? PARTS_PER_GROUP : 1));
  if (keptByFirst && !mayBeSmall) {
    return joinLike(second, await hashLike(second, keptByFirst), keptByFirst);
  }

  const isTiny = canBeCopied(join, first) && sides[first].bytes <= stages.settings.broadcastBytes;
  const inRanges = isTiny ? undefined : readByKeyRanges(join, keys, sides, stages);
  if (inRanges) return because(reasons.BOTH_IN_KEY_ORDER, joinTasks(join, inRanges, 'Ordered'));

  const seemsSmall = isSmall(sides[first].bytes);
  const wholeScan = seemsSmall && stages.wholeScanOf(sides[first]);
  if (wholeScan) {
    // Storing a plain scan would only copy its files, whose footers have measured them already.
    const other = mergeTasksFor(sides[first].bytes, sides[second], stages.settings);
    const copies = { ...sides[first], tasks: other.tasks.map(() => wholeScan) };
    const reason = reasons.whyBroadcast(first, copies.bytes, other, stages.settings);
    return because(reason, joinCopies(join, first, copies, other));
  }

  const count = bucketCountFor(sides.left.bytes + sides.right.bytes, stages.settings);
  const hash = (relation: Relation, side: Side) => storeByHash(relation, columnsOf(keys, side), count, stages);
  // Dividing rows among buckets doubles the cost of storing them, and a broadcast has no use for it.
  const stored = await (seemsSmall ? stages.store(sides[first], ONE_BUCKET, 'Store') : hash(sides[first], first));
  const bytes = bytesOf(stored);
  if (isSmall(bytes)) {
    const other = mergeTasksFor(bytes, sides[second], stages.settings);
    return because(reasons.whyBroadcast(first, bytes, other, stages.settings), broadcast(join, first, stored, other));
  }
  const measured = seemsSmall ? await hash(readInOrder(stored, stages), first) : stored;
  const filtered = await filterByKeys(join, keys, sides, { side: first, exchange: measured }, stages);
  const other = await hash(filtered, second);
  const exchanges = first === 'left' ? { left: measured, right: other } : { left: other, right: measured };
  const { splitCount, ...read } = readBothSides(join, keys, exchanges, stages.settings);
  const joined = joinTasks(join, read, 'Hash', splitCount > 0 ? ` (skewed partitions split: ${splitCount})` : '');
  return because(reasons.whyShuffled(join, first, bytes, sides[second], stages.settings), joined);
}

function isWorthCopying(bytes: number, other: Relation, settings: PlanSettings): boolean {
  if (bytes <= settings.broadcastBytes) return true;
  return bytes <= settings.maxBroadcastBytes && bytes * other.tasks.length <= other.bytes * COPIES_PER_EXCHANGE;
}

/** A side may already be hashed by some keys of the join. They are listed in the order of hashing. */
interface KeptLayout {
  layout: HashLayout;
  keys: JoinKey[];
}

function keptLayout({ layout, tasks }: Relation, side: Side, joinKeys: JoinKey[]): KeptLayout | undefined {
  // The other side may be large, and one task would then have to join all of it.
  if (!layout || tasks.length === 1) return undefined;
  const keys = layout.keys.map((holders) => joinKeys.find((key) => holders.includes(key[side])));
  return keys.every((key) => key !== undefined) ? { layout, keys } : undefined;
}

function isSameLayout(a: KeptLayout, b: KeptLayout): boolean {
  const shapeOf = ({ keys, layout }: KeptLayout) => JSON.stringify([keys, layout.bucketCount, layout.buckets]);
  return shapeOf(a) === shapeOf(b);
}

function columnsOf(keys: JoinKey[], side: Side): string[] {
  return keys.map((key) => key[side]);
}

function broadcast(join: Join, copied: Side, exchange: Exchange, other: Relation): Relation {
  const parts = other.tasks.map(() => allOf(exchange));
  return joinCopies(join, copied, readParts(exchange, parts), other);
}

/** Each task of `copies` gives all of that side's rows. */
function joinCopies(join: Join, copied: Side, copies: Relation, other: Relation): Relation {
  const sides = copied === 'left' ? { left: copies, right: other } : { left: other, right: copies };
  const joined = joinTasks(join, sides, 'Broadcast', `, copying its ${copied} side`);
  return { ...joined, layout: other.layout };
}

function joinTasks(join: Join, sides: Sides<Relation>, strategy: string, note = ''): Relation {
  const { type, columns, condition, mark } = join;
  const list = selectList(columns, mark ? [{ name: mark, sql: quoteName(MARK_COLUMN) }] : []);
  const keyword = join.isAsOf ? `ASOF ${type} JOIN` : `JOIN BY (TYPE ${type})`;
  const joined = sideBySide([sides.left, sides.right], {
    text: `${strategy} join (${type.toLowerCase().replace('_', ' ')}) on ${condition.sql}${note}`,
    columns,
    sql: ([left, right]) => `SELECT ${list} FROM ${left} ${keyword} ${right} ON ${condition.sql}`,
    evaluates: [condition],
  });
  // Among rows that tie, an ASOF join picks any.
  const isRepeatable = joined.isRepeatable && !join.isAsOf;
  return { ...joined, isRepeatable, layout: strategy === 'Hash' ? layoutAfter(join, sides) : undefined };
}
