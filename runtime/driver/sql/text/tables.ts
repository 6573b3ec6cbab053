// Replaces the views, paths and file functions in a user's SQL with Brazier's tables, and refuses any other way out.
import { BrazierError } from '../../../shared/errors.js';
import { nearest } from '../../../shared/settings/nearest.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { tableOfPath } from '../files/table-of-path.js';
import type { Context } from './context.js';
import { isFileFunction, tableOfFileFunction } from './file-functions.js';
import type { Input } from './source.js';
import { childrenOf, descendantsOf, type ParsedSql, type SyntaxNode } from './syntax-tree.js';
import { closingBracket, isKeyword, type Edit } from './tokens.js';

/** These table functions make rows from their arguments alone, or list what every DuckDB has. */
const PURE_TABLE_FUNCTIONS = new Set([
  'range',
  'generate_series',
  'unnest',
  'repeat',
  'repeat_row',
  'json_each',
  'json_tree',
  'test_all_types',
  'duckdb_functions',
  'duckdb_keywords',
  'pg_timezone_names',
]);

/** These functions change the engine, or run SQL that is hidden in text. */
const REFUSED_FUNCTIONS = new Set(['setseed', 'nextval', 'setval', 'write_log', 'getenv', 'json_serialize_plan']);

const FORMATS = ['parquet', 'csv', 'json', 'text'] as const;

interface Replacement extends Edit {
  input: Input;
}

/** Gives the edits that make the text name only Brazier's tables and the user's registered functions. */
export async function replaceInputs(sql: ParsedSql, context: Context): Promise<Replacement[]> {
  const replacements: Replacement[] = [];
  for (const node of tableNodesOf(sql.root, new Set())) {
    const replacement = node.function ? replaceFunction(node, sql, context) : await replaceName(node, sql, context);
    if (replacement) replacements.push(replacement);
  }
  for (const node of descendantsOf(sql.root)) {
    const name = node.function_name?.toLowerCase() ?? '';
    const input = context.catalog.functions.get(name);
    if (input) replacements.push({ ...sql.tokens[nameTokenOf(node, sql)], text: input.name, input });
    else if (REFUSED_FUNCTIONS.has(name)) {
      throw new BrazierError(
        'UNSUPPORTED_SQL',
        `${name}() is refused, since it changes the engine or reaches outside it.`,
      );
    }
  }
  return replacements;
}

function nameTokenOf(call: SyntaxNode, { tokens, firstTokenOf }: ParsedSql): number {
  const index = firstTokenOf(call);
  if (tokens[index + 1]?.text === '(' && tokens[index].text !== '.') return index;
  throw new BrazierError('UNSUPPORTED_SQL', `Call ${call.function_name} by its name alone, with no dot before it.`);
}

/** Gives the nodes that name a table or call a table function. A name that a CTE defines is left out. */
function* tableNodesOf(node: SyntaxNode, outerCtes: ReadonlySet<string>): Generator<SyntaxNode> {
  let ctes = outerCtes;
  for (const { key, value } of node.cte_map?.map ?? []) {
    yield* tableNodesOf(value, ctes);
    ctes = new Set(ctes).add(key.toLowerCase());
  }
  // A recursive CTE sees its own name.
  if (node.cte_name) ctes = new Set(ctes).add(node.cte_name.toLowerCase());
  if (node.type === 'TABLE_FUNCTION') yield node;
  if (node.type === 'BASE_TABLE' && !ctes.has(node.qualified_name!.path!.join('.').toLowerCase())) yield node;
  if (node.type === 'SHOW_REF' && !('query' in node)) {
    throw new BrazierError('UNSUPPORTED_SQL', 'SHOW TABLES and DESCRIBE cannot stand within a query.');
  }
  for (const child of childrenOf(node)) {
    if (child !== node.cte_map) yield* tableNodesOf(child, ctes);
  }
}

async function replaceName(node: SyntaxNode, sql: ParsedSql, context: Context): Promise<Replacement> {
  const path = node.qualified_name!.path!;
  const name = path.at(-1)!;
  const first = firstNameToken(node, sql);
  const { start, kind } = sql.tokens[first];
  const { end } = sql.tokens[first + (path.length - 1) * 2];
  const withAlias = (table: string, alias: string) => (node.alias ? table : `${table} AS ${quoteName(alias)}`);
  const view = path.length === 1 && kind !== 'string' && context.catalog.views.get(name.toLowerCase());
  if (view) {
    const { sql: table, input } = await view();
    return { start, end, text: withAlias(table, name), input };
  }
  // Spark writes parquet.`path`.
  const format = path.length === 2 ? FORMATS.find((each) => each === path[0].toLowerCase()) : undefined;
  const isPath = format !== undefined || kind === 'string' || (path.length === 1 && /[./]/.test(name));
  if (!isPath) throw unknownView(path.join('.'), context.catalog.views);
  const input = tableOfPath(context.engine, name, format);
  const fileName = /([^/.]*)[^/]*\/*$/.exec(name)![1];
  return { start, end, text: withAlias(input.sql, fileName || 'files'), input };
}

/** In `FROM alias: name`, the node may start at the alias. */
function firstNameToken(node: SyntaxNode, { tokens, firstTokenOf }: ParsedSql): number {
  const index = firstTokenOf(node);
  return tokens[index + 1]?.text === ':' ? index + 2 : index;
}

export function unknownView(name: string, views: ReadonlyMap<string, unknown>): BrazierError {
  const guess = views.size > 0 ? nearest(name.toLowerCase(), [...views.keys()]) : undefined;
  const advice = guess
    ? `Did you mean ${guess}?`
    : "Make one with CREATE TEMP VIEW or createOrReplaceTempView, or quote a path: 'a.parquet'.";
  return new BrazierError('UNKNOWN_TABLE', `There is no view named ${name}. ${advice}`);
}

function replaceFunction(node: SyntaxNode, sql: ParsedSql, context: Context): Replacement | undefined {
  const name = node.function!.function_name!.toLowerCase();
  if (PURE_TABLE_FUNCTIONS.has(name)) return undefined;
  if (!isFileFunction(name)) {
    const remedy = "Read files with FROM 'path', read_parquet, read_csv, read_json or spark.read.";
    throw new BrazierError('UNSUPPORTED_SQL', `The table function ${name}() is not available. ${remedy}`);
  }
  const input = tableOfFileFunction(node.function!, context);
  const { tokens } = sql;
  const first = firstNameToken(node, sql);
  const open = tokens.findIndex((token, index) => index > first && token.text === '(');
  const close = closingBracket(tokens, open);
  if (isKeyword(tokens[close + 1], 'WITH')) {
    throw new BrazierError('UNSUPPORTED_SQL', `${name}() cannot number its rows. Use row_number() with an order.`);
  }
  const text = node.alias ? input.sql : `${input.sql} AS ${name}`;
  return { start: tokens[first].start, end: tokens[close].end, text, input };
}
