import { quoteName } from '../../../shared/sql/schema/quote.js';
import { unique } from '../operators/names.js';
import type { Expression, NamedExpression, Operator } from '../operators/operator.js';
import { UNNEST_FUNCTIONS, VOLATILE_FUNCTIONS } from './function-kinds.js';
import {
  columnNode,
  nodesOf,
  rewrite,
  rewriteChildren,
  selectNode,
  type ExpressionNode,
  type TreeNode,
} from './syntax-tree.js';
import { Unsupported, type Scope, type Source, type Translation } from './translation.js';

export function translateExpression(node: ExpressionNode, scope: Scope, translation: Translation): Expression {
  const column = columnOf(node, scope);
  if (column !== undefined) return { sql: quoteName(column), columns: [column], isVolatile: false };
  const { resolved, columns } = resolveColumns({ ...node, alias: '' }, scope);
  const sql = translation.print(selectNode(resolved)).slice('SELECT '.length);
  const isVolatile = calledFunctions(node).some(
    (name) => VOLATILE_FUNCTIONS.has(name) || translation.userFunctions.has(name),
  );
  return { sql, columns, isVolatile };
}

/** Gives a copy of the tree that calls each column by its unique name, and those names. */
function resolveColumns<T>(tree: T, scope: Scope): { resolved: T; columns: string[] } {
  const columns: string[] = [];
  const resolveWith = (parameters: string[]) => (node: TreeNode) => {
    if (node.class === 'SUBQUERY' || node.class === 'STAR') throw new Unsupported('a subquery within an expression');
    if (node.class === 'LAMBDA') {
      const declared = nodesOf(node.lhs).flatMap((each) => each.column_names ?? []);
      return rewriteChildren(node, resolveWith([...parameters, ...declared]));
    }
    if (node.class !== 'COLUMN_REF') return undefined;
    const name = node.column_names!.join('.');
    if (parameters.includes(name)) return node;
    const column = scope.get(name);
    if (column === undefined) throw new Unsupported('a lateral subquery');
    columns.push(column);
    return { ...node, column_names: [column] };
  };
  const resolved = rewrite(tree, resolveWith([]));
  return { resolved, columns: unique(columns) };
}

/** Gives the column that the expression is, if it is no more than that. */
function columnOf(node: ExpressionNode, scope: Scope): string | undefined {
  return node.class === 'COLUMN_REF' ? scope.get(node.column_names!.join('.')) : undefined;
}

export function calledFunctions(node: ExpressionNode): string[] {
  return nodesOf(node).flatMap((each) => (each.class === 'FUNCTION' ? [each.function_name!] : []));
}

/** Turns expressions into columns, so that the operators above need to name only columns. */
export class Projection {
  private readonly computed: NamedExpression[] = [];
  private unnests = false;

  constructor(
    private readonly source: Source,
    private readonly translation: Translation,
  ) {}

  /** Adds a column, unless the expression is one already. */
  columnFor(node: ExpressionNode): string {
    return columnOf(node, this.source.scope) ?? this.newColumnFor(node);
  }

  newColumnFor(node: ExpressionNode): string {
    const { scope } = this.source;
    const { names } = this.translation;
    const copied = columnOf(node, scope);
    const name = copied === undefined ? names.next('value') : names.like(copied);
    this.computed.push({ ...translateExpression(node, scope, this.translation), name });
    this.unnests ||= calledFunctions(node).some((called) => UNNEST_FUNCTIONS.has(called));
    return name;
  }

  /** Gives the source with the added columns. */
  operator(): Operator {
    const { computed, unnests } = this;
    const { input } = this.source;
    if (computed.length === 0) return input;
    return { kind: 'project', input, computed, unnests, columns: [...input.columns, ...computed.map(nameOf)] };
  }
}

export function nameOf({ name }: NamedExpression): string {
  return name;
}

/** Lets expressions name columns that the translation has made, which `columnNode` writes by their unique names. */
export function withOwnNames(scope: Scope, columns: string[]): Scope {
  return new Map([...scope, ...columns.map((column) => [column, column] as const)]);
}

/** Replaces the subtrees for which `columnFor` gives a column. */
export function replaceByColumns<T>(tree: T, columnFor: (node: ExpressionNode) => string | undefined): T {
  return rewrite(tree, (node) => {
    const column = node.class === undefined ? undefined : columnFor(node as ExpressionNode);
    return column === undefined ? undefined : { ...columnNode(column), alias: node.alias };
  });
}
