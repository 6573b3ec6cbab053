// Has DuckDB parse a user's SQL. The tree says what the tokens mean, and is never printed back.
import { BrazierError } from '../../../shared/errors.js';
import type { Context } from './context.js';
import { tokensOf, type Token } from './tokens.js';

/** Brazier reads these parts of DuckDB's nodes. Empty and default parts are missing. */
export interface SyntaxNode {
  class?: string;
  type?: string;
  alias?: string;
  /** This counts bytes. */
  query_location?: number;
  qualified_name?: { path?: string[] };
  column_names?: string[];
  function_name?: string;
  function?: SyntaxNode;
  arguments?: { name?: string; expression: SyntaxNode }[];
  literal?: { kind: string; text?: string };
  left?: SyntaxNode;
  right?: SyntaxNode;
  lhs?: SyntaxNode;
  expr?: SyntaxNode;
  child?: SyntaxNode;
  children?: SyntaxNode[];
  case_checks?: { when_expr: SyntaxNode }[];
  type_expr?: { type_name?: string };
  syntax_type?: string;
  select_list?: SyntaxNode[];
  from_table?: SyntaxNode;
  subquery?: { node: SyntaxNode };
  query_node?: SyntaxNode;
  modifiers?: SyntaxNode[];
  group_expressions?: SyntaxNode[];
  aggregate_handling?: string;
  distinct?: boolean;
  distinct_on_targets?: SyntaxNode[];
  order_bys?: { orders?: SyntaxNode[] };
  cte_name?: string;
  cte_map?: { map?: { key: string; value: SyntaxNode }[] };
}

export interface ParsedSql {
  text: string;
  tokens: Token[];
  root: SyntaxNode;
  /** Gives the index of a node's first token. */
  firstTokenOf(node: SyntaxNode): number;
}

interface ParserAnswer {
  error: boolean;
  error_message?: string;
  position?: string;
  statements: { node: SyntaxNode }[];
}

const PARSE = 'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true, skip_default := true)';
const MAX_SHOWN_LENGTH = 120;

export async function parseSql(text: string, { engine }: Context): Promise<ParsedSql> {
  const tokens = tokensOf(text);
  const result = await engine.withConnection((connection) => connection.runAndReadAll(PARSE, [text]));
  const answer = JSON.parse(result.getRows()[0][0] as string) as ParserAnswer;
  if (answer.error) throw syntaxError(text, answer);
  if (answer.statements.length !== 1) throw new BrazierError('SQL_ERROR', 'Expected one statement.');
  const indexes = tokenIndexesByByte(text, tokens);
  const firstTokenOf = (node: SyntaxNode) => {
    const index = indexes.get(node.query_location ?? -1);
    if (index !== undefined) return index;
    const name = (node.qualified_name?.path ?? node.column_names)?.join('.');
    throw new BrazierError('UNSUPPORTED_SQL', `Brazier cannot read ${name} where it stands. Use SELECT ... FROM.`);
  };
  return { text, tokens, root: answer.statements[0].node, firstTokenOf };
}

function tokenIndexesByByte(text: string, tokens: Token[]): Map<number, number> {
  const indexes = new Map<number, number>();
  let bytes = 0;
  tokens.forEach((token, index) => {
    bytes += Buffer.byteLength(text.slice(tokens[index - 1]?.start ?? 0, token.start));
    indexes.set(bytes, index);
  });
  return indexes;
}

function syntaxError(text: string, { error_message: message, position }: ParserAnswer): BrazierError {
  if (position === undefined) return new BrazierError('SQL_ERROR', `The SQL cannot be parsed: ${message}.`);
  const linesBefore = Buffer.from(text).subarray(0, Number(position)).toString().split('\n');
  const column = linesBefore.at(-1)!.length;
  const shownStart = Math.max(0, column - MAX_SHOWN_LENGTH / 2);
  const line = text.split('\n')[linesBefore.length - 1].slice(shownStart, shownStart + MAX_SHOWN_LENGTH);
  const pointer = `${' '.repeat(column - shownStart)}^`;
  return new BrazierError('SQL_ERROR', `Line ${linesBefore.length} of the SQL has a ${message}.\n${line}\n${pointer}`);
}

/** Gives the objects directly within a node. Some are nodes, and some only hold nodes. */
export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  return Object.values(node).filter((value) => typeof value === 'object' && value !== null);
}

export function* descendantsOf(node: SyntaxNode): Generator<SyntaxNode> {
  const pending = [node];
  for (const each of pending) {
    yield each;
    for (const child of childrenOf(each)) pending.push(child);
  }
}
