// This finds where a function takes an object from, so that the object's methods can be checked before it is called.
import type { AnyNode, MemberExpression } from 'acorn';
import type { FunctionTree } from './function-tree.js';

export type Origin =
  /** The function has made an array or a string, or the like, whose methods are JavaScript's own. */
  | { kind: 'builtIn' }
  /** The keys lead from an argument to the object. A copy of that object has its methods, but may hold other items. */
  | { kind: 'argument'; index: number; keys: string[]; isCopy: boolean }
  | { kind: 'outer'; name: string }
  | { kind: 'unknown' };

const UNKNOWN: Origin = { kind: 'unknown' };
export const COPYING_METHODS = new Set(['concat', 'filter', 'map', 'slice']);
export const ARRAY_CLASSES = new Set(['Array', 'Float32Array', 'Float64Array', 'Int32Array']);

export function originOf(node: AnyNode, tree: FunctionTree): Origin {
  switch (node.type) {
    case 'ArrayExpression':
    case 'Literal':
    case 'TemplateLiteral':
      return { kind: 'builtIn' };
    case 'NewExpression':
      return ARRAY_CLASSES.has(tree.outerNameOf(node.callee) ?? '') ? { kind: 'builtIn' } : UNKNOWN;
    case 'Identifier':
      return tree.variableOf(node) ? originOfVariable(node, tree) : { kind: 'outer', name: node.name };
    case 'MemberExpression':
      return partOf(originOf(node.object, tree), keyOf(node.property, node.computed));
    case 'CallExpression':
      return node.callee.type === 'MemberExpression' ? originOfResult(node.callee, tree) : UNKNOWN;
    default:
      return UNKNOWN;
  }
}

/** Gives the origin in a caller of what a helper takes from one of its arguments. */
export function originInCaller(inHelper: Origin, given: Origin[]): Origin {
  if (inHelper.kind !== 'argument') return inHelper;
  return inHelper.keys.reduce(partOf, given[inHelper.index] ?? UNKNOWN);
}

export function methodNameOf(callee: AnyNode): string {
  const isNamed = callee.type === 'MemberExpression' && !callee.computed;
  return isNamed && callee.property.type === 'Identifier' ? callee.property.name : '';
}

function originOfResult(callee: MemberExpression, tree: FunctionTree): Origin {
  const receiver = originOf(callee.object, tree);
  const method = methodNameOf(callee);
  const listsFields = tree.outerNameOf(callee.object) === 'Object' && ['entries', 'keys', 'values'].includes(method);
  if (listsFields) return { kind: 'builtIn' };
  if (!COPYING_METHODS.has(method)) return UNKNOWN;
  return receiver.kind === 'argument' ? { ...receiver, isCopy: true } : receiver;
}

/** Only a variable that gets its value once, and before this use, has a known origin. */
function originOfVariable(use: AnyNode, tree: FunctionTree): Origin {
  const { defs, references } = tree.variableOf(use)!;
  const isReassigned = references.some((reference) => reference.isWrite() && !reference.init);
  if (defs.length !== 1 || isReassigned || (defs[0].name as AnyNode).end > use.start) return UNKNOWN;
  return originOfPattern(defs[0].name as AnyNode, use, tree);
}

function originOfPattern(pattern: AnyNode, use: AnyNode, tree: FunctionTree): Origin {
  const parent = tree.parentOf(pattern);
  if (parent === tree.root) {
    const index = (tree.root.params as AnyNode[]).indexOf(pattern);
    return index < 0 ? UNKNOWN : { kind: 'argument', index, keys: [], isCopy: false };
  }
  switch (parent.type) {
    case 'VariableDeclarator':
      return parent.init && parent.end <= use.start ? originOf(parent.init, tree) : UNKNOWN;
    case 'ArrayPattern':
      return partOf(originOfPattern(parent, use, tree), String((parent.elements as AnyNode[]).indexOf(pattern)));
    case 'Property':
      return partOf(originOfPattern(tree.parentOf(parent), use, tree), keyOf(parent.key, parent.computed));
    default:
      return UNKNOWN;
  }
}

function partOf(whole: Origin, key: string | undefined): Origin {
  if (whole.kind !== 'argument' || whole.isCopy || key === undefined) return UNKNOWN;
  return { ...whole, keys: [...whole.keys, key] };
}

function keyOf(key: AnyNode, isComputed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !isComputed ? key.name : undefined;
}
