// These functions tell when a part of a reducer's second argument can never be changed by a later call.
import type { AnyNode } from 'acorn';
import { descend, resultsOf } from '../../../shared/program/syntax.js';
import type { FunctionTree } from './function-tree.js';

const ASSIGNMENTS_THAT_KEEP = ['=', '??=', '||=', '&&='];

/** Recognizes `(a, b) => { a.n += b.n; return a; }`, which takes only numbers and text from its second argument. */
export function onlyComputesWithSecond(tree: FunctionTree): boolean {
  const [first, second] = tree.root.params;
  const usesArguments = [...tree.nodes.keys()].some((node) => node.type === 'Identifier' && node.name === 'arguments');
  if (usesArguments || first?.type === 'RestElement') return false;
  if (!second) return true;
  const variables = [...descend(second)].flatMap(([node]) => tree.variableOf(node) ?? []);
  const uses = variables.flatMap((variable) => variable.references);
  return uses.every(({ identifier }) => givesOnlyAPrimitive(identifier as AnyNode, tree));
}

function givesOnlyAPrimitive(node: AnyNode, tree: FunctionTree): boolean {
  const parent = tree.parentOf(node);
  switch (parent.type) {
    case 'MemberExpression':
      return parent.object !== node || givesOnlyAPrimitive(parent, tree);
    case 'BinaryExpression':
      return true;
    case 'UnaryExpression':
      return parent.operator !== 'delete';
    case 'AssignmentExpression':
      return parent.right === node && !ASSIGNMENTS_THAT_KEEP.includes(parent.operator);
    case 'IfStatement':
    case 'ConditionalExpression':
      return parent.test === node;
    case 'CallExpression':
      return parent.callee.type === 'MemberExpression' && tree.outerNameOf(parent.callee.object) === 'Math';
    default:
      return false;
  }
}

/** Recognizes `(list, item) => { list.push(item); return list; }`, which keeps items but never changes one. */
export function changesOnlyTopOfFirst(tree: FunctionTree, changedObjects: AnyNode[]): boolean {
  const first = tree.variableOf(tree.root.params[0]);
  if (!first || first.references.some((reference) => reference.isWrite())) return false;
  return [...changedObjects, ...resultsOf(tree.root, tree.nodes)].every((node) => tree.variableOf(node) === first);
}
