// These steps decide where rows are or how they are kept. The engine makes a table of the query so far.
import { quoteName } from '../../../shared/sql/schema/quote.js';
import type { Attribute, Expression } from '../expressions/expression.js';
import type { Query } from '../query/query.js';
import { Table } from '../query/table.js';
import type { Context } from '../text/context.js';
import { queryOf } from '../text/source.js';
import { sortKeysOf } from './order.js';
import { namesOf, relationOver, resultOf, type Relation } from './relation.js';

/** Reads the relation's columns back from a table. The table's own order of rows takes the place of the relation's. */
export function throughTable(relation: Relation, tableOf: (query: Query) => Table): Relation {
  return relationOver(tableOf(queryOf(resultOf(relation))), relation.columns);
}

/** Works like `throughTable`, for a table that needs keys. It gets the SQL name of each, and its direction. */
export async function throughKeyedTable(
  given: Relation,
  keys: readonly Expression[],
  context: Context,
  tableOf: (query: Query, keys: { name: string; direction: string }[]) => Table,
): Promise<Relation> {
  const { relation, order } = await sortKeysOf(given, keys, context);
  const isColumn = ({ id }: Attribute) => relation.columns.some((column) => column.id === id);
  const columns = [...relation.columns, ...order.map((key) => key.attribute).filter((key) => !isColumn(key))];
  const names = namesOf(columns);
  const named = order.map(({ attribute, direction }) => {
    return { name: quoteName(names[columns.findIndex(({ id }) => id === attribute.id)]), direction };
  });
  const keyed = throughTable({ ...relation, columns, order: [] }, (query) => tableOf(query, named));
  return { ...keyed, columns: keyed.columns.slice(0, relation.columns.length) };
}
