// These types name what we read of DuckDB's `json_serialize_sql`. Its other fields are passed on unchanged.

export interface ExpressionNode {
  class: string;
  type: string;
  alias: string;
  column_names?: string[];
  function_name?: string;
  arguments?: { expression: ExpressionNode }[];
  children?: ExpressionNode[];
  child?: ExpressionNode;
  left?: ExpressionNode;
  right?: ExpressionNode;
  literal?: { kind: string; text: string };
  distinct?: boolean;
  export_state?: boolean;
  filter?: ExpressionNode | null;
  order_bys?: { orders: OrderNode[] };
  partitions?: ExpressionNode[];
  /** This holds the parameters of a lambda. */
  lhs?: ExpressionNode;
  collation?: string;
}

export interface OrderNode {
  type: string;
  null_order: string;
  expression: ExpressionNode;
}

type ModifierNode =
  | { type: 'DISTINCT_MODIFIER'; distinct_on_targets: ExpressionNode[] }
  | { type: 'ORDER_MODIFIER'; orders: OrderNode[] }
  | { type: 'LIMIT_MODIFIER'; limit: ExpressionNode | null; offset: ExpressionNode | null; limit_type: string };

export interface SampleNode {
  sample_size: { value: number };
  is_percentage: boolean;
  method: string;
  seed: number;
}

export interface TableNode {
  type: string;
  alias: string;
  sample: SampleNode | null;
  column_name_alias?: string[];
  table_name?: string;
  function?: ExpressionNode;
  with_ordinality?: string;
  subquery?: { node: QueryNode };
}

export interface JoinNode extends TableNode {
  left: TableNode;
  right: TableNode;
  condition: ExpressionNode | null;
  join_type: string;
  ref_type: string;
  using_columns: string[];
}

export interface CteNode {
  key: string;
  value: { aliases: string[]; query_node: QueryNode };
}

export interface QueryNode {
  type: string;
  modifiers: ModifierNode[];
  cte_map: { map: CteNode[] };
}

export interface SelectNode extends QueryNode {
  select_list: ExpressionNode[];
  from_table: TableNode;
  where_clause: ExpressionNode | null;
  group_expressions: ExpressionNode[];
  group_sets: number[][];
  aggregate_handling: string;
  having: ExpressionNode | null;
  sample: SampleNode | null;
  qualify: ExpressionNode | null;
}

export interface SetOperationNode extends QueryNode {
  setop_type: string;
  setop_all: boolean;
  children: QueryNode[];
}

/** This type fits any object of the tree. */
export type TreeNode = Partial<ExpressionNode & TableNode & QueryNode>;

/** Copies a tree from the top down. Where `replace` gives a node, that stands for the whole subtree. */
export function rewrite<T>(tree: T, replace: (node: TreeNode) => object | undefined): T {
  if (typeof tree !== 'object' || tree === null) return tree;
  if (Array.isArray(tree)) return tree.map((item) => rewrite(item, replace)) as T;
  return (replace(tree) as T | undefined) ?? rewriteChildren(tree, replace);
}

export function rewriteChildren<T extends object>(tree: T, replace: (node: TreeNode) => object | undefined): T {
  const copy: Record<string, unknown> = {};
  for (const [key, child] of Object.entries(tree)) copy[key] = rewrite(child, replace);
  return copy as T;
}

/** Lists every object of a tree, the root included. */
export function nodesOf(tree: unknown): TreeNode[] {
  const nodes = [tree as TreeNode];
  for (const node of nodes) {
    for (const child of Object.values(node)) {
      if (typeof child === 'object' && child !== null) nodes.push(child as TreeNode);
    }
  }
  return nodes;
}

/** Two expressions that compute the same have the same text, wherever they stand. */
export function identityOf(expression: ExpressionNode): string {
  return JSON.stringify({ ...expression, alias: '' });
}

export function conjunctsOf(condition: ExpressionNode): ExpressionNode[] {
  return condition.type === 'CONJUNCTION_AND' ? condition.children!.flatMap(conjunctsOf) : [condition];
}

export function columnNode(name: string): ExpressionNode {
  return { class: 'COLUMN_REF', type: 'COLUMN_REF', alias: '', column_names: [name] };
}

export function namedTableNode(name: string, alias = '', columns: string[] = []): TableNode {
  return { type: 'BASE_TABLE', alias, sample: null, table_name: name, column_name_alias: columns };
}

export const STAR: ExpressionNode = { class: 'STAR', type: 'STAR', alias: '' };
const NO_TABLE: TableNode = { type: 'EMPTY', alias: '', sample: null };

export function selectNode(expression: ExpressionNode, from = NO_TABLE, ctes: CteNode[] = []): SelectNode {
  return {
    type: 'SELECT_NODE',
    modifiers: [],
    cte_map: { map: ctes },
    select_list: [expression],
    from_table: from,
    where_clause: null,
    group_expressions: [],
    group_sets: [],
    aggregate_handling: 'STANDARD_HANDLING',
    having: null,
    sample: null,
    qualify: null,
  };
}
