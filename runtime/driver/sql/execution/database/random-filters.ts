// DuckDB moves a filter such as `random() < 0.1` across a join, a DISTINCT or an unnest, where it draws for other rows
// than those that it was written for. So the optimizers that could do that to a query are turned off for it.
import type { DuckDBConnection } from '@duckdb/node-api';
import { BrazierError } from '../../../../shared/errors.js';
import { parseJson } from '../../../../shared/formats/json/parse.js';
import { UNNEST_FUNCTIONS, VOLATILE_FUNCTIONS } from '../../translate/function-kinds.js';

interface ParsedNode {
  class?: string;
  type?: string;
  ref_type?: string;
  function_name?: string;
  children?: ParsedNode[];
  cte_map?: ParsedNode;
  from_table?: ParsedNode;
  where_clause?: ParsedNode;
  group_expressions?: ParsedNode[];
  aggregate_handling?: string;
  having?: ParsedNode;
  qualify?: ParsedNode;
  condition?: ParsedNode;
}

const VOLATILE_NAME = new RegExp(`\\b(?:${[...VOLATILE_FUNCTIONS].join('|')})\\b`, 'i');
const PARSE = 'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)';

export async function optimizersMovingRandomFilters(connection: DuckDBConnection, sql: string): Promise<string[]> {
  if (!VOLATILE_NAME.test(sql)) return [];
  const parsed = await connection.runAndReadAll(PARSE, [sql]);
  const nodes = nodesIn(parseJson(String(parsed.value(0, 0)), false) as ParsedNode);
  if (nodes.some(({ condition }) => randomFiltersIn(condition).length > 0)) {
    const problem = 'The condition of a join cannot call a function such as random().';
    throw new BrazierError('UNSUPPORTED_SQL', `${problem} Filter after the join, or compute it as a column before.`);
  }
  const ctes = nodes.flatMap(({ cte_map: definitions }) => (definitions ? nodesIn(definitions) : []));
  const optimizers = new Set(nodes.flatMap((node) => optimizersMovingFiltersOf(node, ctes)));
  if (optimizers.has('join_order') && nodes.some(joinsInWhere)) {
    const problem = 'A filter that calls a function such as random() on a column needs joins that are written with ON.';
    throw new BrazierError('UNSUPPORTED_SQL', `${problem} Write FROM a JOIN b ON … in place of FROM a, b.`);
  }
  return [...optimizers];
}

/** The SELECT may read any of the `ctes`. */
function optimizersMovingFiltersOf(select: ParsedNode, ctes: ParsedNode[]): string[] {
  const afterGrouping = [select.having, select.qualify].flatMap(randomFiltersIn);
  const filters = [...randomFiltersIn(select.where_clause), ...afterGrouping];
  if (filters.length === 0) return [];
  const below = [...nodesIn(select.from_table ?? {}), ...ctes];
  const readsColumns = filters.flatMap((filter) => nodesIn(filter)).some((node) => node.class === 'COLUMN_REF');
  if (readsColumns && below.some(({ type }) => type === 'JOIN'))
    return ['filter_pullup', 'filter_pushdown', 'join_order'];
  const canSink = afterGrouping.length > 0 || below.some(combinesOrMultipliesRows);
  return canSink ? ['filter_pullup', 'filter_pushdown'] : ['filter_pullup'];
}

function nodesIn(root: ParsedNode, isSearched: (node: ParsedNode) => boolean = () => true): ParsedNode[] {
  const nodes = [root];
  for (const node of nodes) {
    const parts = isSearched(node) ? Object.values(node) : [];
    for (const part of parts) if (typeof part === 'object' && part !== null) nodes.push(part);
  }
  return nodes;
}

/** DuckDB moves each operand of an AND by itself. A subquery's calls are not made for each row of the filter. */
function randomFiltersIn(clause: ParsedNode | undefined): ParsedNode[] {
  if (!clause) return [];
  if (clause.type === 'CONJUNCTION_AND') return clause.children!.flatMap(randomFiltersIn);
  const ownNodes = nodesIn(clause, ({ type }) => type !== 'SELECT_NODE');
  return ownNodes.some((node) => calls(node, VOLATILE_FUNCTIONS)) ? [clause] : [];
}

function combinesOrMultipliesRows(node: ParsedNode): boolean {
  if (node.type === 'DISTINCT_MODIFIER' || node.type === 'SET_OPERATION_NODE' || node.class === 'WINDOW') return true;
  if (node.group_expressions !== undefined || node.aggregate_handling === 'FORCE_AGGREGATES') return true;
  return calls(node, UNNEST_FUNCTIONS);
}

/** Without its optimizers, DuckDB would run `FROM a, b WHERE …` as a cross join. */
function joinsInWhere({ from_table: from, where_clause: where }: ParsedNode): boolean {
  return from !== undefined && where !== undefined && nodesIn(from).some((node) => node.ref_type === 'CROSS');
}

function calls({ function_name: name = '' }: ParsedNode, functions: ReadonlySet<string>): boolean {
  return functions.has(name.toLowerCase());
}
