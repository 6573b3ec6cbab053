// These steps turn rows into columns, and columns into rows.
import { types as builtIns } from 'node:util';
import { literalOf } from '../../../shared/sql/values/literal.js';
import { invalidArgument } from '../../arguments.js';
import { valueExpression } from '../columns/column.js';
import { unify } from '../expressions/cast.js';
import {
  COLUMN_PLACEHOLDER,
  columnNameOf,
  expandAll,
  traitsOf,
  Typed,
  typedOf,
  valueOfAttribute,
  type Expression,
  type Scope,
  type Value,
} from '../expressions/expression.js';
import { compare } from '../expressions/logic.js';
import { withoutNegativeZero } from '../expressions/negative-zero.js';
import { textSql } from '../expressions/to-text.js';
import { BOOLEAN, isBoolean, isNumeric, isString, STRING, typeMismatch } from '../expressions/types.js';
import type { Context } from '../text/context.js';
import { checkPivotValues, MAX_PIVOT_VALUES } from '../text/pivot-values.js';
import { aggregateValues, distinct, resolveGrouping, type Grouping } from './aggregate.js';
import { scopeOf } from './compute.js';
import { select, project } from './project.js';
import { fromAndWhere, sourceOf, type Relation } from './relation.js';

export interface Pivot {
  column: Expression;
  /** By default they are found in the data. */
  values?: readonly unknown[];
}

/** This is a pivot's value, as the column that it heads is named and as a condition finds it. */
interface Heading {
  name: string;
  matches(key: Typed): Typed;
}

function headingsOf(values: readonly unknown[], context: Context): Promise<Heading[]> {
  const scope = { context, columns: [], hidden: [], inputs: [], precomputed: [] };
  const headingOf = async (given: unknown): Promise<Heading> => {
    const value = await valueExpression(given).resolve(scope);
    const day = builtIns.isDate(given) ? /^(.*)T00:00:00.000Z$/.exec(given.toISOString())?.[1] : undefined;
    const name = given === null ? 'null' : (day ?? columnNameOf(value));
    return { name, matches: (key) => compare(key, 'IS NOT DISTINCT FROM', typedOf(value)) };
  };
  return Promise.all(values.map(headingOf));
}

function headingSql(key: Typed): string {
  return textSql(new Typed(withoutNegativeZero(key), key.type));
}

/** Values are found and matched as text, which keeps all their digits. */
async function findHeadings(relation: Relation, column: Expression, context: Context): Promise<Heading[]> {
  const keys = distinct(await select(relation, [column], context));
  const [key] = keys.columns;
  const text = headingSql(new Typed(key.sql, key.type));
  const sql = `SELECT ${text} AS heading ${fromAndWhere(keys)} ORDER BY ${key.sql} NULLS FIRST LIMIT ${MAX_PIVOT_VALUES + 1}`;
  const rows = await context.collect(sourceOf(keys, sql));
  checkPivotValues(rows.length, key.name);
  return rows.map(({ heading }) => ({
    name: String(heading),
    matches: (value) => new Typed(`(${headingSql(value)} IS NOT DISTINCT FROM ${literalOf(heading)})`, BOOLEAN),
  }));
}

/** Gives the SQL of each result for no rows. There is none if it needs a column, or an aggregate in SQL text. */
async function resultsOfNoRows(aggregates: readonly Expression[], scope: Scope): Promise<(string | undefined)[]> {
  const values = await expandAll(aggregates, { ...scope, precomputed: [], hasNoRows: true });
  return values.map(({ sql, traits }) => {
    const isConstant = !traits.isAggregate && !traits.isWindow && !sql.match(COLUMN_PLACEHOLDER);
    return isConstant ? sql : undefined;
  });
}

/** It aggregates by the keys and the pivot's column first, and then lays each key's results side by side. */
export async function pivot(
  relation: Relation,
  grouping: Grouping,
  { column, values }: Pivot,
  aggregates: readonly Expression[],
  context: Context,
): Promise<Relation> {
  const headings = values ? await headingsOf(values, context) : await findHeadings(relation, column, context);
  const scope = scopeOf(relation, context);
  const groups = await resolveGrouping({ ...grouping, keys: [...grouping.keys, column] }, aggregates, scope);
  const cells = await aggregateValues(relation, groups, scope);
  const columns = cells.columns.map((attribute) => valueOfAttribute(attribute));
  const keys = columns.slice(0, groups.keys.length - 1);
  const [pivotKey, ...results] = columns.slice(keys.length);
  // Spark leaves a cell with no rows null if all results are numbers or flags, and otherwise aggregates no rows.
  const leavesNull = results.every(({ type }) => isNumeric(type) || isBoolean(type));
  const cellScope = scopeOf(cells, context);
  const emptyCells = leavesNull ? [] : await resultsOfNoRows(aggregates, { ...scope, inputs: cellScope.inputs });
  const spread = headings.flatMap((heading) => {
    return results.map((result, index) => {
      const filter = `FILTER (WHERE ${heading.matches(typedOf(pivotKey))})`;
      const cell = `first(${result.sql}) ${filter}`;
      const empty = emptyCells[index];
      const sql = empty === undefined ? cell : `CASE WHEN count(*) ${filter} > 0 THEN ${cell} ELSE ${empty} END`;
      const name = results.length > 1 ? `${heading.name}_${result.name}` : heading.name;
      return { sql, type: result.type, name, traits: { isAggregate: true } };
    });
  });
  return aggregateValues(cells, { kind: 'groupBy', keys, values: spread }, cellScope);
}

export interface Unpivot {
  ids: readonly Expression[];
  /** By default these are all columns but the ids. */
  values?: readonly Expression[];
  nameColumn: string;
  valueColumn: string;
}

export async function unpivot(relation: Relation, parts: Unpivot, context: Context): Promise<Relation> {
  const scope = scopeOf(relation, context);
  const ids = await expandAll(parts.ids, scope);
  const computed = parts.values ? undefined : ids.find((id) => !id.attribute);
  if (computed)
    throw invalidArgument(`unpivot needs a list of values, since the id ${computed.name} is no plain column.`);
  const isId = (value: Value) => ids.some((id) => id.attribute?.id === value.attribute?.id);
  const others = relation.columns.map((column) => valueOfAttribute(column)).filter((value) => !isId(value));
  const values = parts.values ? await expandAll(parts.values, scope) : others;
  if (values.length === 0) throw invalidArgument('unpivot needs a column to take values from.');
  const isText = values.map(({ type }) => isString(type));
  if (isText.includes(true) && isText.includes(false)) {
    throw typeMismatch('unpivot cannot put text and other values in one column. Cast them to one type.');
  }
  const cells = unify(values.map(typedOf));
  const traits = { ...traitsOf(values), isGenerator: true };
  // Two lists that are unnested in one SELECT go side by side.
  const names = { sql: `unnest(${literalOf(values.map(columnNameOf))})`, type: STRING, name: parts.nameColumn, traits };
  const contents = { sql: `unnest([${cells.join(', ')}])`, type: cells[0].type, name: parts.valueColumn, traits };
  return project(relation, [...ids, names, contents], scope);
}
