import { FileTable } from '../query/file-table.js';
import type { Operator, Scan } from './operator.js';

/** Lists an operator and all that lead to it. */
export function operatorsUnder(root: Operator): Operator[] {
  const operators = new Set([root]);
  for (const operator of operators) {
    for (const input of inputsOf(operator)) operators.add(input);
  }
  return [...operators];
}

export function findScans(root: Operator): Scan[] {
  return operatorsUnder(root).filter((operator) => operator.kind === 'scan');
}

/** Tells whether the operator only reads, filters and computes from files. Doing that twice is cheaper than storing it. */
export function isPlainFileScan(operator: Operator): boolean {
  switch (operator.kind) {
    case 'scan':
      return operator.table instanceof FileTable;
    case 'filter':
      return !operator.condition.isVolatile && isPlainFileScan(operator.input);
    case 'project':
      return !operator.computed.some(({ isVolatile }) => isVolatile) && isPlainFileScan(operator.input);
    default:
      return false;
  }
}

function inputsOf(operator: Operator): Operator[] {
  switch (operator.kind) {
    case 'scan':
      return [];
    case 'join':
      return [operator.left, operator.right];
    case 'setOperation':
      return operator.branches.map(({ input }) => input);
    case 'wholeQuery':
      return operator.inputs.map(({ input }) => input);
    case 'cteRead':
      return [operator.definition.input];
    default:
      return [operator.input];
  }
}
