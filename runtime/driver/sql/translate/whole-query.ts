import { MARK_COLUMN, type NamedInput, type Selection } from '../operators/operator.js';
import { pruneColumns } from '../operators/prune-columns.js';
import { namedTableNode, nodesOf, rewrite, type QueryNode, type TableNode, type TreeNode } from './syntax-tree.js';
import { INPUT_FUNCTION, Unsupported, type Translation } from './translation.js';

/** Keeps a query as SQL. Only the tables, and the common table expressions from outside it, become operators. */
export function translateWhole(node: QueryNode, width: number, reason: string, translation: Translation): Selection {
  const nodes = nodesOf(node);
  const references = nodes.flatMap((each) => (each.class === 'COLUMN_REF' ? [each.column_names!] : []));
  const tableAliases = new Set(nodes.flatMap((each) => (each.class === undefined ? [each.alias] : [])));
  if (references.some((name) => name.length > 1 && !tableAliases.has(name[0]))) throw new Unsupported(reason);

  const ownCtes = new Set(nodes.flatMap((each) => each.cte_map?.map.map(({ key }) => key) ?? []));
  if ([...ownCtes].some((name) => translation.ctes.has(name))) throw new Unsupported(reason);
  const isInput = (each: TreeNode) =>
    each.function?.function_name === INPUT_FUNCTION ||
    (each.type === 'BASE_TABLE' && translation.ctes.has(each.table_name!));

  const used = new Set(references.map((name) => name.join('.')));
  const readsAll = nodes.some((each) => each.class === 'STAR') || references.some(isUnqualified);
  const inputs: NamedInput[] = [];
  const overInputs = rewrite(node, (each) => {
    if (!isInput(each)) return undefined;
    const table = each as TableNode;
    const { input, scope } = translation.from({ ...table, sample: null }, translation);
    const aliases = table.column_name_alias!.filter((alias) => readsAll || used.has(`${table.alias}.${alias}`));
    const columns = aliases.map((alias) => scope.get(`${table.alias}.${alias}`)!);
    const name = translation.names.next('input');
    inputs.push(pruneColumns({ name, input, columns, aliases }));
    return { ...namedTableNode(name, table.alias), sample: table.sample };
  });
  const results = Array.from({ length: width }, () => translation.names.next('value'));
  const isConstant = inputs.length === 0 && node.modifiers.length === 0 && !nodes.some(mayVary);
  const sql = translation.print(overInputs);
  return {
    input: { kind: 'wholeQuery', sql, results, inputs, reason, isConstant, columns: results },
    columns: results,
  };
}

/** Calls of `range` and `generate_series` are the only ones known to give the same rows each time. */
function mayVary(node: TreeNode): boolean {
  const isOtherCall = node.function_name !== undefined && !['range', 'generate_series'].includes(node.function_name);
  return isOtherCall || Boolean(node.sample);
}

function isUnqualified(name: string[]): boolean {
  return name.length === 1 && name[0] !== MARK_COLUMN;
}
