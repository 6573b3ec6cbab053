// SQL text, `sortWithinPartitions` and `map` give rows in an order whose keys later steps cannot name. The position of
// each row then serves as the key. Numbering keeps filters and limits from reaching the scans, so it waits for a step
// that needs it.
import { newAttributeId, placeholderOf, traitsOf, type Value } from '../expressions/expression.js';
import { distinctNames } from '../expressions/names.js';
import { directionSql } from '../expressions/sort-keys.js';
import { BIGINT } from '../expressions/types.js';
import type { Context } from '../text/context.js';
import { queryOf, type Source } from '../text/source.js';
import { asSubquery, columnSql, type Relation, type SortKey } from './relation.js';

/** Notes that the order in which the origin gives its rows is the relation's order. */
export function orderedByPosition(relation: Relation): Relation {
  const attribute = { id: newAttributeId(), name: '_position', type: BIGINT, sql: '', traits: {} };
  return { ...relation, pendingPosition: { attribute, direction: directionSql() } };
}

/** Gives the keys of the relation's order, of which a position may be yet to be computed. */
export function orderKeysOf({ order, pendingPosition }: Relation): SortKey[] {
  return pendingPosition ? [pendingPosition] : order;
}

export function isOrdered(relation: Relation): boolean {
  return orderKeysOf(relation).length > 0;
}

/** Numbers the rows if one of the values follows their order, or is a window, which would mix them up. */
export function withPositionsFor(given: Relation, values: readonly Pick<Value, 'sql' | 'traits'>[], context: Context) {
  if (!given.pendingPosition) return given;
  const placeholder = placeholderOf(given.pendingPosition.attribute);
  const isNeeded = traitsOf(values).isWindow || values.some(({ sql }) => sql.includes(placeholder));
  return isNeeded ? withPositions(given, context) : given;
}

export function withPositions(given: Relation, context: Context): Relation {
  if (!given.pendingPosition) return given;
  const { attribute, direction } = given.pendingPosition;
  const relation = asSubquery(given);
  const names = distinctNames([...relation.origin.names, attribute.name]);
  const name = names.at(-1)!;
  const input = context.engine.withPositions(queryOf(relation.origin.input as Source), name);
  const order = [{ attribute: { ...attribute, sql: columnSql(name) }, direction }];
  return { ...relation, origin: { input, names }, order, isSorted: true, pendingPosition: undefined };
}
