// This finds what a function may change. Whatever it does not recognize counts as changing anything.
import type { AnyNode, CallExpression, MemberExpression, NewExpression } from 'acorn';
import { isFunction } from '../../../shared/program/syntax.js';
import type { FunctionTree } from './function-tree.js';
import { ARRAY_CLASSES, COPYING_METHODS, methodNameOf, originOf, type Origin } from './origins.js';

export interface Changes {
  /** The function sets properties of the objects that these expressions give. Its own new objects are left out. */
  objects: AnyNode[];
  /** It calls the outer functions of these names. An argument that is not listed has an unknown origin. */
  helpers: { name: string; given: Origin[] }[];
  /** These findings hold only if the methods that it calls are the built-in ones of these names. */
  methods: MethodCall[];
  /** It calls something of which nothing is known. */
  isUnknown: boolean;
}

export interface MethodCall {
  receiver: Origin;
  name: string;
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
const LENGTHS_AND_ITEMS = words('ArrayExpression BinaryExpression Literal');

export function changesOf(tree: FunctionTree): Changes {
  const changes: Changes = { objects: [], helpers: [], methods: [], isUnknown: false };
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
  if (callee.type !== 'MemberExpression')
    return addCalledFunction(callee, originsOfArguments(call, tree), tree, changes);
  const method = methodNameOf(callee);
  changes.methods.push({ receiver: originOf(callee.object, tree), name: method });
  if (tree.outerNameOf(callee.object) === 'Math' || READING_METHODS.has(method)) return;
  if (ITERATING_METHODS.has(method) && call.arguments.length > 0)
    addCalledFunction(call.arguments[0], [], tree, changes);
  else if (CHANGING_METHODS.has(method)) changes.objects.push(callee.object);
  else changes.isUnknown = true;
}

function originsOfArguments(call: CallExpression | NewExpression, tree: FunctionTree): Origin[] {
  if (call.arguments.some((argument) => argument.type === 'SpreadElement')) return [];
  return call.arguments.map((argument) => originOf(argument, tree));
}

function addCalledFunction(callee: AnyNode, given: Origin[], tree: FunctionTree, changes: Changes): void {
  // A function that is written in place is a part of this tree, and is examined with it.
  if (isFunction(callee)) return;
  const name = tree.outerNameOf(callee);
  if (name === undefined) changes.isUnknown = true;
  else changes.helpers.push({ name, given });
}

/** Recognizes `sum` in `const sum = []`, and in `const sum = a.slice()`. */
function isOwnNewObject(object: AnyNode, tree: FunctionTree): boolean {
  const variable = tree.variableOf(object);
  const writes = variable?.references.filter((reference) => reference.isWrite()) ?? [];
  const declaration = variable?.defs[0]?.node as AnyNode | undefined;
  if (writes.length !== 1 || declaration?.type !== 'VariableDeclarator') return false;
  const { id, init } = declaration;
  if (id.type !== 'Identifier' || !init) return false;
  if (init.type === 'NewExpression') return makesNewArray(init, tree);
  if (init.type === 'CallExpression') return COPYING_METHODS.has(methodNameOf(init.callee));
  return FRESH_VALUES.has(init.type);
}

/** A typed array shares the memory of an ArrayBuffer that it is given, so its argument must plainly be none. */
function makesNewArray({ callee, arguments: [first] }: NewExpression, tree: FunctionTree): boolean {
  const className = tree.outerNameOf(callee) ?? '';
  if (!ARRAY_CLASSES.has(className)) return false;
  return className === 'Array' || !first || LENGTHS_AND_ITEMS.has(first.type) || methodNameOf(first) === 'length';
}
