// These steps decide where rows are or how they are kept. The engine makes a table of the query so far.
import { quoteName } from '../../../shared/sql/schema/quote.js';
import type { Attribute, Expression } from '../expressions/expression.js';
import type { Query } from '../query/query.js';
import { Table } from '../query/table.js';
import type { Context } from '../text/context.js';
import { queryOf } from '../text/source.js';
import { sortKeysOf } from './order.js';
import { namesOf, relationOver, resultOf, type Relation, type SortKey } from './relation.js';

/** Reads the relation's columns back from a table. The table's own order of rows takes the place of the relation's. */
function throughTable(relation: Relation, tableOf: (query: Query) => Table): Relation {
  return relationOver(tableOf(queryOf(resultOf(relation))), relation.columns);
}

/**
 * Works like `throughTable`, for a table that keeps the order of its rows. The keys of that order go through it too,
 * since later steps such as `dropDuplicates` sort by them again after a shuffle.
 */
export function throughOrderedTable(relation: Relation, tableOf: (query: Query) => Table): Relation {
  const columns = columnsWithKeys(relation, relation.order);
  const read = throughTable({ ...relation, columns }, tableOf);
  const order = relation.order.map(({ attribute, direction }) => {
    return { attribute: read.columns.find(({ id }) => id === attribute.id)!, direction };
  });
  const { pendingPosition } = relation;
  return { ...read, columns: read.columns.slice(0, relation.columns.length), order, isSorted: true, pendingPosition };
}

/** Works like `throughTable`, for a table that needs keys. It gets the SQL name of each, and its direction. */
export async function throughKeyedTable(
  given: Relation,
  keys: readonly Expression[],
  context: Context,
  tableOf: (query: Query, keys: { name: string; direction: string }[]) => Table,
): Promise<Relation> {
  const { relation, order } = await sortKeysOf(given, keys, context);
  const columns = columnsWithKeys(relation, order);
  const names = namesOf(columns);
  const named = order.map(({ attribute, direction }) => {
    return { name: quoteName(names[columns.findIndex(({ id }) => id === attribute.id)]), direction };
  });
  const keyed = throughTable({ ...relation, columns, order: [] }, (query) => tableOf(query, named));
  return { ...keyed, columns: keyed.columns.slice(0, relation.columns.length) };
}

/** Gives the relation's columns, followed by those keys that are not among them. */
function columnsWithKeys({ columns }: Relation, order: SortKey[]): Attribute[] {
  const isColumn = ({ id }: Attribute) => columns.some((column) => column.id === id);
  return [...columns, ...order.map((key) => key.attribute).filter((key) => !isColumn(key))];
}
