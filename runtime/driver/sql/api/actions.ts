// Runs plans. Each action is a step of its own, so that it knows the user's line.
import { BrazierError, hasCode } from '../../../shared/errors.js';
import type { Row } from '../../../shared/sql/schema/field.js';
import type { StructType } from '../../../shared/sql/values/data-type.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import { checkInteger, checkOptions } from '../../arguments.js';
import { locate } from '../../engine/locate-error.js';
import type { Recipe } from '../../engine/recipe.js';
import { Column } from '../columns/column.js';
import { count } from '../functions/aggregates.js';
import type { Query } from '../query/query.js';
import { aggregate } from '../relations/aggregate.js';
import { limitRows } from '../relations/order.js';
import { namesOf } from '../relations/relation.js';
import { Plan, type Step } from './plan.js';
import { asCells, tableText, type ShowOptions } from './show.js';

/** Runs `work` on a plan's query, and gives its errors the line of the action. */
export async function withQuery<T>(plan: Plan, work: (query: Query) => Promise<T>): Promise<T> {
  try {
    return await work(await plan.query());
  } catch (error) {
    const explained = hasCode(error, 'SQL_ERROR') ? locate(withAdvice(error), plan.call) : withAdvice(error);
    plan.session.engine.rddEngine.scopes.reportFailure(plan.call, explained);
    throw explained;
  }
}

/** Does the same for an action that runs the query, which the Web UI then lists. */
export function runQuery<T>(plan: Plan, work: (query: Query) => Promise<T>): Promise<T> {
  return plan.session.engine.reports.ofAction(plan.call, () => withQuery(plan, work));
}

/** DuckDB's message for a failed cast does not say what to do. */
function withAdvice(error: unknown): unknown {
  if (
    !(error instanceof BrazierError) ||
    !/Conversion Error/.test(error.message) ||
    error.message.includes('tryCast')
  ) {
    return error;
  }
  error.message += '\nTo get null for a value that cannot be cast, use tryCast, or TRY_CAST in SQL.';
  return error;
}

export function collectRows(parent: Plan, operator: string, step: Step = (relation) => relation): Promise<Row[]> {
  const plan = parent.next(operator, step);
  return runQuery(plan, (query) => plan.session.engine.collect(query, plan.call));
}

export function takeRows(plan: Plan, operator: string, limit: number): Promise<Row[]> {
  checkInteger('The number of rows', limit, 0);
  return collectRows(plan, operator, (relation) => limitRows(relation, 'LIMIT', limit));
}

/** Gives the value of one aggregate of all rows. */
export async function aggregateAll(plan: Plan, operator: string, { expression }: Column): Promise<unknown> {
  const rows = await collectRows(plan, operator, (relation, context) => {
    return aggregate(relation, { kind: 'groupBy', keys: [] }, [expression], context);
  });
  return Object.values(rows[0])[0];
}

export async function countRows(plan: Plan): Promise<number> {
  return Number(await aggregateAll(plan, 'count', count()));
}

export function recipeOfRows(parent: Plan, operator: string): Recipe {
  const plan = parent.next(operator, (relation) => relation);
  return plan.session.engine.toRecipe(() => plan.query(), plan.call);
}

export async function lastRows<T>(rows: AsyncIterable<T>, limit: number): Promise<T[]> {
  let kept: T[] = [];
  for await (const row of rows) {
    kept.push(row);
    if (kept.length > 2 * limit) kept = kept.slice(kept.length - limit);
  }
  return kept.slice(Math.max(0, kept.length - limit));
}

/** Gives the result's columns, whose names do not repeat. */
export async function fieldsOf(parent: Plan, operator: string): Promise<StructType['fields']> {
  const plan = parent.next(operator, (relation) => relation);
  const fields = await withQuery(plan, (query) => plan.session.engine.describe(query));
  return fields.map(({ name, type }) => ({ name, type: parseType(type) }));
}

export function explainText(parent: Plan): Promise<string> {
  const plan = parent.next('explain', (relation) => relation);
  return withQuery(plan, (query) => plan.session.engine.explain(query));
}

export async function showText(plan: Plan, limit: number, options: ShowOptions): Promise<string> {
  checkInteger('The number of rows', limit, 0);
  checkOptions('show', options, ['truncate', 'vertical']);
  const rows = await collectRows(plan, 'show', (relation, context) =>
    asCells(limitRows(relation, 'LIMIT', limit + 1), context),
  );
  return tableText(namesOf((await plan.relation()).columns), rows, limit, options);
}
