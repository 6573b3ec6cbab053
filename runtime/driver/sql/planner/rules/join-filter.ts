// When one side of a hash join is filtered, its keys go to the other side's tasks. They drop the rows
// that can match nothing, which costs a small part of what exchanging them does.
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import { operatorsUnder } from '../../operators/find-scans.js';
import { stemOf, unique } from '../../operators/names.js';
import type { Join, JoinKey, JoinType } from '../../operators/operator.js';
import type { Exchange, Stages } from '../relations/context.js';
import { allOf, bytesOf, ONE_BUCKET, readInOrder, readParts } from '../relations/exchange.js';
import { select, sideBySide, type Relation } from '../relations/relation.js';
import { selectList } from '../relations/sql-text.js';
import { otherSide, type Side, type Sides } from './join-sides.js';

/** A row of these sides that matches nothing has no effect on the result. */
const DROPPABLE: Record<JoinType, Side[]> = {
  INNER: ['left', 'right'],
  SEMI: ['left', 'right'],
  RIGHT_SEMI: ['left', 'right'],
  LEFT: ['right'],
  ANTI: ['right'],
  SINGLE: ['right'],
  RIGHT: ['left'],
  RIGHT_ANTI: ['left'],
  MARK: [],
  FULL: [],
};

/** The filter may drop nothing, so all copies of the keys together must be much smaller than the side that it filters. */
const ROW_BYTES_PER_KEY_BYTE = 4;

interface Measured {
  side: Side;
  exchange: Exchange;
}

/** Gives the side that was not measured. If it is likely to pay, that side gets a filter by the measured side's keys. */
export async function filterByKeys(
  join: Join,
  keys: JoinKey[],
  sides: Sides<Relation>,
  measured: Measured,
  stages: Stages,
): Promise<Relation> {
  const { side, exchange } = measured;
  const other = sides[otherSide(side)];
  const columns = unique(keys.map((key) => key[side]));
  const keyBytes = (bytesOf(exchange) * columns.length) / exchange.columns.length;
  // The stored keys would be wrong for a side that is lost, and then comes back with other rows.
  const isSafe = DROPPABLE[join.type].includes(otherSide(side)) && sides[side].isRepeatable;
  const isFiltered = operatorsUnder(join[side]).some(({ kind }) => ['filter', 'limit', 'sample'].includes(kind));
  const isCheap =
    keyBytes <= stages.settings.maxJoinFilterBytes &&
    keyBytes * other.tasks.length * ROW_BYTES_PER_KEY_BYTE <= other.bytes;
  if (!isSafe || !isFiltered || !isCheap) return other;

  const step = { text: `Keys of the ${side} side`, inputs: [], rereads: exchange.step };
  const stored = await stages.store({ ...select(readInOrder(exchange, stages), columns), step }, ONE_BUCKET, 'Store');
  const parts = other.tasks.map(() => allOf(stored));
  const condition = keys.map(({ left, right }) => `${quoteName(left)} IS NOT DISTINCT FROM ${quoteName(right)}`);
  return sideBySide([other, readParts(stored, parts)], {
    text: `Filter by the ${side} side's ${columns.map(stemOf).join(', ')}`,
    columns: other.columns,
    sql: ([rows, copiedKeys]) =>
      `SELECT ${selectList(other.columns)} FROM ${rows} SEMI JOIN ${copiedKeys} ON ${condition.join(' AND ')}`,
  });
}
