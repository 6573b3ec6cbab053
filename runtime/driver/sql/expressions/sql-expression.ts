// This file handles an expression that the user wrote as SQL text. Its names are resolved as those of `col` are, and
// the rest is DuckDB's.
import { BrazierError, hasCode } from '../../../shared/errors.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { messageInUsersTerms } from '../text/error-message.js';
import { renameLambdaParameters } from '../text/lambda-parameters.js';
import type { Input } from '../text/source.js';
import { UserFunction } from '../query/user-function.js';
import { childrenOf, descendantsOf, parseSql, type ParsedSql, type SyntaxNode } from '../text/syntax-tree.js';
import { orderAggregates } from '../text/order-aggregates.js';
import { refuseRepeatedDraws } from '../text/repeated-draws.js';
import { replaceInputs } from '../text/tables.js';
import { refuseMisreadTimes } from '../text/time-constants.js';
import { applyEdits, isKeyword, nameOf, tokensOf, type Edit, type Token } from '../text/tokens.js';
import { VOLATILE_FUNCTIONS } from '../translate/function-kinds.js';
import { fillOperands, operandPlaceholder } from './call.js';
import { traitsOf, type Expression, type Scope, type Traits, type Value } from './expression.js';
import { emptyTableOf, probeType } from './probe.js';
import { findPath, reference, unknownColumn } from './references.js';

const PREFIX = 'SELECT ';
const GENERATORS = /^(unnest|unlist|generate_subscripts|regexp_split_to_table)$/;
const KEYWORD_VALUES = /^(current_(date|time|timestamp)|localtime|localtimestamp)$/i;
const CLAUSES = ['FROM', 'WHERE', 'GROUP', 'HAVING', 'QUALIFY', 'WINDOW', 'ORDER', 'LIMIT', 'OFFSET', 'USING'];
const OTHER_WORDS = ['UNION', 'EXCEPT', 'INTERSECT', 'DISTINCT', 'FETCH'];

export function sqlExpression(text: string): Expression {
  if (/^\s*([^\s'"()]+\.)?\*\s*$/.test(text)) return reference(text.trim());
  return { resolve: (scope) => resolveText(text, scope) };
}

async function resolveText(text: string, scope: Scope): Promise<Value> {
  const sql = await parseSql(PREFIX + text, scope.context);
  refuseMisreadTimes(sql);
  refuseRepeatedDraws(sql);
  const node = onlyExpression(sql, text);
  const body = sql.tokens.slice(1, sql.tokens.length - aliasLength(node, sql.tokens));
  const { operands, edits } = await replaceColumns(node, sql, scope);
  if (node.class === 'COLUMN_REF' && operands.length === 1) {
    return node.alias ? { ...operands[0], alias: node.alias, attribute: undefined } : operands[0];
  }
  const replacements = await replaceInputs(sql, scope.context);
  const inputs = replacements.map((replacement) => replacement.input);
  scope.inputs.push(...inputs);
  const allEdits = [...edits, ...renameLambdaParameters(sql), ...replacements];
  const template = (over: string, moreEdits: Edit[] = []) => {
    const edited = applyEdits(sql.text.slice(0, body.at(-1)!.end), [...allEdits, ...moreEdits]);
    return `(${edited.slice(PREFIX.length)}${over})`;
  };
  const probe = (select: string) => {
    const table = emptyTableOf(operands.map((operand) => operand.type));
    return probeType(`SELECT ${fillOperands(select, (index) => `t.c${index}`)} FROM ${table}`, scope.context, inputs);
  };
  const probed = template(scope.window ? ' OVER ()' : '');
  const type = await probe(probed).catch((error) => Promise.reject(inText(text, error)));
  const traits = { ...traitsOf(operands), ...ownTraits(node, inputs), ...(scope.window && { isWindow: true }) };
  // Only an aggregate makes DuckDB refuse a plain column beside it.
  const hasCall = body.some((token) => token.text === '(');
  if (hasCall) {
    const [besideColumn] = await Promise.allSettled([probe(`${probed}, t.other`)]);
    if (besideColumn.status === 'rejected') traits.isAggregate = true;
  }
  const order = scope.window ? scope.window.argumentOrder : scope.order;
  const ordering = order ? orderAggregates(node, sql, order) : [];
  const whole = template(scope.window ? ` ${scope.window.sql}` : '', ordering);
  const filled = fillOperands(whole, (index) => operands[index].sql);
  return { sql: filled, type, name: defaultName(node, sql.text, body), alias: node.alias, traits };
}

function inText(text: string, error: unknown): unknown {
  if (!hasCode(error, 'SQL_ERROR')) return error;
  const problem = messageInUsersTerms(error);
  return new BrazierError('SQL_ERROR', `${text} cannot be computed. ${problem}`, { cause: error });
}

function onlyExpression({ root, tokens }: ParsedSql, text: string): SyntaxNode {
  const startsClause = (token: Token, index: number) => {
    const before = tokens[index - 1];
    const isPartOfExpression = isKeyword(before, 'IS', 'NOT', 'DISTINCT', 'WITHIN', 'AS') || before?.text === '.';
    return token.depth === 0 && !isPartOfExpression && isKeyword(token, ...CLAUSES, ...OTHER_WORDS);
  };
  if (root.select_list?.length === 1 && !tokens.some(startsClause) && !tokens.some(({ text }) => text === ';')) {
    return root.select_list[0];
  }
  throw new BrazierError('SQL_ERROR', `Expected one expression, but got: ${text}`);
}

/** Gives how many tokens at the end are the alias. */
function aliasLength({ alias }: SyntaxNode, tokens: Token[]): number {
  if (alias === undefined) return 0;
  if (nameOf(tokens.at(-1)!) !== alias) throw new BrazierError('SQL_ERROR', `Put the name last: ... AS ${alias}.`);
  return isKeyword(tokens.at(-2), 'AS') ? 2 : 1;
}

/** Spark puts an operator's result in brackets, with a space on each side of the operator. */
function defaultName(node: SyntaxNode, text: string, body: Token[]): string {
  const written = text.slice(body[0].start, body.at(-1)!.end).replace(/count\(\*\)/gi, 'count(1)');
  const isOperator = 'is_operator' in node || node.class === 'COMPARISON' || node.class === 'CONJUNCTION';
  const isInBrackets = tokensOf(written).filter((token) => token.depth === 0).length === 2 && written.startsWith('(');
  return isOperator && !isInBrackets ? `(${written})` : written;
}

function ownTraits(root: SyntaxNode, inputs: Input[]): Traits {
  const traits: Traits = inputs.some((input) => input instanceof UserFunction) ? { isVolatile: true } : {};
  for (const node of descendantsOf(root)) {
    const name = node.function_name?.toLowerCase() ?? '';
    if (node.class === 'WINDOW') traits.isWindow = true;
    if (node.class === 'SUBQUERY' || VOLATILE_FUNCTIONS.has(name)) traits.isVolatile = true;
    if (GENERATORS.test(name)) traits.isGenerator = true;
  }
  return traits;
}

async function replaceColumns(root: SyntaxNode, sql: ParsedSql, scope: Scope) {
  const operands: Value[] = [];
  const edits: Edit[] = [];
  for (const { node, isFieldOfStruct } of columnNodesOf(root, new Set())) {
    const parts = node.column_names!;
    const value = await findPath(parts, scope);
    if (!value && KEYWORD_VALUES.test(parts.join('.'))) continue;
    if (!value) throw unknownColumn(parts, scope);
    const first = sql.firstTokenOf(node);
    const { end } = sql.tokens[first + (parts.length - 1) * 2];
    const label = isFieldOfStruct ? `${quoteName(parts.at(-1)!)} := ` : '';
    edits.push({ start: sql.tokens[first].start, end, text: label + operandPlaceholder(operands.length) });
    operands.push(value);
  }
  return { operands, edits };
}

interface ColumnNode {
  node: SyntaxNode;
  /** In `struct_pack(x)` the column's name is also the field's. */
  isFieldOfStruct?: boolean;
}

/** Gives the names that are not a lambda's parameters. Those within a subquery are the subquery's own. */
function* columnNodesOf(node: SyntaxNode, parameters: ReadonlySet<string>): Generator<ColumnNode> {
  if (node.type === 'SELECT_NODE') return;
  if (node.class === 'STAR') throw new BrazierError('UNSUPPORTED_SQL', 'A * cannot stand within an expression here.');
  if (node.class === 'COLUMN_REF') {
    if (!parameters.has(node.column_names![0].toLowerCase())) yield { node };
    return;
  }
  const declared = node.syntax_type === 'LAMBDA_KEYWORD' ? [...descendantsOf(node.lhs!)] : [];
  const names = declared.flatMap((each) => each.column_names ?? []).map((name) => name.toLowerCase());
  const unnamedFields = node.function_name === 'struct_pack' ? node.arguments?.filter(({ name }) => !name) : [];
  for (const child of childrenOf(node)) {
    for (const found of columnNodesOf(child, new Set([...parameters, ...names]))) {
      const isField = unnamedFields?.some(({ expression }) => expression === found.node);
      yield isField ? { ...found, isFieldOfStruct: true } : found;
    }
  }
}
