// Turns the syntax tree of DuckDB's optimized SQL into operators.
import { ColumnNames } from '../operators/names.js';
import type { Selection } from '../operators/operator.js';
import { pruneColumns } from '../operators/prune-columns.js';
import { translateFrom } from './from.js';
import { translateSelect } from './select.js';
import {
  namedTableNode,
  nodesOf,
  selectNode,
  STAR,
  type CteNode,
  type QueryNode,
  type SelectNode,
  type SetOperationNode,
} from './syntax-tree.js';
import { Unsupported, type Translation } from './translation.js';
import { translateWhole } from './whole-query.js';

export type Catalog = Pick<Translation, 'tables' | 'userFunctions' | 'print'>;

/** It throws Unsupported if even the optimized SQL must not be used, so that the query runs as the user wrote it. */
export function translate(node: QueryNode, width: number, catalog: Catalog): Selection {
  // A column loses its collation between two tasks, and functions that take it would then answer differently.
  if (nodesOf(node).some(({ collation }) => collation !== undefined && collation.toUpperCase() !== 'C')) {
    throw new Unsupported('a collation');
  }
  const translation = {
    ...catalog,
    ctes: new Map(),
    names: new ColumnNames(),
    query: translateQuery,
    from: translateFrom,
  };
  return translateQuery(node, width, translation);
}

function translateQuery(node: QueryNode, width: number, outer: Translation): Selection {
  let translation = outer;
  for (const cte of node.cte_map.map) {
    const definition = pruneColumns(translateCte(cte, translation));
    translation = { ...translation, ctes: new Map(translation.ctes).set(cte.key, definition) };
  }
  const body = { ...node, cte_map: { map: [] } };
  try {
    if (node.type === 'SELECT_NODE') return translateSelect(body as QueryNode as SelectNode, translation);
    if (node.type !== 'SET_OPERATION_NODE') throw new Unsupported('its form of query');
    return translateSetOperation(body as QueryNode as SetOperationNode, width, translation);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return translateWhole(body, width, error.message, translation);
  }
}

function translateCte(cte: CteNode, translation: Translation): Selection {
  const { aliases, query_node: query } = cte.value;
  if (aliases.length === 0) throw new Unsupported('its form of WITH');
  if (query.type !== 'RECURSIVE_CTE_NODE') return translateQuery(query, aliases.length, translation);
  const alone = selectNode(STAR, namedTableNode(cte.key), [cte]);
  return translateWhole(alone, aliases.length, 'recursion', translation);
}

function translateSetOperation(node: SetOperationNode, width: number, translation: Translation): Selection {
  const operator = node.setop_all ? `${node.setop_type} ALL` : node.setop_type;
  if (!['UNION', 'INTERSECT', 'EXCEPT'].includes(node.setop_type) || node.modifiers.length > 0) {
    throw new Unsupported(`its form of ${operator}`);
  }
  const branches = node.children.map((child) => translateQuery(child, width, translation));
  const columns = branches[0].columns.map((column) => translation.names.like(column));
  return { input: { kind: 'setOperation', operator, branches, columns }, columns };
}
