// Resolves expressions against a relation, and adds their values to its SELECT.
import { BrazierError } from '../../../shared/errors.js';
import {
  columnNameOf,
  placeholderOf,
  newAttributeId,
  ROW_COUNT_PLACEHOLDER,
  standaloneSql,
  traitsOf,
  valueOfAttribute,
  type Attribute,
  type Expression,
  type Scope,
  type Value,
} from '../expressions/expression.js';
import { directionSql } from '../expressions/sort-keys.js';
import type { Context } from '../text/context.js';
import { queryOf, Source } from '../text/source.js';
import { orderKeysOf, withPositions, withPositionsFor } from './positions.js';
import { resolvePlaceholders, hasWindow, asSubquery, resultOf, type Relation } from './relation.js';

/** `seesDropped` lets expressions name columns that an earlier step dropped, as Spark's `where` and `orderBy` do. */
export function scopeOf(relation: Relation, context: Context, seesDropped = false): Scope {
  const { columns, aggregation, droppedByDistinct } = relation;
  const hidden = seesDropped ? relation.hidden : relation.hidden.filter((attribute) => attribute.isJoinKey);
  const order = orderKeysOf(relation)
    .map(({ attribute, direction }) => `${placeholderOf(attribute)} ${direction}`)
    .join(', ');
  const query = () => queryOf(resultOf(relation));
  const scope: Scope = { context, columns, hidden, droppedByDistinct, order, query, inputs: [], precomputed: [] };
  if (!seesDropped || !aggregation) return scope;
  const findAggregate = async (expression: Expression) => {
    const { sql } = await expression.resolve(scopeOf(aggregation.input, context));
    const attribute = [...columns, ...hidden].find(({ id }) => id === aggregation.idsBySql.get(sql));
    return attribute && valueOfAttribute(attribute);
  };
  return { ...scope, findAggregate };
}

/** A column that is only passed on keeps its identity, and so its qualifier. */
export function attributeOf(value: Value): Attribute {
  const name = columnNameOf(value);
  if (value.attribute) return { ...value.attribute, name, isJoinKey: undefined };
  return { id: newAttributeId(), name, type: value.type, sql: standaloneSql(value), traits: value.traits };
}

/** Adds attributes, whose SQL holds placeholders, to the hidden columns. */
function addHidden(before: Relation, attributes: readonly Attribute[], { context, inputs }: Scope): Relation {
  if (attributes.length === 0) return before;
  const given = withPositionsFor(before, attributes, context);
  const traits = traitsOf(attributes);
  const texts = attributes.map((attribute) => attribute.sql);
  // A window that was computed before a generator must not see the generator's rows.
  const { relation, fill } = resolvePlaceholders(
    traits.isGenerator && hasWindow(given) ? asSubquery(given) : given,
    texts,
  );
  const added = attributes.map((attribute) => ({ ...attribute, sql: fill(attribute.sql) }));
  // Rows that are yet to be numbered keep their order through a generator.
  const positions = relation.pendingPosition ? [] : added.filter((attribute) => attribute.isPosition);
  const result = {
    ...relation,
    hidden: [...added, ...relation.hidden],
    order: [...relation.order, ...positions.map((attribute) => ({ attribute, direction: directionSql() }))],
    isSorted: relation.isSorted && !traits.isWindow && !traits.isGenerator,
  };
  // A copy of such SQL would be evaluated again, and give other values.
  return traits.isVolatile || traits.isGenerator ? asSubquery(result, { inputs }) : result;
}

/** The rows become a source that is read twice, so they are computed once. A window would gather them in one task. */
function addRowCount(given: Relation, attribute: Attribute, { context }: Scope): Relation {
  const relation = asSubquery(withPositions(given, context));
  const { sql, inputs } = relation.origin.input as Source;
  const input = new Source(sql, inputs, true);
  const count = { ...attribute, sql: `(SELECT count(*) FROM ${input.placeholder})` };
  const origin = { ...relation.origin, input };
  return asSubquery({ ...relation, origin, hidden: [count, ...relation.hidden], isSorted: false });
}

/** Each row that a generator makes gets its own id or draw, wherever that stands in the step. */
function generatorsFirst(attributes: readonly Attribute[]): Attribute[] {
  const early: Attribute[] = [];
  for (const attribute of attributes.toReversed()) {
    const isNeeded = early.some(({ sql }) => sql.includes(placeholderOf(attribute)));
    if (isNeeded || attribute.traits.isGenerator || attribute.isPosition) early.unshift(attribute);
  }
  return [...early, ...attributes.filter((attribute) => !early.includes(attribute))];
}

/** Adds what resolving the scope's expressions has set aside to be computed first. */
export function withPrecomputed(given: Relation, scope: Scope): Relation {
  let relation = given;
  for (const attribute of generatorsFirst(scope.precomputed)) {
    const isRowCount = attribute.sql === ROW_COUNT_PLACEHOLDER;
    relation = isRowCount ? addRowCount(relation, attribute, scope) : addHidden(relation, [attribute], scope);
  }
  return relation;
}

/** Computes the values beside the relation's columns, and gives the attribute that holds each. */
export function compute(given: Relation, values: readonly Value[], scope: Scope) {
  const wanted = values.map(attributeOf);
  const fresh = wanted.filter((_, index) => !values[index].attribute);
  const relation = addHidden(withPrecomputed(given, scope), fresh, scope);
  const current = new Map([...relation.hidden, ...relation.columns].map((attribute) => [attribute.id, attribute]));
  const attributes = wanted.map((attribute) => {
    const { sql, traits } = current.get(attribute.id)!;
    return { ...attribute, sql, traits };
  });
  return { relation, attributes };
}

export function refuseAggregates(values: readonly Value[], place: string): void {
  const misplaced = values.find(({ traits }) => traits.isAggregate);
  if (!misplaced) return;
  throw new BrazierError(
    'INVALID_EXPRESSION',
    `${misplaced.name} cannot stand in ${place}. Compute it with agg first.`,
  );
}
