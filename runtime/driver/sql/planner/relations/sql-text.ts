import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { NamedExpression, SortKey } from '../../operators/operator.js';

/** SQL has no rows without columns, so such rows get this one. */
const PLACEHOLDER_COLUMN = 'placeholder#';

export function nameList(columns: string[]): string {
  return columns.map(quoteName).join(', ');
}

/** Lists the columns. Those in `computed` are given by their expressions, and the others by their names. */
export function selectList(columns: string[], computed: Pick<NamedExpression, 'name' | 'sql'>[] = []): string {
  if (columns.length === 0) return `true AS ${quoteName(PLACEHOLDER_COLUMN)}`;
  const expressions = new Map(computed.map(({ name, sql }) => [name, `${sql} AS ${quoteName(name)}`]));
  return columns.map((column) => expressions.get(column) ?? quoteName(column)).join(', ');
}

/** Names the first columns of what stands before it in FROM. */
export function aliasList(columns: string[]): string {
  return columns.length === 0 ? '' : ` AS renamed(${nameList(columns)})`;
}

export function orderBy(order: SortKey[]): string {
  if (order.length === 0) return '';
  return ` ORDER BY ${order.map(({ column, direction }) => `${quoteName(column)} ${direction}`).join(', ')}`;
}

export function groupBy(keys: string[]): string {
  return keys.length === 0 ? '' : ` GROUP BY ${nameList(keys)}`;
}
