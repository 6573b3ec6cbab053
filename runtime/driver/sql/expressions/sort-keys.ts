// Gives expressions a direction, and resolves them as the keys of an order.
import { BrazierError } from '../../../shared/errors.js';
import { expandAll, typedOf, type Expression, type Scope, type SortOrder, type Value } from './expression.js';
import { holdsValues, orderKeyOf } from './nested-order.js';

/** In Spark nulls are the least values, and in DuckDB they come last, so the SQL always says which. */
export function directionSql({ descending, nullsFirst }: SortOrder = { descending: false, nullsFirst: true }): string {
  return `${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

/** Within another expression, as in `desc('a').cast('int')`, the direction would be lost, so that is an error. */
export function withSortOrder(given: Expression, order: SortOrder): Expression {
  const expression = given.sortKey?.expression ?? given;
  return {
    sortKey: { expression, order },
    async resolve(scope) {
      const { name } = await expression.resolve(scope);
      const problem = `${name} ${directionSql(order)} can only be sorted by.`;
      throw new BrazierError('INVALID_EXPRESSION', `${problem} Call asc or desc last, and give the result to orderBy.`);
    },
  };
}

function asSortable(value: Value): Value {
  if (!holdsValues(value.type)) return value;
  const { sql, type } = orderKeyOf(typedOf(value));
  return { sql, type, name: value.name, traits: value.traits };
}

/** A key such as `'*'` stands for several columns, each of which gets the key's direction. */
export async function resolveSortKeys(keys: readonly Expression[], scope: Scope) {
  const values: Value[] = [];
  const directions: string[] = [];
  for (const key of keys) {
    for (const value of await expandAll([key.sortKey?.expression ?? key], scope)) {
      values.push(asSortable(value));
      directions.push(directionSql(key.sortKey?.order));
    }
  }
  return { values, directions };
}
