// Reads the source of a function, to learn what it needs from outside and how to make it again.
import type { AnyNode, ClassExpression, Expression, Program } from 'acorn';
import type * as EslintScope from 'eslint-scope';
import type { Program as EstreeProgram } from 'estree';
import { BoundedCache } from '../bounded-cache.js';
import { removeThisGetters } from '../program/arrow-this.js';
import { applyEdits, bindsThis, descend, parse, type Edit } from '../program/syntax.js';
import { Unsendable } from '../values/unsendable.js';
import { literalResultOf, type LiteralResult } from './literal-results.js';
import { COPY_FIRST } from './refusals.js';
import { require } from './require.js';

/** This variable takes the place of the expression after `extends`. */
export const SUPERCLASS = '__superclass__';
/** This variable takes the place of an arrow function's `this`. It is as long as that word, so that columns stay. */
export const OUTER_THIS = '$ths';

/** Describes how a function uses a variable, or `this`. */
interface Usage {
  /** These are the properties that the function names, if it uses the value for nothing else. */
  members?: string[];
  assigned: boolean;
}

export interface Variable extends Usage {
  name: string;
  /** This is true if the function assigns a value that follows from the old one, as `total += n` does. */
  accumulated: boolean;
  /** This is true if the variable is needed to define the class, and not only when its methods run. */
  early: boolean;
  /** This is true if each use calls the variable, or stands after `new`. */
  isOnlyCalled?: boolean;
}

export interface Source {
  /** The expression has the lines of the original. For a method it is an object that has that one member. */
  expression: string;
  form: 'arrow' | 'function' | 'method' | 'class';
  variables: Variable[];
  /** This is true if `this` stands anywhere in the text, even in an inner function. */
  mentionsThis: boolean;
  /** This is set for an arrow that uses the `this` around it. `assigned` then means that it assigns to a member. */
  outerThis?: Usage;
  /** This is the same for a function or a method that uses its own `this`. */
  ownThis?: Usage;
  /** This is true if the name of a function or a class stands within it. */
  namesItself: boolean;
  hasPrivateMembers: boolean;
  literalResult?: LiteralResult;
  /** This says why the source cannot stand alone. */
  obstacle?: { what: string; advice: string };
}

/** Holds each node of a tree, with its ancestors. */
type Nodes = Map<AnyNode, AnyNode[]>;

const FORMS = { ArrowFunctionExpression: 'arrow', ClassExpression: 'class', ObjectExpression: 'method' } as const;

const analysed = new BoundedCache<string, Source>(10_000);

export function textOf(f: object): string {
  return removeThisGetters(Function.prototype.toString.call(f));
}

export function sourceOf(f: object): Source {
  const text = textOf(f);
  return analysed.get(text, () => analyse(text));
}

function parseExpression(expression: string): { program: Program; root: Expression } {
  const program = parse(expression);
  return { program, root: (program.body[0] as { expression: Expression }).expression };
}

function standaloneExpressionOf(text: string): string {
  for (const expression of [`(${text})`, `({${text}})`]) {
    try {
      const { root } = parseExpression(expression);
      return root.type === 'ClassExpression' ? withoutStaticState(expression, root) : expression;
    } catch {
      // A method is no expression, and gets the second form.
    }
  }
  throw new Unsendable('a function whose source cannot be read', 'Wrap it in an arrow function.');
}

/** Static fields and the superclass travel as the values that they have now, so the code that made them is cut. */
function withoutStaticState(expression: string, { superClass, body }: ClassExpression): string {
  const isState = (member: AnyNode) =>
    member.type === 'StaticBlock' ||
    (member.type === 'PropertyDefinition' && member.static && member.key.type !== 'PrivateIdentifier');
  const replace = ({ start, end }: AnyNode, replacement: string): Edit => {
    const lineBreaks = expression.slice(start, end).replace(/[^\n]/g, '');
    return { start, end, text: replacement + lineBreaks };
  };
  const edits = body.body.filter(isState).map((member) => replace(member, ';'));
  if (superClass) edits.push(replace(superClass, ` ${SUPERCLASS} `));
  return applyEdits(expression, edits);
}

function analyse(text: string): Source {
  const expression = standaloneExpressionOf(text);
  const { program, root } = parseExpression(expression);
  const nodes: Nodes = new Map(descend(root));
  const form = FORMS[root.type as keyof typeof FORMS] ?? 'function';
  const members = root.type === 'ClassExpression' ? root.body.body : [];
  const allThis = [...nodes.keys()].filter(({ type }) => type === 'ThisExpression');
  const thisAtDepth = (depth: number) => allThis.filter((node) => nodes.get(node)!.filter(bindsThis).length === depth);
  const outerThis = thisAtDepth(0);
  const renamings = outerThis.map(({ start, end }) => ({ start, end, text: OUTER_THIS }));
  return {
    expression: applyEdits(expression, renamings),
    form,
    variables: variablesIn(program, nodes),
    mentionsThis: allThis.length > 0,
    outerThis: usageOfThis(outerThis, nodes),
    ownThis: form === 'arrow' ? undefined : usageOfThis(thisAtDepth(1), nodes),
    namesItself: namesItself(root, nodes),
    hasPrivateMembers: members.some((member) => 'key' in member && isPrivate(member.key) && !member.static),
    literalResult: literalResultOf(root, nodes),
    obstacle: [...nodes].map(([node, ancestors]) => obstacleAt(node, ancestors)).find(Boolean),
  };
}

function namesItself(root: Expression, nodes: Nodes): boolean {
  const id = 'id' in root ? root.id : undefined;
  return [...nodes.keys()].some((node) => node.type === 'Identifier' && node !== id && node.name === id?.name);
}

function isCallee(use: AnyNode, parent: AnyNode): boolean {
  return (parent.type === 'CallExpression' || parent.type === 'NewExpression') && parent.callee === use;
}

function isPrivate(node: AnyNode): boolean {
  return node.type === 'PrivateIdentifier';
}

function obstacleAt(node: AnyNode, ancestors: AnyNode[]): Source['obstacle'] {
  const inClass = ancestors.some(({ type }) => type === 'ClassBody');
  if (node.type === 'PrivateIdentifier' && !inClass) {
    return { what: `a function that uses the private member #${node.name}`, advice: COPY_FIRST };
  }
  if (node.type === 'Super' && !inClass) {
    return { what: 'a method that uses `super` away from its class', advice: 'Call it from an arrow function.' };
  }
  if (node.type === 'MetaProperty' && node.meta.name === 'import') {
    return {
      what: 'a function that uses `import.meta`',
      advice: 'Copy what it needs into a local first: const { url } = import.meta.',
    };
  }
  if (node.type === 'PropertyDefinition' && node.static && isPrivate(node.key) && ancestors.length === 2) {
    return { what: 'a class with a private static field', advice: "Use TypeScript's `private` instead of #." };
  }
  return undefined;
}

function usageOfThis(uses: AnyNode[], nodes: Nodes): Usage | undefined {
  if (uses.length === 0) return undefined;
  const assignsMember = (use: AnyNode) => {
    const [member, parent] = nodes.get(use)!;
    if (member.type !== 'MemberExpression') return false;
    return parent.type === 'UpdateExpression' || (parent.type === 'AssignmentExpression' && parent.left === member);
  };
  return { members: membersNamedBy(uses, nodes), assigned: uses.some(assignsMember) };
}

function variablesIn(program: Program, nodes: Nodes): Variable[] {
  const { analyze } = require('eslint-scope') as typeof EslintScope;
  const { globalScope } = analyze(program as EstreeProgram, { ecmaVersion: 2022, ignoreEval: true });
  const names = new Set(globalScope!.through.map(({ identifier }) => identifier.name));
  return [...names].map((name) => {
    const references = globalScope!.through.filter(({ identifier }) => identifier.name === name);
    const uses = references.map(({ identifier }) => identifier as AnyNode);
    return {
      name,
      members: membersNamedBy(uses, nodes),
      assigned: references.some((reference) => reference.isWrite()),
      accumulated: uses.some((use) => isAccumulation(name, nodes.get(use)!, use)),
      isOnlyCalled: uses.every((use) => isCallee(use, nodes.get(use)![0])),
      early: references.some((reference) => reference.from.variableScope === globalScope),
    };
  });
}

/** Tells `total++`, `total += n` and `total = total + n` from the making of a value at first use, `pool ??= open()`. */
function isAccumulation(name: string, ancestors: AnyNode[], use: AnyNode): boolean {
  const [parent] = ancestors;
  if (parent.type === 'UpdateExpression') return true;
  if (parent.type === 'AssignmentExpression' && parent.left === use) return !/^(\?\?|\|\|)?=$/.test(parent.operator);
  const assignsToName = (node: AnyNode) =>
    node.type === 'AssignmentExpression' && node.left.type === 'Identifier' && node.left.name === name;
  const isFallback = parent.type === 'LogicalExpression' && parent.left === use;
  return !isFallback && ancestors.some(assignsToName);
}

/** Returns undefined if some use is not of the form `value.member`. */
function membersNamedBy(uses: AnyNode[], nodes: Nodes): string[] | undefined {
  const members = uses.map((use) => memberNamedBy(use, nodes.get(use)![0]));
  return members.every((member) => member !== undefined) ? [...new Set(members)] : undefined;
}

function memberNamedBy(use: AnyNode, parent: AnyNode): string | undefined {
  if (parent.type !== 'MemberExpression' || parent.object !== use) return undefined;
  const { computed, property } = parent;
  if (!computed && property.type === 'Identifier') return property.name;
  return property.type === 'Literal' ? String(property.value) : undefined;
}
