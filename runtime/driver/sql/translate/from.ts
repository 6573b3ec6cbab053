import type { Operator, Selection } from '../operators/operator.js';
import { translateJoin } from './joins.js';
import { selectNode, STAR, type JoinNode, type TableNode } from './syntax-tree.js';
import { INPUT_FUNCTION, Unsupported, type Source, type Translation } from './translation.js';
import { translateWhole } from './whole-query.js';

const ONE_ROW: Operator = {
  kind: 'wholeQuery',
  sql: 'SELECT 1',
  results: [],
  inputs: [],
  reason: '',
  isConstant: true,
  columns: [],
};

export function translateFrom(node: TableNode, translation: Translation): Source {
  if (node.sample) throw new Unsupported('a sample');
  if (node.type === 'EMPTY') return { input: ONE_ROW, scope: new Map() };
  if (node.type === 'JOIN' && node.alias === '') return translateJoin(node as JoinNode, translation);
  const aliases = node.column_name_alias ?? [];
  if (aliases.length === 0) throw new Unsupported('its form of FROM');
  const { input, columns } = translateTable(node, aliases.length, translation);
  return { input, scope: new Map(aliases.map((alias, index) => [`${node.alias}.${alias}`, columns[index]])) };
}

function translateTable(node: TableNode, width: number, translation: Translation): Selection {
  if (node.type === 'SUBQUERY') return translation.query(node.subquery!.node, width, translation);
  if (node.function?.function_name === INPUT_FUNCTION) return translateScan(node, translation);
  const definition = node.type === 'BASE_TABLE' ? translation.ctes.get(node.table_name!) : undefined;
  if (!definition) return translateWhole(selectNode(STAR, node), width, 'a table function', translation);
  const columns = definition.columns.map((column) => translation.names.like(column));
  const sources = new Map(columns.map((column, index) => [column, definition.columns[index]]));
  return { input: { kind: 'cteRead', definition, sources, columns }, columns };
}

function translateScan(node: TableNode, translation: Translation): Selection {
  const argument = node.function!.arguments![0].expression;
  const { table, fields } = translation.tables.get((argument.child ?? argument).literal!.text)!;
  const columns = fields.map(({ name }) => translation.names.next(name));
  const fieldNames = new Map(columns.map((column, index) => [column, fields[index].name]));
  return { input: { kind: 'scan', table, fieldNames, filters: [], columns }, columns };
}
