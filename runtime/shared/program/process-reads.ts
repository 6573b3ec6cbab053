// Finds the environment variables and the arguments that a piece of code reads, for a checkpoint's fingerprint.
import { createRequire } from 'node:module';
import type { AnyNode, AssignmentProperty, ImportDeclaration, MemberExpression, Program } from 'acorn';
import type * as EslintScope from 'eslint-scope';
import type { Program as EstreeProgram } from 'estree';
import { descend, parse } from './syntax.js';

/**
 * A read is a path below `process`: `env.MODEL` or `argv.2` for one member, and `env` or `argv` for code that may read
 * any of them.
 */
export type ProcessRead = string;

const require = createRequire(import.meta.url);

const MODULE_NAMES: unknown[] = ['process', 'node:process'];
const WATCHED = ['env', 'argv'];

/** `outer` holds the values of the variables that the code takes from outside. */
export function processReadsIn(code: string, outer: Map<string, unknown> = new Map()): ProcessRead[] {
  const aliases = new Map<string, string[]>();
  for (const [name, value] of outer) {
    if (value === process) aliases.set(name, []);
  }
  const compiledImports = [...outer.keys()].filter((name) => isCompiledImportOfProcess(outer.get(name)));
  const hasOtherName = aliases.size > 0;
  const isNodesProcess = !outer.has('process') || typeof outer.get('process') === 'object';
  if (isNodesProcess) aliases.set('process', []);
  if (!hasOtherName && compiledImports.length === 0 && !/process|parseArgs/.test(code)) return [];

  const program = parse(code, { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true });
  for (const statement of program.body) {
    if (statement.type === 'ImportDeclaration') addImportedAliases(statement, aliases);
  }
  const outerVariables = outerVariablesOf(program);
  const reads = new Set<ProcessRead>();
  for (const [node, ancestors] of descend(program)) {
    // Node's parseArgs reads the arguments unless it is given others.
    if (node.type === 'Identifier' && node.name === 'parseArgs') reads.add('argv');
    const path =
      node.type === 'Identifier' ? outerVariables.has(node) && aliases.get(node.name) : pathOf(node, compiledImports);
    if (!path) continue;
    for (const read of readsThrough(path, node, ancestors, outer)) reads.add(read);
  }
  return [...reads];
}

function isCompiledImportOfProcess(value: unknown): boolean {
  return (
    typeof value === 'object' && value !== null && Object.getOwnPropertyDescriptor(value, 'default')?.value === process
  );
}

function addImportedAliases({ source, specifiers }: ImportDeclaration, aliases: Map<string, string[]>): void {
  if (!MODULE_NAMES.includes(source.value)) return;
  for (const specifier of specifiers) {
    const isMember = specifier.type === 'ImportSpecifier' && specifier.imported.type === 'Identifier';
    aliases.set(specifier.local.name, isMember ? [(specifier.imported as { name: string }).name] : []);
  }
}

/** Finds the uses of globals, imports and captured variables, which are not the code's own. */
function outerVariablesOf(program: Program): Set<unknown> {
  const { analyze } = require('eslint-scope') as typeof EslintScope;
  const { scopes } = analyze(program as EstreeProgram, { ecmaVersion: 2022, sourceType: 'module', ignoreEval: true });
  const references = scopes.flatMap((scope) => scope.references);
  const outer = references.filter(({ resolved }) => !resolved || resolved.defs[0]?.type === 'ImportBinding');
  return new Set(outer.map(({ identifier }) => identifier));
}

/** Gives the empty path for an expression that is `process` itself, such as `globalThis.process`. */
function pathOf(node: AnyNode, compiledImports: string[]): string[] | undefined {
  if (node.type === 'MemberExpression' && node.object.type === 'Identifier') {
    const { name } = node.object;
    if (nameOf(node) === 'process' && ['globalThis', 'global'].includes(name)) return [];
    return nameOf(node) === 'default' && compiledImports.includes(name) ? [] : undefined;
  }
  const isRequire =
    node.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name === 'require';
  const specifier = isRequire ? node.arguments[0] : node.type === 'ImportExpression' && node.source;
  return specifier && specifier.type === 'Literal' && MODULE_NAMES.includes(specifier.value) ? [] : undefined;
}

/** Follows the members that the code takes from `node`, whose own path is given. */
function readsThrough(path: string[], node: AnyNode, ancestors: AnyNode[], outer: Map<string, unknown>): ProcessRead[] {
  const [parent, ...above] = ancestors;
  if (isSettled(path)) return readsOfWhole(path);
  if (parent.type === 'MemberExpression' && parent.object === node) {
    const name = nameOf(parent, outer);
    const isCalled = above[0].type === 'CallExpression' && above[0].callee === parent;
    if (name === undefined || (isCalled && path.length > 0)) return readsOfWhole(path);
    return readsThrough([...path, name], parent, above, outer);
  }
  if (parent.type === 'VariableDeclarator' && parent.init === node) return readsOfPattern(path, parent.id);
  if (parent.type === 'UnaryExpression' && parent.operator === 'typeof') return [];
  if (parent.type === 'BinaryExpression' && parent.operator === 'in' && parent.left.type === 'Literal') {
    return readsOfWhole([...path, String(parent.left.value)]);
  }
  return readsOfWhole(path);
}

function readsOfPattern(path: string[], pattern: AnyNode): ProcessRead[] {
  if (isSettled(path) || pattern.type !== 'ObjectPattern') return readsOfWhole(path);
  return pattern.properties.flatMap((property) => {
    const name = property.type === 'Property' ? nameOf(property) : undefined;
    return name === undefined
      ? readsOfWhole(path)
      : readsOfPattern([...path, name], (property as AssignmentProperty).value);
  });
}

/** Once a path names one variable, or leaves `env` and `argv`, what the code does with it no longer matters. */
function isSettled(path: string[]): boolean {
  return path.length === 2 || (path.length === 1 && !WATCHED.includes(path[0]));
}

function readsOfWhole(path: string[]): ProcessRead[] {
  const [list, member] = path;
  if (list === undefined) return WATCHED;
  if (!WATCHED.includes(list)) return [];
  const isOneMember = member !== undefined && (list === 'env' || /^\d+$/.test(member));
  return [isOneMember ? `${list}.${member}` : list];
}

function nameOf(node: MemberExpression | AssignmentProperty, outer?: Map<string, unknown>): string | undefined {
  const key = node.type === 'Property' ? node.key : node.property;
  if (key.type === 'Literal') return String(key.value);
  if (key.type !== 'Identifier') return undefined;
  const name = node.computed ? outer?.get(key.name) : key.name;
  return typeof name === 'string' ? name : undefined;
}
