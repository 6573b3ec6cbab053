// Makes the aggregates in a user's SQL expression follow the order of its DataFrame, as the functions of that name do.
import { ORDER_DEPENDENT_AGGREGATES } from '../query/order-dependent.js';
import { childrenOf, type ParsedSql, type SyntaxNode } from './syntax-tree.js';
import { closingBracket, nameOf, type Edit } from './tokens.js';

/** `order` is what follows ORDER BY. A call that has an order of its own, or DISTINCT, is left as it is. */
export function orderAggregates(node: SyntaxNode, sql: ParsedSql, order: string): Edit[] {
  if (node.type === 'SELECT_NODE') return [];
  const name = node.function_name?.toLowerCase() ?? '';
  const followsOrder = node.class === 'FUNCTION' && ORDER_DEPENDENT_AGGREGATES.has(name);
  if (!followsOrder) return childrenOf(node).flatMap((child) => orderAggregates(child, sql, order));
  if (node.distinct || node.order_bys?.orders) return [];
  const first = sql.firstTokenOf(node);
  const open = sql.tokens.findIndex((token, index, tokens) => {
    return index > first && token.text === '(' && nameOf(tokens[index - 1]).toLowerCase() === name;
  });
  const { start, end } = sql.tokens[closingBracket(sql.tokens, open)];
  return [{ start, end, text: ` ORDER BY ${order})` }];
}
