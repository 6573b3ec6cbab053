import type { AnyNode, Function as FunctionNode } from 'acorn';
import type * as EslintScope from 'eslint-scope';
import type { Program as EstreeProgram } from 'estree';
import { require } from '../../../shared/closure/require.js';
import { descend, isFunction, parse } from '../../../shared/program/syntax.js';

type Variable = EslintScope.Variable;

/** This is the syntax tree of one function, with its variables resolved. */
export class FunctionTree {
  readonly root: FunctionNode;
  /** This maps each node to its ancestors, nearest first. */
  readonly nodes: Map<AnyNode, AnyNode[]>;
  private readonly variables = new Map<unknown, Variable>();

  constructor(expression: string) {
    const program = parse(expression);
    this.nodes = new Map(descend(program));
    this.root = [...this.nodes.keys()].find(isFunction) as FunctionNode;
    const { analyze } = require('eslint-scope') as typeof EslintScope;
    const { scopes } = analyze(program as EstreeProgram, { ecmaVersion: 2022, ignoreEval: true });
    for (const variable of scopes.flatMap((scope) => scope.variables) as Variable[]) {
      for (const identifier of variable.identifiers) this.variables.set(identifier, variable);
      for (const { identifier } of variable.references) this.variables.set(identifier, variable);
    }
  }

  parentOf(node: AnyNode): AnyNode {
    return this.nodes.get(node)![0];
  }

  /** Gives the function's own variable that the node names, if it names one. */
  variableOf(node: AnyNode | undefined): Variable | undefined {
    return this.variables.get(node);
  }

  /** Gives the name of a variable from outside the function, if the node names one. */
  outerNameOf(node: AnyNode): string | undefined {
    return node.type === 'Identifier' && !this.variables.has(node) ? node.name : undefined;
  }
}
