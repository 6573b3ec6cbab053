import { unique } from '../operators/names.js';
import type { Aggregate, AggregateCall, NamedExpression } from '../operators/operator.js';
import { nameOf, Projection, replaceByColumns, translateExpression, withOwnNames } from './expressions.js';
import { AGGREGATE_FUNCTIONS } from './function-kinds.js';
import { identityOf, nodesOf, type ExpressionNode, type SelectNode, type TreeNode } from './syntax-tree.js';
import type { Scope, Source, Translation } from './translation.js';

export function isAggregateQuery(node: SelectNode): boolean {
  if (node.group_sets.length > 0 || node.having) return true;
  return nodesOf([node.select_list, node.modifiers]).some(isAggregateCall);
}

function isAggregateCall(node: TreeNode): boolean {
  return node.class === 'FUNCTION' && AGGREGATE_FUNCTIONS.has(node.function_name!);
}

/** Gives the aggregate, and the query with its groups and aggregate calls replaced by the aggregate's columns. */
export function translateAggregate(node: SelectNode, source: Source, translation: Translation): [Source, SelectNode] {
  const hasSets = node.group_sets.length > 1;
  const projection = new Projection(source, translation);
  // Two keys of grouping sets may be the same column, and yet only one of them is null in a given set.
  const keys = node.group_expressions.map((key) =>
    hasSets ? projection.newColumnFor(key) : projection.columnFor(key),
  );
  const keysByIdentity = new Map(node.group_expressions.map((key, index) => [identityOf(key), keys[index]]));
  const keyFor = (expression: ExpressionNode) => keysByIdentity.get(identityOf(expression));
  const keyScope = withOwnNames(new Map(), keys);

  const calls: AggregateCall[] = [];
  const groupings: NamedExpression[] = [];
  const columnFor = (expression: ExpressionNode): string | undefined => {
    if (isAggregateCall(expression)) {
      calls.push(translateCall(expression, source.scope, translation));
      return calls.at(-1)!.name;
    }
    if (expression.type !== 'GROUPING_FUNCTION') return keyFor(expression);
    const grouping = translateExpression(replaceByColumns(expression, keyFor), keyScope, translation);
    groupings.push({ ...grouping, name: translation.names.next('grouping') });
    return groupings.at(-1)!.name;
  };
  const { select_list, having, modifiers } = node;
  const rest = replaceByColumns({ select_list, having, modifiers }, columnFor);

  const aggregate: Aggregate = {
    kind: 'aggregate',
    input: projection.operator(),
    keys: unique(keys),
    sets: hasSets ? node.group_sets.map((set) => set.map((index) => keys[index])) : undefined,
    calls,
    groupings,
    columns: [...unique(keys), ...calls.map(nameOf), ...groupings.map(nameOf)],
  };
  return [
    { input: aggregate, scope: withOwnNames(new Map(), aggregate.columns) },
    { ...node, ...rest },
  ];
}

function translateCall(node: ExpressionNode, scope: Scope, translation: Translation): AggregateCall {
  return {
    ...translateExpression(node, scope, translation),
    name: translation.names.next(node.function_name!),
    function: node.function_name!,
    argumentCount: node.arguments!.length,
    hasFilter: Boolean(node.filter),
    needsWholeGroup: Boolean(node.distinct || node.export_state) || node.order_bys!.orders.length > 0,
  };
}
