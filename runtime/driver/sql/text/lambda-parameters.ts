// DuckDB takes a lambda's parameter for a column or a table of the same name in `{'a': x}`, `x.a` and `x.abs()`, and
// gives a wrong value. So each parameter in a user's SQL gets a prefix that no column has.
import { BrazierError } from '../../../shared/errors.js';
import { childrenOf, descendantsOf, type ParsedSql, type SyntaxNode } from './syntax-tree.js';
import { isKeyword, nameOf, type Edit, type Token } from './tokens.js';

const PREFIX = 'brazier_lambda_';

/** These functions name a field after an argument that is a bare name. */
const NAMING_FUNCTIONS = new Set(['struct_pack', 'struct_insert', 'struct_update', 'union_value']);

interface Use {
  node: SyntaxNode;
  name: string;
  namesField: boolean;
}

/** Gives the edits that rename the parameters of lambdas and list comprehensions. */
export function renameLambdaParameters(sql: ParsedSql): Edit[] {
  const edits = declarationsIn(sql.tokens).map((token) => renamed(token));
  for (const use of usesIn(sql.root, new Set(), new Set())) {
    const index = tokenIndexOf(use, sql);
    edits.push(use.namesField ? renamedAsField(sql.tokens, index) : renamed(sql.tokens[index]));
  }
  return edits;
}

/** Restores the user's names in the name of a result, or in an error. */
export function withoutLambdaPrefixes(text: string): string {
  return text.replaceAll(PREFIX, '');
}

function renamed({ kind, text, start, end }: Token): Edit {
  const name = kind === 'word' ? PREFIX + text : text[0] + PREFIX + text.slice(1);
  return { start, end, text: name };
}

/** The field keeps the old name, which goes before any brackets around the argument. */
function renamedAsField(tokens: Token[], index: number): Edit {
  let first = index;
  while (tokens[first - 1].text === '(' && ['(', ','].includes(tokens[first - 2].text)) first--;
  const { text, end } = renamed(tokens[index]);
  return { start: tokens[first].start, end, text: `${tokens[index].text} := ${'('.repeat(index - first)}${text}` };
}

function isName(token: Token | undefined): boolean {
  return token?.kind === 'word' || token?.kind === 'quotedName';
}

/** The tree does not say where parameters are declared, so this looks for `lambda x, i:` and `[... for x, i in`. */
function declarationsIn(tokens: Token[]): Token[] {
  return tokens.flatMap((keyword, index) => {
    if (!isKeyword(keyword, 'LAMBDA', 'FOR')) return [];
    let last = index + 1;
    while (isName(tokens[last]) && tokens[last + 1]?.text === ',') last += 2;
    if (!isName(tokens[last])) return [];
    const names = tokens.slice(index + 1, last + 1).filter(isName);
    if (isKeyword(keyword, 'LAMBDA')) return tokens[last + 1]?.text === ':' ? names : [];
    const bracket = tokens.slice(0, index).findLast((token) => token.depth < keyword.depth);
    return bracket?.text === '[' && isKeyword(tokens[last + 1], 'IN') ? names : [];
  });
}

function* usesIn(node: SyntaxNode, parameters: ReadonlySet<string>, fields: Set<SyntaxNode>): Generator<Use> {
  if (node.syntax_type === 'LAMBDA_KEYWORD') {
    const declared = [...descendantsOf(node.lhs!)].flatMap((each) => each.column_names ?? []);
    yield* usesIn(node.expr!, new Set([...parameters, ...declared.map((name) => name.toLowerCase())]), fields);
    return;
  }
  const name = leadingNameOf(node)?.toLowerCase();
  // The parser adds lambdas of `elem` to a comprehension that has a condition. They are not in the text.
  const isAddedByParser = name === 'elem' && node.query_location === undefined;
  if (name !== undefined && parameters.has(name) && !isAddedByParser) {
    yield { node, name, namesField: fields.has(node) };
  }
  for (const field of namingArgumentsOf(node)) fields.add(field);
  for (const child of childrenOf(node)) yield* usesIn(child, parameters, fields);
}

/** Gives the `x` of `x`, `x.a` or `x.abs()`. */
function leadingNameOf(node: SyntaxNode): string | undefined {
  if (node.class === 'COLUMN_REF') return node.column_names![0];
  const path = node.class === 'FUNCTION' ? (node.qualified_name?.path ?? []) : [];
  return path.length > 1 ? path[0] : undefined;
}

function namingArgumentsOf(node: SyntaxNode): SyntaxNode[] {
  if (!NAMING_FUNCTIONS.has(node.function_name?.toLowerCase() ?? '')) return [];
  // The first argument of these is the struct that they change.
  const changesStruct =
    /^struct_(insert|update)$/i.test(node.function_name!) && node.qualified_name?.path?.length === 1;
  const given = (node.arguments ?? []).slice(changesStruct ? 1 : 0);
  const unnamed = given.filter(({ name }) => !name).map(({ expression }) => expression);
  return unnamed.filter((expression) => expression.column_names?.length === 1);
}

/** A use that kept its name would read the column, so one that cannot be found is an error. */
function tokenIndexOf({ node, name }: Use, { tokens, firstTokenOf }: ParsedSql): number {
  let index = firstTokenOf(node);
  while (tokens[index].text === '(') index++;
  if (isName(tokens[index]) && nameOf(tokens[index]).toLowerCase() === name) return index;
  throw new BrazierError('UNSUPPORTED_SQL', `Brazier cannot read the parameter ${name} where it stands.`);
}
