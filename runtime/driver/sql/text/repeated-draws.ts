// DuckDB computes some operands once for each comparison, so one written `random()` would give a row several values.
import { BrazierError } from '../../../shared/errors.js';
import { AGGREGATE_FUNCTIONS, VOLATILE_FUNCTIONS } from '../translate/function-kinds.js';
import { childrenOf, descendantsOf, type ParsedSql, type SyntaxNode } from './syntax-tree.js';

/** These macros name their first argument twice. */
const COPYING_MACROS = /^(nullif|split_part|array_to_string|array_pop_back|fmod)$/;

function functionNameOf(node: SyntaxNode): string {
  return node.function_name?.toLowerCase() ?? '';
}

/** An aggregate or a window function is computed once, however often it is named. */
function drawsIn(node: SyntaxNode, searchesSubqueries: boolean): SyntaxNode[] {
  if (VOLATILE_FUNCTIONS.has(functionNameOf(node))) return [node];
  if (node.class === 'WINDOW' || AGGREGATE_FUNCTIONS.has(functionNameOf(node))) return [];
  if (node.type === 'SELECT_NODE' && !searchesSubqueries) return [];
  return childrenOf(node).flatMap((child) => drawsIn(child, searchesSubqueries));
}

/** Gives the draws that the node repeats, and the user's word for it. */
function repeatedBy(node: SyntaxNode): { draws: SyntaxNode[]; construct: string } | undefined {
  const name = functionNameOf(node);
  const [first, second] = node.arguments?.map(({ expression }) => expression) ?? [];
  if (COPYING_MACROS.test(name) && first) return { draws: drawsIn(first, true), construct: name };
  // The parser turns `x IN [1, 2]` into `contains([1, 2], x)`.
  if (name === 'contains' && second && functionNameOf(first) === 'list_value' && first.arguments?.[1]) {
    return { draws: drawsIn(second, false), construct: 'IN' };
  }
  if (/^COMPARE_(NOT_)?IN$/.test(node.type ?? '') && node.children?.[2]) {
    return { draws: drawsIn(node.children[0], false), construct: 'IN' };
  }
  // The parser turns `CASE x WHEN` into comparisons, whose copies of `x` have one location.
  const [tested, testedNext] = node.case_checks?.map((check) => check.when_expr.left) ?? [];
  if (!tested || !testedNext || tested.query_location !== testedNext.query_location) return undefined;
  const locations = drawsIn(testedNext, true).map((draw) => draw.query_location);
  const draws = drawsIn(tested, true).filter((draw) => locations.includes(draw.query_location));
  return { draws, construct: 'CASE' };
}

export function refuseRepeatedDraws({ root }: ParsedSql): void {
  for (const node of descendantsOf(root)) {
    const repeated = repeatedBy(node);
    if (!repeated?.draws.length) continue;
    const problem = `${repeated.construct} would call ${functionNameOf(repeated.draws[0])}() more than once for a row.`;
    throw new BrazierError('UNSUPPORTED_SQL', `${problem} Compute the value in a subquery, or as a column, first.`);
  }
}
