// An object that a literal makes in a `return` has no other owner, so no later call can change it.
import type { AnyNode, Function as FunctionNode } from 'acorn';
import { isFunction, resultsOf } from '../program/syntax.js';

/** This tells what each call makes with a literal: its result, or its result and the second item of that. */
export type LiteralResult = 'result' | 'resultAndValue';

/** `nodes` holds each node below the root, with its ancestors. */
export function literalResultOf(root: AnyNode, nodes: Map<AnyNode, AnyNode[]>): LiteralResult | undefined {
  if (!isFunction(root)) return undefined;
  const results = resultsOf(root as FunctionNode, nodes);
  if (results.every(isPairWithLiteral)) return 'resultAndValue';
  return results.every(isLiteral) ? 'result' : undefined;
}

function isLiteral(node: AnyNode | null): boolean {
  return node?.type === 'ObjectExpression' || node?.type === 'ArrayExpression';
}

function isPairWithLiteral(node: AnyNode): boolean {
  if (node.type !== 'ArrayExpression') return false;
  const [key, value] = node.elements;
  return key?.type !== 'SpreadElement' && isLiteral(value);
}
