// These sentences tell the user why a join moves its rows as it does. The Web UI shows them.
import { formatBytes } from '../../../../shared/settings/units.js';
import type { Join } from '../../operators/operator.js';
import type { PlanSettings } from '../relations/context.js';
import type { Relation } from '../relations/relation.js';
import { canBeCopied, otherSide, type Side } from './join-sides.js';

const THRESHOLD = 'spark.sql.autoBroadcastJoinThreshold';

export const BOTH_IN_ONE_TASK = 'Each side is in one task already, so no row has to move.';
export const BOTH_HASHED = 'Earlier steps have hashed both sides alike by the keys, so no row has to move.';
export const BOTH_IN_KEY_ORDER =
  'The files of both sides are in the order of a key, so each task reads one range of it, and no row has to move.';
export const NO_KEYS_AND_NO_COPY =
  'There is no equality to hash by, and this kind of join cannot copy a side, so one task gets all the rows.';

/** The planner goes by the size in memory, which is more than the bytes that a stage shuffles. */
function measuredSize(side: Side, bytes: number): string {
  return `The ${side} side takes about ${formatBytes(bytes)} in memory`;
}

export function whyCopiedAtAnySize(side: Side, isHinted: boolean | undefined, bytes: number): string {
  const cause = isHinted ? `The ${side} side has a broadcast hint` : 'There is no equality to hash by';
  return `${cause}, so the ${side} side is copied whatever its size. ${measuredSize(side, bytes)}.`;
}

export function whyOneSideHashed(kept: Side): string {
  return `An earlier step has hashed the ${kept} side by the keys, so only the ${otherSide(kept)} side is shuffled.`;
}

export function whyBroadcast(side: Side, bytes: number, other: Relation, settings: PlanSettings): string {
  const measured = measuredSize(side, bytes);
  if (bytes <= settings.broadcastBytes) {
    return `${measured}, within the ${formatBytes(settings.broadcastBytes)} that are always broadcast (${THRESHOLD}).`;
  }
  return `${measured}. Copying it to ${other.tasks.length} tasks costs less than shuffling the other side, estimated at ${formatBytes(other.bytes)}.`;
}

export function whyShuffled(join: Join, side: Side, bytes: number, other: Relation, settings: PlanSettings): string {
  if (!canBeCopied(join, side))
    return 'This kind of join keeps the unmatched rows of both sides, so neither can be copied.';
  if (settings.broadcastBytes < 0) return `${THRESHOLD} turns broadcasts off.`;
  const onlySide = canBeCopied(join, otherSide(side)) ? '' : 'This kind of join can copy only one side. ';
  const measured = `${onlySide}${measuredSize(side, bytes)}`;
  if (bytes > settings.maxBroadcastBytes) {
    return `${measured}, more than the ${formatBytes(settings.maxBroadcastBytes)} that a broadcast may take (${THRESHOLD}).`;
  }
  return `${measured}. Copying it to ${other.tasks.length} tasks would cost more than shuffling the other side, estimated at ${formatBytes(other.bytes)}.`;
}
