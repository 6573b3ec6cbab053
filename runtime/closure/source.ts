// Reads the source of a function: what it needs from outside, and how to make it again.
import type * as Acorn from 'acorn';
import type { AnyNode, ClassExpression, Expression, Options, Program } from 'acorn';
import type * as EslintScope from 'eslint-scope';
import type { Program as EstreeProgram } from 'estree';
import { BoundedCache } from '../bounded-cache.js';
import { Unsendable } from '../values/unsendable.js';
import { require } from './files.js';

export const SUPERCLASS = '__superclass__';

export interface Variable {
  name: string;
  /** The properties that the function names, if it uses the variable for nothing else. */
  members?: string[];
  assigned: boolean;
  /** Needed to define the class, and not only when its methods run. */
  early: boolean;
}

export interface Source {
  /** An expression, with the lines of the original. For a method it is an object that has that one member. */
  expression: string;
  form: 'arrow' | 'function' | 'method' | 'class';
  variables: Variable[];
  usesThis: boolean;
  hasPrivateMembers: boolean;
  /** Why the source cannot stand alone. */
  obstacle?: { what: string; advice: string };
}

const OPTIONS: Options = {
  ecmaVersion: 'latest',
  ranges: true,
  allowImportExportEverywhere: true,
  allowSuperOutsideMethod: true,
  checkPrivateFields: false,
};
const COPY_FIRST = 'Copy what it needs into a local first: const limit = this.limit.';

const analysed = new BoundedCache<string, Source>(10_000);

export function sourceOf(f: object): Source {
  const text = Function.prototype.toString.call(f);
  return analysed.get(text, () => analyse(text));
}

function parsed(expression: string): { program: Program; root: Expression } {
  // Most slots never capture a function, so the parsers are loaded at first use.
  const program = (require('acorn') as typeof Acorn).parse(expression, OPTIONS);
  return { program, root: (program.body[0] as { expression: Expression }).expression };
}

function standalone(text: string): string {
  for (const expression of [`(${text})`, `({${text}})`]) {
    try {
      const { root } = parsed(expression);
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
  const cuts = body.body.filter(isState).map((node): [AnyNode, string] => [node, ';']);
  if (superClass) cuts.unshift([superClass, ` ${SUPERCLASS} `]);
  return cuts.reduceRight((text, [{ start, end }, replacement]) => {
    const lineBreaks = text.slice(start, end).replace(/[^\n]/g, '');
    return text.slice(0, start) + replacement + lineBreaks + text.slice(end);
  }, expression);
}

function* descend(node: AnyNode, ancestors: AnyNode[] = []): Generator<[AnyNode, AnyNode[]]> {
  yield [node, ancestors];
  const lineage = [node, ...ancestors];
  for (const child of Object.values(node).flat() as (AnyNode | null)[]) {
    if (typeof child?.type === 'string') yield* descend(child, lineage);
  }
}

const FORMS = { ArrowFunctionExpression: 'arrow', ClassExpression: 'class', ObjectExpression: 'method' } as const;

function analyse(text: string): Source {
  const expression = standalone(text);
  const { program, root } = parsed(expression);
  const nodes = new Map(descend(root));
  const form = FORMS[root.type as keyof typeof FORMS] ?? 'function';
  const members = root.type === 'ClassExpression' ? root.body.body : [];
  return {
    expression,
    form,
    variables: variablesIn(program, nodes),
    usesThis: [...nodes.keys()].some(({ type }) => type === 'ThisExpression'),
    hasPrivateMembers: members.some((member) => 'key' in member && isPrivate(member.key) && !member.static),
    obstacle: [...nodes].map(([node, ancestors]) => obstacleAt(node, ancestors)).find(Boolean),
  };
}

const isPrivate = (node: AnyNode) => node.type === 'PrivateIdentifier';
const bindsThis = ({ type }: AnyNode) => ['FunctionExpression', 'FunctionDeclaration', 'ClassBody'].includes(type);

function obstacleAt(node: AnyNode, ancestors: AnyNode[]): Source['obstacle'] {
  const inClass = ancestors.some(({ type }) => type === 'ClassBody');
  if (node.type === 'ThisExpression' && !ancestors.some(bindsThis)) {
    return { what: 'an arrow function that uses `this`', advice: COPY_FIRST };
  }
  if (node.type === 'PrivateIdentifier' && !inClass) {
    return { what: `a function that uses the private member #${node.name}`, advice: COPY_FIRST };
  }
  if (node.type === 'Super' && !inClass) {
    return { what: 'a method that uses `super` away from its class', advice: 'Call it from an arrow function.' };
  }
  if (node.type === 'MetaProperty' && node.meta.name === 'import') {
    return { what: 'a function that uses `import.meta`', advice: 'Copy it into a local: const url = import.meta.url.' };
  }
  if (node.type === 'PropertyDefinition' && node.static && isPrivate(node.key) && ancestors.length === 2) {
    return { what: 'a class with a private static field', advice: "Use TypeScript's `private` instead of #." };
  }
  return undefined;
}

function variablesIn(program: Program, nodes: Map<AnyNode, AnyNode[]>): Variable[] {
  const { analyze } = require('eslint-scope') as typeof EslintScope;
  const { globalScope } = analyze(program as EstreeProgram, { ecmaVersion: 2022, ignoreEval: true });
  const variables = new Map<string, Variable>();
  for (const reference of globalScope!.through) {
    const identifier = reference.identifier as AnyNode;
    const { name } = reference.identifier;
    const variable = variables.get(name) ?? { name, members: [], assigned: false, early: false };
    variables.set(name, variable);
    const member = memberNamed(identifier, nodes.get(identifier)![0]);
    variable.members =
      member === undefined ? undefined : variable.members && [...new Set([...variable.members, member])];
    variable.assigned ||= reference.isWrite();
    variable.early ||= reference.from.variableScope === globalScope;
  }
  return [...variables.values()];
}

function memberNamed(identifier: AnyNode, parent: AnyNode): string | undefined {
  if (parent.type !== 'MemberExpression' || parent.object !== identifier) return undefined;
  const { computed, property } = parent;
  if (!computed && property.type === 'Identifier') return property.name;
  return property.type === 'Literal' ? String(property.value) : undefined;
}
