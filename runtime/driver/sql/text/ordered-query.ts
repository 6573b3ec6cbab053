// Tells from its syntax whether a user's query gives its rows in an order.
import { BrazierError } from '../../../shared/errors.js';
import type { Catalog } from './context.js';
import { childrenOf, type SyntaxNode } from './syntax-tree.js';

/** This says for each CTE that is in reach whether it is ordered. */
type Ctes = ReadonlyMap<string, boolean>;

function hasModifier({ modifiers = [] }: SyntaxNode, type: string): boolean {
  return modifiers.some((modifier) => modifier.type === type);
}

async function withCtesOf(query: SyntaxNode, catalog: Catalog, outer: Ctes): Promise<Ctes> {
  let ctes = outer;
  for (const { key, value } of query.cte_map?.map ?? []) {
    ctes = new Map(ctes).set(key.toLowerCase(), await isOrderedQuery(value.query_node!, catalog, ctes));
  }
  return ctes;
}

async function isOrderedTable(table: SyntaxNode | undefined, catalog: Catalog, ctes: Ctes): Promise<boolean> {
  if (table?.type === 'SUBQUERY') return isOrderedQuery(table.subquery!.node, catalog, ctes);
  if (table?.type !== 'BASE_TABLE') return false;
  const name = table.qualified_name!.path!.join('.').toLowerCase();
  if (ctes.has(name)) return ctes.get(name)!;
  const view = await catalog.views.get(name)?.();
  return view?.isOrdered ?? false;
}

/** As in Spark, a SELECT that neither joins nor groups passes on the order of the subquery, CTE or view that it reads. */
export async function isOrderedQuery(query: SyntaxNode, catalog: Catalog, outer: Ctes = new Map()): Promise<boolean> {
  if (hasModifier(query, 'ORDER_MODIFIER')) return true;
  const isGrouped = query.group_expressions !== undefined || query.aggregate_handling === 'FORCE_AGGREGATES';
  if (isGrouped || hasModifier(query, 'DISTINCT_MODIFIER')) return false;
  return isOrderedTable(query.from_table, catalog, await withCtesOf(query, catalog, outer));
}

/** DuckDB may pick any row for a DISTINCT ON with no ORDER BY of its own, so it moves later filters before it. */
export async function refuseIgnoredOrder(node: SyntaxNode, catalog: Catalog, outer: Ctes = new Map()): Promise<void> {
  const ctes = await withCtesOf(node, catalog, outer);
  const picksAnyRow = node.modifiers?.some((each) => each.distinct_on_targets) && !hasModifier(node, 'ORDER_MODIFIER');
  if (picksAnyRow && (await isOrderedTable(node.from_table, catalog, ctes))) {
    const problem = 'DISTINCT ON does not follow the order of the table that it reads.';
    throw new BrazierError('UNSUPPORTED_SQL', `${problem} Put the ORDER BY in its own SELECT, or use dropDuplicates.`);
  }
  for (const child of childrenOf(node)) await refuseIgnoredOrder(child, catalog, ctes);
}
