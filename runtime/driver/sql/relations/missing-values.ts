// These steps drop, fill and replace missing values. As in Spark, NaN counts as missing.
import { types as builtIns } from 'node:util';
import type { DataType } from '../../../shared/sql/values/data-type.js';
import { cast } from '../expressions/cast.js';
import { dateBeside } from '../expressions/constants.js';
import {
  expandAll,
  placeholderOf,
  Typed,
  typedOf,
  valueOfAttribute,
  type Attribute,
  type Expression,
  type Value,
} from '../expressions/expression.js';
import { literal } from '../expressions/literal.js';
import { compare } from '../expressions/logic.js';
import { reference } from '../expressions/references.js';
import { BOOLEAN, isBoolean, isDate, isFloating, isNumeric, isString, isTimestamp } from '../expressions/types.js';
import type { Context } from '../text/context.js';
import { scopeOf } from './compute.js';
import { project, where } from './project.js';
import { columnsNamed, type Relation } from './relation.js';

export type Replaceable = string | number | bigint | boolean;

export interface DropNullsOptions<Name extends string = string> {
  /** With `'any'`, the default, one missing value drops the row. With `'all'`, only a row that has no value goes. */
  how?: 'any' | 'all';
  /** Keeps the rows that have at least this many values, whatever `how` says. */
  thresh?: number;
  /** By default, all columns count. */
  subset?: Name | readonly Name[];
}

function columnsIn(relation: Relation, subset?: string | readonly string[]): Attribute[] {
  return subset === undefined ? relation.columns : [subset].flat().flatMap((name) => columnsNamed(relation, name));
}

function isPresent({ sql, type }: Value): string {
  return isFloating(type) ? `coalesce(NOT isnan(${sql}), FALSE)` : `(${sql} IS NOT NULL)`;
}

export function dropNulls(
  relation: Relation,
  { how, thresh, subset }: DropNullsOptions,
  context: Context,
): Promise<Relation> {
  const condition: Expression = {
    async resolve(scope) {
      const values = await expandAll([subset ?? '*'].flat().map(reference), scope);
      const tests = values.map(isPresent);
      const counted = `${['0', ...tests.map((test) => `CAST(${test} AS INTEGER)`)].join(' + ')} >= ${thresh}`;
      const joined = how === 'all' ? ['FALSE', ...tests].join(' OR ') : ['TRUE', ...tests].join(' AND ');
      return { sql: `(${thresh === undefined ? joined : counted})`, type: BOOLEAN, name: 'dropna', traits: {} };
    },
  };
  return where(relation, condition, context);
}

/** A number is only for numeric columns, text for text, a `Date` for dates and times, and a flag for flags. */
function suits(value: unknown, type: DataType): boolean {
  if (builtIns.isDate(value)) return isDate(type) || isTimestamp(type);
  if (typeof value === 'string') return isString(type);
  return typeof value === 'boolean' ? isBoolean(type) : isNumeric(type);
}

/** Changes the columns for which `change` gives SQL. Each keeps its name, place and type. */
async function changeColumns(
  relation: Relation,
  context: Context,
  change: (column: Attribute, constant: Constant) => Promise<string | undefined>,
): Promise<Relation> {
  const scope = scopeOf(relation, context);
  const values: Value[] = [];
  for (const column of relation.columns) {
    const sql = await change(column, async (value) =>
      dateBeside(typedOf(await literal(value).resolve(scope)), column.type),
    );
    values.push(
      sql === undefined ? valueOfAttribute(column) : { sql, type: column.type, name: column.name, traits: {} },
    );
  }
  return project(relation, values, scope);
}

type Constant = (value: unknown) => Promise<Typed>;

function fillWith(relation: Relation, fillers: Map<Attribute, unknown>, context: Context): Promise<Relation> {
  return changeColumns(relation, context, async (column, constant) => {
    if (!fillers.has(column)) return undefined;
    const filler = cast(await constant(fillers.get(column)), column.type);
    return `CASE WHEN ${isPresent(valueOfAttribute(column))} THEN ${placeholderOf(column)} ELSE ${filler} END`;
  });
}

export function fillNulls(
  relation: Relation,
  value: Replaceable,
  subset: string | readonly string[] | undefined,
  context: Context,
): Promise<Relation> {
  const columns = columnsIn(relation, subset).filter((column) => suits(value, column.type));
  return fillWith(relation, new Map(columns.map((column) => [column, value])), context);
}

export function fillNullsByName(relation: Relation, values: [string, unknown][], context: Context): Promise<Relation> {
  const fillers = values.flatMap(([name, value]) =>
    columnsNamed(relation, name).map((column) => [column, value] as const),
  );
  return fillWith(relation, new Map(fillers), context);
}

export function replaceValues(
  relation: Relation,
  pairs: [unknown, unknown][],
  subset: string | readonly string[] | undefined,
  context: Context,
): Promise<Relation> {
  const columns = columnsIn(relation, subset);
  return changeColumns(relation, context, async (column, constant) => {
    const branches = [];
    for (const [from, to] of pairs) {
      if (!columns.includes(column) || !suits(from, column.type)) continue;
      const matches = compare(typedOf(valueOfAttribute(column)), '=', await constant(from));
      branches.push(`WHEN ${matches} THEN ${cast(await constant(to), column.type)}`);
    }
    return branches.length > 0 ? `CASE ${branches.join(' ')} ELSE ${placeholderOf(column)} END` : undefined;
  });
}
