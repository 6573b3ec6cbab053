// These steps make one row of each group.
import { BrazierError, messageOf } from '../../../shared/errors.js';
import {
  COLUMN_PLACEHOLDER,
  expandAll,
  precompute,
  resolveAll,
  resolved,
  standaloneSql,
  traitsOf,
  type Attribute,
  type Expression,
  type Scope,
  type Value,
} from '../expressions/expression.js';
import { withoutNegativeZero } from '../expressions/negative-zero.js';
import { emptyTableOf, probeType } from '../expressions/probe.js';
import { reference } from '../expressions/references.js';
import { settleDraws } from '../expressions/shared-draws.js';
import { isNumeric, wrongType } from '../expressions/types.js';
import type { Context } from '../text/context.js';
import { attributeOf, refuseAggregates, scopeOf, withPrecomputed } from './compute.js';
import { withPositionsFor } from './positions.js';
import {
  asSubquery,
  resolvePlaceholders,
  fromAndWhere,
  relationOver,
  selectList,
  sourceOf,
  type Relation,
} from './relation.js';

export type GroupingKind = 'groupBy' | 'rollup' | 'cube';

export interface Grouping {
  kind: GroupingKind;
  keys: readonly Expression[];
}

interface ResolvedGrouping {
  kind: GroupingKind;
  keys: readonly Value[];
  values: readonly Value[];
}

function groupByClause({ kind, keys }: ResolvedGrouping): string {
  if (keys.length === 0) return '';
  // A key that is given twice is one key, so it is null in both places or in neither.
  const positions = keys.map((key) => keys.findIndex(({ sql }) => sql === key.sql) + 1).join(', ');
  // Spark gives no grand total of no rows.
  return kind === 'groupBy'
    ? ` GROUP BY ${positions}`
    : ` GROUP BY ${kind.toUpperCase()} (${positions}) HAVING count(*) > 0`;
}

/** Has DuckDB check the grouping now, over no data, so that an error has the user's line and names. */
async function checkGrouping(grouping: ResolvedGrouping, scope: Scope): Promise<void> {
  const attributes = [...scope.columns, ...scope.hidden, ...scope.precomputed];
  const list = [...grouping.keys, ...grouping.values].map(standaloneSql).join(', ');
  // The keys of the DataFrame's order stand only within aggregates, so their columns do not matter here.
  const sql = (scope.order ? list.replaceAll(`ORDER BY ${scope.order}`, '') : list).replace(
    COLUMN_PLACEHOLDER,
    (_, id) => {
      return `t.c${attributes.findIndex((attribute) => attribute.id === Number(id))}`;
    },
  );
  const table = emptyTableOf(attributes.map((attribute) => attribute.type));
  try {
    await probeType(`SELECT ${sql} FROM ${table}${groupByClause(grouping)}`, scope.context, scope.inputs);
  } catch (error) {
    const [, index] = /column "*(?:t\.)?c(\d+)"* must appear/.exec(messageOf(error)) ?? [];
    if (index === undefined) throw error;
    const problem = `The column ${attributes[Number(index)].name} is neither a key of the groups nor within an aggregate.`;
    throw new BrazierError('INVALID_EXPRESSION', `${problem} Group by it, or use an aggregate such as first or max.`);
  }
}

/** `keys` are the columns by which the rows were grouped. */
export function withPlainZerosInKeys(relation: Relation, keys: readonly Attribute[] = relation.columns): Relation {
  const columns = relation.columns.map((column) => {
    return keys.some(({ id }) => id === column.id) ? { ...column, sql: withoutNegativeZero(column) } : column;
  });
  return { ...relation, columns };
}

export async function aggregateValues(given: Relation, grouping: ResolvedGrouping, scope: Scope): Promise<Relation> {
  await checkGrouping(grouping, scope);
  const values = [...grouping.keys, ...grouping.values];
  const texts = values.map(standaloneSql);
  const rows = withPositionsFor(withPrecomputed(given, scope), values, scope.context);
  // DuckDB knows a key by its SQL, so a subtotal would also blank any constant or column that has the same SQL.
  const input = grouping.kind === 'groupBy' ? rows : asSubquery(rows);
  const { relation, fill } = resolvePlaceholders(input, texts);
  const attributes = values.map((value, index) => ({ ...attributeOf(value), sql: fill(texts[index]) }));
  const sql = `SELECT ${selectList(attributes)} ${fromAndWhere(relation)}${groupByClause(grouping)}`;
  const idsBySql = new Map(values.map((value, index) => [value.sql, attributes[index].id]));
  const groups = relationOver(sourceOf(relation, sql, scope.inputs), attributes);
  return {
    ...withPlainZerosInKeys(groups, attributes.slice(0, grouping.keys.length)),
    aggregation: { input: given, idsBySql },
  };
}

/** Says whether a subtotal could take another key, or a constant among the results, for this key. */
function isMistakable(key: Value, keys: readonly Value[], kind: GroupingKind): boolean {
  if (kind === 'groupBy' || key.attribute || key.alias === undefined) return false;
  return key.literal !== undefined || keys.some((other) => other !== key && other.sql === key.sql);
}

export async function resolveGrouping(
  grouping: Grouping,
  aggregates: readonly Expression[],
  scope: Scope,
): Promise<ResolvedGrouping> {
  const given = await expandAll(grouping.keys, scope);
  refuseAggregates(given, 'the keys of a group');
  const keys = given.map((key) => {
    const needsColumn = key.traits.isWindow || key.traits.isVolatile || isMistakable(key, given, grouping.kind);
    return needsColumn ? { ...precompute(key, scope), alias: key.alias } : key;
  });
  const precomputedCount = scope.precomputed.length;
  const values = await expandAll(aggregates, { ...scope, groupKeys: keys });
  if (scope.precomputed.slice(precomputedCount).some(({ traits }) => traits.isGenerator)) {
    throw new BrazierError('INVALID_EXPRESSION', 'explode cannot stand in agg. Use it in a step before or after.');
  }
  return { kind: grouping.kind, keys, values };
}

export async function aggregate(
  relation: Relation,
  grouping: Grouping,
  aggregates: readonly Expression[],
  context: Context,
): Promise<Relation> {
  const scope: Scope = { ...scopeOf(relation, context), draws: new Map() };
  const groups = await resolveGrouping(grouping, aggregates, scope);
  if (groups.keys.length === 0 && !traitsOf(groups.values).isAggregate) {
    throw new BrazierError('INVALID_EXPRESSION', 'agg needs an aggregate, such as count() or sum(...).');
  }
  return aggregateValues(relation, { ...groups, values: settleDraws(groups.values, scope) }, scope);
}

/** Stands for an aggregate of each named column, or of each numeric column if none is named. */
export function ofNumericColumns(
  names: readonly string[],
  aggregateOf: (column: Expression) => Expression,
): Expression {
  const all = reference('*');
  return {
    resolve: all.resolve,
    async expand(scope) {
      const columns = await expandAll(names.length > 0 ? names.map(reference) : [all], scope);
      const other = names.length > 0 && columns.find(({ type }) => !isNumeric(type));
      if (other) throw wrongType(`numbers in the column ${other.name}`, other.type);
      const numeric = columns.filter(({ type }) => isNumeric(type));
      return resolveAll(numeric.map(resolved).map(aggregateOf), scope);
    },
  };
}

export function distinct(relation: Relation): Relation {
  const { columns, hidden } = relation;
  const source = sourceOf(relation, `SELECT DISTINCT ${selectList(columns)} ${fromAndWhere(relation)}`);
  return { ...withPlainZerosInKeys(relationOver(source, columns)), droppedByDistinct: hidden.map(({ name }) => name) };
}
