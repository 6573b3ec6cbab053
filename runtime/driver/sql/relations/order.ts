// These steps order rows, or keep those at certain places.
import { placeholderOf, type Expression } from '../expressions/expression.js';
import { resolveSortKeys } from '../expressions/sort-keys.js';
import { BOOLEAN } from '../expressions/types.js';
import type { Context } from '../text/context.js';
import { withPlainZerosInKeys } from './aggregate.js';
import { compute, refuseAggregates, scopeOf } from './compute.js';
import { where } from './project.js';
import { columnsNamed, orderByClause, asSubquery, type Relation } from './relation.js';

export async function sortKeysOf(given: Relation, keys: readonly Expression[], context: Context) {
  const scope = scopeOf(given, context, true);
  const { values, directions } = await resolveSortKeys(keys, scope);
  refuseAggregates(values, 'an order');
  const { relation, attributes } = compute(given, values, scope);
  const order = attributes.map((attribute, index) => ({ attribute, direction: directions[index] }));
  const hidden = relation.hidden.filter(({ id }) => given.hidden.some((attribute) => attribute.id === id));
  return { relation: { ...relation, hidden }, order };
}

export async function orderBy(given: Relation, keys: readonly Expression[], context: Context): Promise<Relation> {
  const { relation, order } = await sortKeysOf(given, keys, context);
  return { ...relation, order, isSorted: false, pendingPosition: undefined };
}

export function limitRows(relation: Relation, clause: 'LIMIT' | 'OFFSET', count: number): Relation {
  return { ...asSubquery(relation, { suffix: `${orderByClause(relation)} ${clause} ${count}` }), isSorted: true };
}

/** Keeps the first row of each key, in the relation's order if it has one. */
export async function firstOfEach(relation: Relation, names: readonly string[], context: Context): Promise<Relation> {
  const keyColumns = names.flatMap((name) => columnsNamed(relation, name));
  const isFirst: Expression = {
    async resolve(scope) {
      const keys = keyColumns.map(placeholderOf);
      const partitionBy = keys.length > 0 ? `PARTITION BY ${keys.join(', ')}` : '';
      const sql = `(row_number() OVER (${partitionBy} ${scope.order ? `ORDER BY ${scope.order}` : ''}) = 1)`;
      return { sql, type: BOOLEAN, name: 'first', traits: { isWindow: true } };
    },
  };
  return { ...withPlainZerosInKeys(await where(relation, isFirst, context), keyColumns), order: [] };
}
