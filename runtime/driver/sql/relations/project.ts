// These steps work on each row alone: they add, choose and name columns, and filter rows.
import { hasCode } from '../../../shared/errors.js';
import { asBoolean } from '../expressions/cast.js';
import {
  expandAll,
  newAttributeId,
  precompute,
  traitsOf,
  typedOf,
  valueOfAttribute,
  type Attribute,
  type Expression,
  type Scope,
  type Value,
} from '../expressions/expression.js';
import { sameName } from '../expressions/names.js';
import { settleDraws } from '../expressions/shared-draws.js';
import type { Context } from '../text/context.js';
import { aggregateValues } from './aggregate.js';
import { compute, refuseAggregates, scopeOf, withPrecomputed } from './compute.js';
import { resolvePlaceholders, hasWindow, asSubquery, type Relation } from './relation.js';

/** Makes these the relation's columns. Those of `before` that are left out stay within reach of `where` and `orderBy`. */
function showOnly(relation: Relation, columns: Attribute[], before: Relation): Relation {
  const known = new Set([...before.columns, ...before.hidden].map((attribute) => attribute.id));
  const keyOf = ({ qualifier, name }: Attribute) => `${qualifier ?? ''}.${name}`.toLowerCase();
  const taken = new Set(columns.map(keyOf));
  const hidden = [];
  for (const attribute of [...relation.columns, ...relation.hidden]) {
    if (!known.has(attribute.id) || (taken.has(keyOf(attribute)) && !attribute.isJoinKey)) continue;
    taken.add(keyOf(attribute));
    hidden.push(attribute);
  }
  return { ...relation, columns, hidden: hidden.filter(({ id }) => !columns.some((column) => column.id === id)) };
}

export async function project(given: Relation, values: readonly Value[], scope: Scope): Promise<Relation> {
  if (traitsOf(values).isAggregate) return aggregateValues(given, { kind: 'groupBy', keys: [], values }, scope);
  const { relation, attributes } = compute(given, values, scope);
  return showOnly(relation, attributes, given);
}

export async function select(
  relation: Relation,
  expressions: readonly Expression[],
  context: Context,
): Promise<Relation> {
  const earlierAliases: Value[] = [];
  const scope: Scope = { ...scopeOf(relation, context), earlierAliases, draws: new Map() };
  const values: Value[] = [];
  for (const expression of expressions) {
    const expanded = await expandAll([expression], scope);
    values.push(...expanded);
    earlierAliases.push(...expanded.filter(({ attribute, traits }) => !attribute && !traits.isVolatile));
  }
  return project(relation, settleDraws(values, scope), scope);
}

/** Each expression has an alias. One that names a column takes its place, and the others go last. */
export async function withColumns(relation: Relation, expressions: readonly Expression[], context: Context) {
  const scope: Scope = { ...scopeOf(relation, context), draws: new Map() };
  const added = settleDraws(await expandAll(expressions, scope), scope);
  const replacementOf = (column: Attribute) => added.find((value) => sameName(value.alias, column.name));
  const kept = relation.columns.map((column) => replacementOf(column) ?? valueOfAttribute(column));
  return project(relation, [...kept, ...added.filter((value) => !kept.includes(value))], scope);
}

/** Gives each column the name that `nameOf` gives it. A renamed column is a new one, with no qualifier. */
export function rename(relation: Relation, nameOf: (column: Attribute, index: number) => string): Relation {
  const columns = relation.columns.map((column, index) => {
    const name = nameOf(column, index);
    return name === column.name
      ? column
      : { id: newAttributeId(), name, type: column.type, sql: column.sql, traits: column.traits };
  });
  return showOnly(relation, columns, relation);
}

export function qualify(relation: Relation, qualifier: string): Relation {
  return { ...relation, columns: relation.columns.map((column) => ({ ...column, qualifier })), hidden: [] };
}

/** A name drops every column that has it, and an expression only the one that it means. What is absent is ignored. */
export async function drop(relation: Relation, targets: readonly (string | Expression)[], context: Context) {
  let { columns } = relation;
  for (const target of targets) {
    if (typeof target === 'string') {
      columns = columns.filter((column) => !sameName(column.name, target));
      continue;
    }
    const value = await target.resolve(scopeOf(relation, context)).catch((error) => {
      if (!hasCode(error, 'UNKNOWN_COLUMN')) throw error;
    });
    columns = columns.filter((column) => column.id !== value?.attribute?.id);
  }
  return showOnly(relation, columns, relation);
}

export async function where(given: Relation, expression: Expression, context: Context): Promise<Relation> {
  const scope: Scope = { ...scopeOf(given, context, true), draws: new Map() };
  const [resolved] = settleDraws([await expression.resolve(scope)], scope);
  refuseAggregates([resolved], 'a condition');
  const { isWindow, isVolatile } = resolved.traits;
  const condition = asBoolean(typedOf(isWindow || isVolatile ? precompute(resolved, scope) : resolved));
  const computed = withPrecomputed(given, scope);
  // A condition in the same SELECT would be applied before its windows.
  const { relation, fill } = resolvePlaceholders(hasWindow(computed) ? asSubquery(computed) : computed, [
    condition.sql,
  ]);
  const filtered = { ...relation, conditions: [...relation.conditions, fill(condition.sql)] };
  return showOnly(filtered, filtered.columns, given);
}
