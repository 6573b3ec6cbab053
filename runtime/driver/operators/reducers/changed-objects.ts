// This finds what a function may change. Whatever it does not recognize counts as changing anything.
import type { AnyNode, CallExpression, MemberExpression, NewExpression } from 'acorn';
import { isFunction } from '../../../shared/program/syntax.js';
import type { FunctionTree } from './function-tree.js';

export interface Changes {
  /** The function sets properties of the objects that these expressions give. Its own new objects are left out. */
  objects: AnyNode[];
  /** It calls the outer functions of these names. */
  helpers: string[];
  /** It calls something of which nothing is known. */
  isUnknown: boolean;
}

const words = (text: string) => new Set(text.split(' '));

const READING_METHODS = words(
  'at concat entries get getTime has includes indexOf isArray join keys localeCompare slice toString values',
);
/** These call their first argument, and change nothing themselves. */
const ITERATING_METHODS = words('every filter find findIndex flatMap forEach map reduce some');
/** These change the array that they are called on, and none of its items. */
const CHANGING_METHODS = words('fill pop push reverse shift splice unshift');
const FRESH_VALUES = words('ArrayExpression ObjectExpression');
const COPYING_METHODS = words('concat filter map slice');
const FRESH_CLASSES = words('Array Float32Array Float64Array Int32Array');

export function changesOf(tree: FunctionTree): Changes {
  const changes: Changes = { objects: [], helpers: [], isUnknown: false };
  for (const node of tree.nodes.keys()) {
    if (node.type === 'MemberExpression' && isWritten(node, tree)) changes.objects.push(node.object);
    if (node.type === 'CallExpression' || node.type === 'NewExpression') addCall(node, tree, changes);
    if (node.type === 'TaggedTemplateExpression') changes.isUnknown = true;
  }
  return { ...changes, objects: changes.objects.filter((object) => !isOwnNewObject(object, tree)) };
}

function isWritten(member: MemberExpression, tree: FunctionTree): boolean {
  const parent = tree.parentOf(member);
  switch (parent.type) {
    case 'AssignmentExpression':
    case 'AssignmentPattern':
    case 'ForInStatement':
    case 'ForOfStatement':
      return parent.left === member;
    case 'UpdateExpression':
    case 'ArrayPattern':
    case 'RestElement':
      return true;
    case 'Property':
      return tree.parentOf(parent).type === 'ObjectPattern';
    case 'UnaryExpression':
      return parent.operator === 'delete';
    case 'ChainExpression':
      return tree.parentOf(parent).type === 'UnaryExpression';
    default:
      return false;
  }
}

function addCall(call: CallExpression | NewExpression, tree: FunctionTree, changes: Changes): void {
  const { callee } = call;
  if (callee.type !== 'MemberExpression') return addCalledFunction(callee, tree, changes);
  const method = methodNameOf(callee);
  if (tree.outerNameOf(callee.object) === 'Math' || READING_METHODS.has(method)) return;
  if (ITERATING_METHODS.has(method) && call.arguments.length > 0) addCalledFunction(call.arguments[0], tree, changes);
  else if (CHANGING_METHODS.has(method)) changes.objects.push(callee.object);
  else changes.isUnknown = true;
}

function methodNameOf(callee: AnyNode): string {
  const isNamed = callee.type === 'MemberExpression' && !callee.computed;
  return isNamed && callee.property.type === 'Identifier' ? callee.property.name : '';
}

function addCalledFunction(callee: AnyNode, tree: FunctionTree, changes: Changes): void {
  // A function that is written in place is a part of this tree, and is examined with it.
  if (isFunction(callee)) return;
  const name = tree.outerNameOf(callee);
  if (name === undefined) changes.isUnknown = true;
  else changes.helpers.push(name);
}

/** Recognizes `sum` in `const sum = []`, and in `const sum = a.slice()`. */
function isOwnNewObject(object: AnyNode, tree: FunctionTree): boolean {
  const variable = tree.variableOf(object);
  const writes = variable?.references.filter((reference) => reference.isWrite()) ?? [];
  const declaration = variable?.defs[0]?.node as AnyNode | undefined;
  if (writes.length !== 1 || declaration?.type !== 'VariableDeclarator') return false;
  const { id, init } = declaration;
  if (id.type !== 'Identifier' || !init) return false;
  if (init.type === 'NewExpression') return FRESH_CLASSES.has(tree.outerNameOf(init.callee) ?? '');
  if (init.type === 'CallExpression') return COPYING_METHODS.has(methodNameOf(init.callee));
  return FRESH_VALUES.has(init.type);
}
