// Turns a scan's filters back into a syntax tree, for a table that can act on some forms of condition.
import type { DuckDBConnection } from '@duckdb/node-api';
import { quoteText } from '../../../shared/sql/schema/quote.js';
import type { ScanRequest } from './file-table.js';
import { withoutLocations } from './without-locations.js';

/** These are the parts of DuckDB's syntax tree that matter here. */
export interface FilterNode {
  class: string;
  type: string;
  column_names?: string[];
  function_name?: string;
  arguments?: { expression: FilterNode }[];
  children?: FilterNode[];
  child?: FilterNode;
  try_cast?: boolean;
  left?: FilterNode;
  right?: FilterNode;
  input?: FilterNode;
  lower?: FilterNode;
  upper?: FilterNode;
}

export interface ParsedFilters {
  /** This is the conjunction of all the filters. */
  condition: FilterNode;
  /** Gives the SQL of some nodes, with commas between them. */
  print(nodes: FilterNode[]): Promise<string>;
}

export interface ConnectionProvider {
  withConnection<T>(use: (connection: DuckDBConnection) => Promise<T>): Promise<T>;
}

interface Parsed {
  statements: { node: { select_list: FilterNode[] } }[];
}

export type Comparison = '<' | '<=' | '=' | '>=' | '>' | '<>';

export const COMPARISONS: Record<string, Comparison | undefined> = {
  COMPARE_LESSTHAN: '<',
  COMPARE_LESSTHANOREQUALTO: '<=',
  COMPARE_EQUAL: '=',
  COMPARE_GREATERTHANOREQUALTO: '>=',
  COMPARE_GREATERTHAN: '>',
  COMPARE_NOTEQUAL: '<>',
};

/** This gives the comparison that means the same when its sides change places. */
export const MIRRORED = { '<': '>', '<=': '>=', '=': '=', '>=': '<=', '>': '<', '<>': '<>' } as const;

/** There must be at least one filter. */
export async function parseFilters(
  filters: ScanRequest['filters'],
  database: ConnectionProvider,
): Promise<ParsedFilters> {
  const valueOf = async (sql: string) => {
    const result = await database.withConnection((connection) => connection.runAndReadAll(`SELECT ${sql}`));
    return String(result.getRows()[0][0]);
  };
  const conjunction = `SELECT ${filters.map(({ sql }) => `(${sql})`).join(' AND ')}`;
  const tree = await valueOf(`json_serialize_sql(${quoteText(conjunction)})`);
  const parsed = JSON.parse(tree, withoutLocations) as Parsed;
  const [{ node }] = parsed.statements;
  const print = async (nodes: FilterNode[]) => {
    const statement = { ...parsed, statements: [{ node: { ...node, select_list: nodes } }] };
    const select = await valueOf(`json_deserialize_sql(${quoteText(JSON.stringify(statement))})`);
    return select.replace(/^SELECT /, '');
  };
  return { condition: node.select_list[0], print };
}
