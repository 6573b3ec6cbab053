import { unique } from './names.js';
import type { Expression, NamedExpression, Operator, Selection, SetOperation, SortKey } from './operator.js';

/** Drops each column that nothing reads, so that it is neither scanned nor sent between tasks. */
export function pruneColumns<S extends Selection>(selection: S): S {
  return { ...selection, input: prune(selection.input, selection.columns) };
}

function prune(operator: Operator, needed: string[]): Operator {
  const wanted = new Set(needed);
  const columns = operator.columns.filter((column) => wanted.has(column));
  const isUsed = ({ name }: NamedExpression) => wanted.has(name);
  switch (operator.kind) {
    case 'scan':
    case 'cteRead':
    case 'wholeQuery':
      return { ...operator, columns };
    case 'limit':
    case 'sample':
      return { ...operator, columns, input: prune(operator.input, columns) };
    case 'filter':
      return { ...operator, columns, input: prune(operator.input, [...columns, ...operator.condition.columns]) };
    case 'lateral':
      return { ...operator, columns, input: prune(operator.input, [...columns, ...operator.call.columns]) };
    case 'sort':
      return { ...operator, columns, input: prune(operator.input, [...columns, ...sortedBy(operator.order)]) };
    case 'distinct': {
      const input = prune(operator.input, [...columns, ...operator.keys, ...sortedBy(operator.order)]);
      return { ...operator, columns, input };
    }
    case 'project': {
      const computed = operator.unnests ? operator.computed : operator.computed.filter(isUsed);
      return { ...operator, columns, computed, input: prune(operator.input, [...columns, ...readBy(computed)]) };
    }
    case 'window': {
      const calls = operator.calls.filter(isUsed);
      if (calls.length === 0) return prune(operator.input, columns);
      return { ...operator, columns, calls, input: prune(operator.input, [...columns, ...readBy(calls)]) };
    }
    case 'aggregate': {
      // Without any call, a query that has no keys would no longer be an aggregate.
      const calls = operator.keys.length === 0 ? operator.calls : operator.calls.filter(isUsed);
      return { ...operator, columns, calls, input: prune(operator.input, [...operator.keys, ...readBy(calls)]) };
    }
    case 'join': {
      const read = [...columns, ...operator.condition.columns];
      return { ...operator, columns, left: prune(operator.left, read), right: prune(operator.right, read) };
    }
    case 'setOperation':
      return pruneSetOperation(operator, wanted);
  }
}

/** INTERSECT and EXCEPT compare whole rows, so only a union can do without a column. */
function pruneSetOperation(operator: SetOperation, wanted: Set<string>): SetOperation {
  const isKept = (_: string, index: number) => operator.operator !== 'UNION ALL' || wanted.has(operator.columns[index]);
  const branches = operator.branches.map(({ input, columns }) => ({ input, columns: columns.filter(isKept) }));
  return { ...operator, columns: operator.columns.filter(isKept), branches: branches.map(pruneColumns) };
}

function readBy(expressions: Expression[]): string[] {
  return unique(expressions.flatMap(({ columns }) => columns));
}

function sortedBy(order: SortKey[]): string[] {
  return order.map(({ column }) => column);
}
