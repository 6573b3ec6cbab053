// DuckDB moves a filter such as `random() < 0.1` across a join, a DISTINCT or an unnest, where it draws for other rows
// than those that it was written for. So the optimizers that would do that are turned off for such a query.
import type { DuckDBConnection } from '@duckdb/node-api';
import { parseJson } from '../../../../shared/formats/json/parse.js';
import { VOLATILE_FUNCTIONS } from '../../translate/function-kinds.js';

interface ParsedNode {
  class?: string;
  type?: string;
  function_name?: string;
  children?: ParsedNode[];
  where_clause?: ParsedNode;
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
  const clauses = nodes.flatMap((node) => [node.where_clause, node.having, node.qualify, node.condition]);
  const randomFilters = clauses.flatMap(filtersOf).filter((filter) => nodesIn(filter).some(isVolatileCall));
  if (randomFilters.length === 0) return [];
  // Ordering the joins moves only a filter that reads columns. Without it, `FROM a, b` is a slow cross join.
  const readsColumns = randomFilters.flatMap(nodesIn).some((node) => node.class === 'COLUMN_REF');
  return ['filter_pullup', 'filter_pushdown', ...(readsColumns ? ['join_order'] : [])];
}

function nodesIn(root: ParsedNode): ParsedNode[] {
  const nodes = [root];
  for (const node of nodes) {
    for (const part of Object.values(node)) if (typeof part === 'object' && part !== null) nodes.push(part);
  }
  return nodes;
}

/** DuckDB moves each operand of an AND by itself. */
function filtersOf(clause: ParsedNode | undefined): ParsedNode[] {
  if (!clause) return [];
  return clause.type === 'CONJUNCTION_AND' ? clause.children!.flatMap(filtersOf) : [clause];
}

function isVolatileCall({ function_name: name = '' }: ParsedNode): boolean {
  return VOLATILE_FUNCTIONS.has(name.toLowerCase());
}
