import { unique } from '../operators/names.js';
import type { NamedExpression } from '../operators/operator.js';
import { nameOf, Projection, replaceByColumns, translateExpression, withOwnNames } from './expressions.js';
import { columnNode, identityOf, type ExpressionNode, type SelectNode } from './syntax-tree.js';
import type { Source, Translation } from './translation.js';

/** Adds an operator for each PARTITION BY, and gives the query with its window calls replaced by their columns. */
export function translateWindows(node: SelectNode, source: Source, translation: Translation): [Source, SelectNode] {
  const projection = new Projection(source, translation);
  const keysByIdentity = new Map<string, string>();
  const windows = new Map<string, { keys: string[]; calls: NamedExpression[] }>();

  const keyFor = (expression: ExpressionNode) => {
    const identity = identityOf(expression);
    if (!keysByIdentity.has(identity)) keysByIdentity.set(identity, projection.columnFor(expression));
    return keysByIdentity.get(identity)!;
  };
  const columnFor = (expression: ExpressionNode) => {
    if (expression.class !== 'WINDOW') return undefined;
    const keys = unique(expression.partitions!.map(keyFor)).sort();
    const overKeys = { ...expression, partitions: keys.map(columnNode) };
    const call = translateExpression(overKeys, withOwnNames(source.scope, keys), translation);
    const name = translation.names.next(expression.function_name!);
    const earlier = windows.get(keys.join())?.calls ?? [];
    windows.set(keys.join(), { keys, calls: [...earlier, { ...call, name }] });
    return name;
  };
  const rest = replaceByColumns({ select_list: node.select_list, modifiers: node.modifiers }, columnFor);
  if (windows.size === 0) return [source, node];

  // A window without keys gathers all rows into one task, so it comes after those that can run in parallel.
  const ordered = [...windows.values()].sort((a, b) => Number(a.keys.length === 0) - Number(b.keys.length === 0));
  let input = projection.operator();
  for (const { keys, calls } of ordered) {
    input = { kind: 'window', input, keys, calls, columns: [...input.columns, ...calls.map(nameOf)] };
  }
  return [
    { input, scope: withOwnNames(source.scope, input.columns) },
    { ...node, ...rest },
  ];
}
