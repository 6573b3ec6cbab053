// Reads a file of the user's without running it, to learn what it imports and what its top level does.
import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapping, type SourceMapPayload } from 'node:module';
import type { AnyNode, ImportDeclaration, Pattern } from 'acorn';
import { isModuleSource, loaderOf, runEsbuild } from './compile.js';
import { descend, isFunction, parse } from './syntax.js';

interface Import {
  specifier: string;
  /** This is true for an import within a function, which loading the file does not run. */
  isLazy: boolean;
}

/** An effect is a statement at the top level that acts on something imported, and keeps no result. */
export interface Effect {
  kind: 'call' | 'assignment' | 'import';
  specifier: string;
  /**
   * These are the names from the imported variable to the member that is called or assigned, such as `dayjs` and
   * `extend`.
   */
  path: string[];
  line: number;
}

interface Outline {
  /** This is the file as JavaScript, without its comments and its layout. */
  code: string;
  imports: Import[];
  effects: Effect[];
  createsContext: boolean;
}

const CONTEXT_FACTORY = /^(SparkContext|SparkSession)\.(create|getOrCreate)$/;

const outlines = new Map<string, Outline>();

export function outlineOf(file: string): Outline {
  if (!outlines.has(file)) outlines.set(file, readOutline(file));
  return outlines.get(file)!;
}

function readOutline(file: string): Outline {
  const source = readFileSync(file, 'utf8');
  if (!/\.[cm]?[jt]sx?$/.test(file)) return { code: source, imports: [], effects: [], createsContext: false };
  // The target is fixed, so that the code is the same under every version of Node.
  const options = { loader: loaderOf(file), target: 'es2023', sourcemap: true, minifyWhitespace: true };
  const { code, map } = runEsbuild(source, { ...options, sourcefile: file });
  const sourceMap = new SourceMap(JSON.parse(map) as SourceMapPayload);
  const sourceType = isModuleSource(file, source) ? 'module' : 'script';
  const nodes = [...descend(parse(code, { sourceType, locations: true, allowReturnOutsideFunction: true }))];
  const topLevel = nodes.filter(([, ancestors]) => !ancestors.some(isFunction)).map(([node]) => node);
  const specifiers = new Map(topLevel.flatMap(importedVariablesOf));

  const effects: Effect[] = [];
  for (const node of topLevel) {
    const effect = effectOf(node, specifiers);
    if (!effect) continue;
    const { line, column } = node.loc!.start;
    const { originalLine = 0 } = sourceMap.findEntry(line - 1, column) as Partial<SourceMapping>;
    effects.push({ ...effect, line: originalLine + 1 });
  }
  const imports = nodes.flatMap(([node, ancestors]) => {
    const specifier = specifierOf(node);
    return specifier === undefined ? [] : [{ specifier, isLazy: ancestors.some(isFunction) }];
  });
  return { code, imports, effects, createsContext: topLevel.some(isContextCreation) };
}

/** Returns what a node imports, if it is an `import`, an `export from` or a call of `require`. */
function specifierOf(node: AnyNode | null | undefined): string | undefined {
  if (!node) return undefined;
  if (node.type === 'AwaitExpression') return specifierOf(node.argument);
  const isRequire = node.type === 'CallExpression' && pathOfMember(node.callee).join() === 'require';
  const source = isRequire ? node.arguments[0] : 'source' in node && node.source;
  return source && source.type === 'Literal' ? String(source.value) : undefined;
}

function importedVariablesOf(node: AnyNode): [variable: string, specifier: string][] {
  if (node.type === 'ImportDeclaration') return node.specifiers.map(({ local }) => [local.name, specifierOf(node)!]);
  if (node.type !== 'VariableDeclarator') return [];
  const specifier = specifierOf(node.init);
  return specifier === undefined ? [] : namesIn(node.id).map((name) => [name, specifier]);
}

function namesIn(pattern: Pattern): string[] {
  if (pattern.type === 'Identifier') return [pattern.name];
  if (pattern.type !== 'ObjectPattern') return [];
  return pattern.properties.flatMap((property) => (property.type === 'Property' ? namesIn(property.value) : []));
}

function effectOf(node: AnyNode, specifiers: Map<string, string>): Omit<Effect, 'line'> | undefined {
  if (isBareImport(node)) return { kind: 'import', specifier: specifierOf(node)!, path: [] };
  if (node.type !== 'ExpressionStatement') return undefined;
  const required = specifierOf(node.expression);
  if (required !== undefined) return { kind: 'import', specifier: required, path: [] };

  const action = node.expression.type === 'AwaitExpression' ? node.expression.argument : node.expression;
  if (action.type !== 'CallExpression' && action.type !== 'AssignmentExpression') return undefined;
  const path = pathOfMember(action.type === 'CallExpression' ? action.callee : action.left);
  const specifier = specifiers.get(path[0]);
  if (specifier === undefined) return undefined;
  return { kind: action.type === 'CallExpression' ? 'call' : 'assignment', specifier, path };
}

function isBareImport(node: AnyNode): node is ImportDeclaration {
  return node.type === 'ImportDeclaration' && node.specifiers.length === 0;
}

/** Returns `['a', 'b', 'c']` for `a.b().c`, and nothing for an expression that does not begin with a variable. */
function pathOfMember(node: AnyNode): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'CallExpression') return pathOfMember(node.callee);
  if (node.type !== 'MemberExpression') return [];
  const path = pathOfMember(node.object);
  const isNamed = path.length > 0 && !node.computed && node.property.type === 'Identifier';
  return isNamed ? [...path, ...pathOfMember(node.property)] : path;
}

function isContextCreation(node: AnyNode): boolean {
  if (node.type !== 'CallExpression') return false;
  const path = pathOfMember(node.callee);
  const usesBuilder = path.includes('SparkSession') && path.at(-1) === 'getOrCreate';
  return usesBuilder || CONTEXT_FACTORY.test(path.slice(-2).join('.'));
}
