import type { Join, JoinType } from '../../operators/operator.js';
import type { HashLayout, Relation } from '../relations/relation.js';

export type Side = 'left' | 'right';
export type Sides<T> = Record<Side, T>;

/** The sides whose rows each task could see without any row of the result coming twice. */
const COPYABLE: Record<JoinType, Side[]> = {
  INNER: ['left', 'right'],
  LEFT: ['right'],
  SEMI: ['right'],
  ANTI: ['right'],
  SINGLE: ['right'],
  MARK: ['right'],
  RIGHT: ['left'],
  RIGHT_SEMI: ['left'],
  RIGHT_ANTI: ['left'],
  FULL: [],
};

export function otherSide(side: Side): Side {
  return side === 'left' ? 'right' : 'left';
}

/** Tells whether several tasks may each join the same rows of this side with a share of the other side. */
export function canBeCopied(join: Join, side: Side): boolean {
  // A left row of an ASOF join must see all right rows to find the nearest.
  return COPYABLE[join.type].includes(side) && !(join.isAsOf && side === 'left');
}

/** The sides have the same layout. That of a side which the join pads with nulls no longer holds after it. */
export function layoutAfter({ type }: Join, sides: Sides<Relation>): HashLayout | undefined {
  const kept = COPYABLE[type].flatMap((side) => sides[otherSide(side)].layout ?? []);
  if (kept.length === 0) return undefined;
  return { ...kept[0], keys: kept[0].keys.map((_, index) => kept.flatMap(({ keys }) => keys[index])) };
}
