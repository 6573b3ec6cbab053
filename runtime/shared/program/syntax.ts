// Parses JavaScript, and walks its syntax tree.
import { createRequire } from 'node:module';
import type * as Acorn from 'acorn';
import type { AnyNode, Function as FunctionNode, Options, Program } from 'acorn';

const require = createRequire(import.meta.url);

/** These options accept a part of a file, such as one method, as well as a whole file. */
const LENIENT: Options = {
  ecmaVersion: 'latest',
  ranges: true,
  allowImportExportEverywhere: true,
  allowSuperOutsideMethod: true,
  checkPrivateFields: false,
};

export function parse(code: string, options: Partial<Options> = {}): Program {
  // Most slots never parse anything, so the parser is loaded at first use.
  return (require('acorn') as typeof Acorn).parse(code, { ...LENIENT, ...options });
}

/** Yields each node of a tree with its ancestors, nearest first. */
export function* descend(node: AnyNode, ancestors: AnyNode[] = []): Generator<[AnyNode, AnyNode[]]> {
  yield [node, ancestors];
  const lineage = [node, ...ancestors];
  for (const child of Object.values(node).flat() as (AnyNode | null)[]) {
    if (typeof child?.type === 'string') yield* descend(child, lineage);
  }
}

export function isFunction({ type }: AnyNode): boolean {
  return type === 'ArrowFunctionExpression' || type === 'FunctionExpression' || type === 'FunctionDeclaration';
}

/** Gives the expressions that a function returns. Of `(x, y)`, that is `y`. `nodes` are those that `descend` yields. */
export function resultsOf(f: FunctionNode, nodes: Map<AnyNode, AnyNode[]>): AnyNode[] {
  const results: AnyNode[] = f.expression ? [f.body] : [];
  for (const [node, ancestors] of nodes) {
    const isOwnReturn = node.type === 'ReturnStatement' && ancestors.find(isFunction) === f;
    if (isOwnReturn && node.argument) results.push(node.argument);
  }
  return results.map((result) => (result.type === 'SequenceExpression' ? result.expressions.at(-1)! : result));
}

/** Tells whether the code inside a node has a `this` of its own. */
export function bindsThis({ type }: AnyNode): boolean {
  return type === 'FunctionExpression' || type === 'FunctionDeclaration' || type === 'ClassBody';
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Replaces parts of the code. The parts must not overlap. */
export function applyEdits(code: string, edits: Edit[]): string {
  let edited = '';
  let position = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    edited += code.slice(position, start) + text;
    position = end;
  }
  return edited + code.slice(position);
}
