// Makes the expression of a function from a template of its SQL.
import { BrazierError, hasCode, messageOf } from '../../../shared/errors.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { precompute, resolveAll, traitsOf, Typed } from './expression.js';
import type { Expression, Scope, Traits, Value } from './expression.js';
import { emptyTableOf, probeType } from './probe.js';
import { typedAs, withValues } from './snippets.js';
import { typeMismatch } from './types.js';

/** Gives a function's SQL, which may use each operand any number of times. DuckDB is asked for the type of plain text. */
export type Template = (...operands: Typed[]) => Typed | string;

/** This is Spark's name for a function's result: the function's own name, or a text made of its arguments' names. */
export type Naming = string | ((...argumentNames: string[]) => string);

const OPERAND_PLACEHOLDER = /\0operand (\d+)\0/g;

/** These functions of DuckDB's are macros that compute an argument twice. */
const COPYING_MACRO = /\b(array_to_string|nullif|split_part)\(/;

/** Longer SQL is computed once and named, since copies of copies would grow without bound. */
const MAX_COPIED_LENGTH = 80;
const MAX_NAME_LENGTH = 1000;

export function operandPlaceholder(index: number): string {
  return `\0operand ${index}\0`;
}

export function fillOperands(sql: string, sqlOf: (index: number) => string): string {
  return sql.replace(OPERAND_PLACEHOLDER, (_, index) => sqlOf(Number(index)));
}

export function nameOfCall(naming: Naming, values: readonly Value[]): string {
  const names = values.map((value) => value.name);
  const name = typeof naming === 'string' ? `${naming}(${names.join(', ')})` : naming(...names);
  return name.slice(0, MAX_NAME_LENGTH);
}

async function instantiate(name: string, values: readonly Value[], template: Template, scope: Scope): Promise<Typed> {
  try {
    const result = template(
      ...values.map((value, index) => new Typed(operandPlaceholder(index), value.type, value.literal)),
    );
    if (result instanceof Typed) return result;
    const table = emptyTableOf(values.map((value) => value.type));
    const probe = `SELECT ${fillOperands(result, (index) => `t.c${index}`)} FROM ${table}`;
    return new Typed(result, await probeType(probe, scope.context));
  } catch (error) {
    if (hasCode(error, 'TYPE_MISMATCH')) throw typeMismatch(`${name} cannot be computed. ${messageOf(error)}`);
    if (!hasCode(error, 'SQL_ERROR')) throw error;
    const types = values.map((value) => nameOfType(value.type)).join(', ');
    const problem = `${name} cannot be computed from the types (${types}). ${messageOf(error).split('\n')[0]}`;
    throw new BrazierError('TYPE_MISMATCH', problem, { cause: error });
  }
}

function countUses(sql: string, index: number): number {
  return sql.split(operandPlaceholder(index)).length - 1;
}

/** Applies a function that works on one row at a time. */
export async function apply(
  naming: Naming,
  values: readonly Value[],
  template: Template,
  scope: Scope,
): Promise<Value> {
  const name = nameOfCall(naming, values);
  const { sql, type } = await instantiate(name, values, template, scope);
  const mustBeNamed = ({ sql: operand, traits, literal }: Value, index: number) => {
    const isSpecial = traits.isVolatile || traits.isAggregate || traits.isWindow;
    if (isSpecial && isWithinLambda(sql, index)) return true;
    if (traits.isVolatile && COPYING_MACRO.test(sql)) return true;
    return countUses(sql, index) > 1 && (traits.isVolatile || (!literal && operand.length > MAX_COPIED_LENGTH));
  };
  const result = { type, name, traits: traitsOf(values) };
  if (!values.some(mustBeNamed)) return { ...result, sql: fillOperands(sql, (index) => values[index].sql) };
  const named = values.flatMap((value, index) => (value.literal ? [] : [[`operand${index}`, value.sql]]));
  const body = fillOperands(sql, (index) => (values[index].literal ? values[index].sql : `operand${index}`));
  return { ...result, sql: withValues(Object.fromEntries(named), body) };
}

/** DuckDB takes no aggregate, window or subquery in a lambda's body, which ends at a comma or a closing bracket. */
function isWithinLambda(sql: string, index: number): boolean {
  const bodyDepths: number[] = [];
  let depth = 0;
  for (const [token] of sql.matchAll(/'[^']*'|"[^"]*"|lambda [\w, ]+:|\0[^\0]*\0|[()[\],]/g)) {
    if (token === operandPlaceholder(index) && bodyDepths.length > 0) return true;
    if (token.startsWith('lambda')) bodyDepths.push(depth);
    if (',)'.includes(token) && bodyDepths.at(-1) === depth) bodyDepths.pop();
    if ('(['.includes(token)) depth++;
    if (')]'.includes(token)) depth--;
  }
  return false;
}

/** Works like `apply`, but each operand stays where the template puts it. That suits the bodies of lambdas. */
async function applyInPlace(naming: Naming, values: readonly Value[], template: Template, scope: Scope) {
  const name = nameOfCall(naming, values);
  const { sql, type } = await instantiate(name, values, template, scope);
  return { sql: fillOperands(sql, (index) => values[index].sql), type, name, traits: traitsOf(values) };
}

/** Makes the expression of a function that works on one row at a time. */
export function call(naming: Naming, operands: readonly Expression[], template: Template, traits?: Traits): Expression {
  return {
    async resolve(scope) {
      const value = await apply(naming, await resolveAll(operands, scope), template, scope);
      return { ...value, traits: { ...value.traits, ...traits } };
    },
  };
}

/**
 * The template of an aggregate puts these clauses after each call of one of DuckDB's aggregates, and within the call.
 */
interface AggregateClauses {
  /** This is the OVER clause, or nothing if the rows are grouped. */
  over: string;
  /** This is the ORDER BY of the DataFrame, for aggregates that depend on it, or nothing. */
  orderBy: string;
}

export type AggregateTemplate = (clauses: AggregateClauses, ...operands: Typed[]) => Typed | string;

export interface AggregateOptions {
  /** This is the SQL of the result for no rows, if that is not null. */
  emptyResult?: string;
  /** It is a window function, such as `rank`, that cannot be used with `groupBy`. */
  needsOrderedWindow?: boolean;
}

/** Makes the expression of a function of many rows: those of a group, or those of a window. */
export function aggregateCall(
  naming: Naming,
  operands: readonly Expression[],
  template: AggregateTemplate,
  { emptyResult, needsOrderedWindow }: AggregateOptions = {},
): Expression {
  const expression: Expression = {
    async resolve(scope) {
      const { window } = scope;
      const computed = window ? undefined : await scope.findAggregate?.(expression);
      if (computed) return computed;
      const given = await resolveAll(operands, { ...scope, window: undefined });
      const values = given.map((value) => operandOfAggregate(value, scope));
      const name = nameOfCall(naming, values);
      if (needsOrderedWindow && !window?.isOrdered) {
        throw new BrazierError(
          'INVALID_EXPRESSION',
          `${name} needs a window with an order: .over(Window.orderBy(...)).`,
        );
      }
      const withClauses = (clauses: AggregateClauses): Template => template.bind(undefined, clauses);
      const bare = { over: window ? 'OVER ()' : '', orderBy: '' };
      const { type } = await instantiate(name, values, withClauses(bare), scope);
      if (scope.hasNoRows && !window) return { sql: typedAs(emptyResult ?? 'NULL', type).sql, type, name, traits: {} };
      const order = window ? window.argumentOrder : scope.order;
      const clauses = { over: window?.sql ?? '', orderBy: order ? `ORDER BY ${order}` : '' };
      const typedTemplate: Template = (...typed) => new Typed(String(template(clauses, ...typed)), type);
      const value = await applyInPlace(naming, values, typedTemplate, scope);
      return { ...value, traits: { ...value.traits, [window ? 'isWindow' : 'isAggregate']: true } };
    },
  };
  return expression;
}

/** SQL takes no window within a window, and a template may use its operand twice. */
function operandOfAggregate(value: Value, scope: Scope): Value {
  const { isAggregate, isWindow, isVolatile } = value.traits;
  if (!scope.window && (isAggregate || isWindow)) {
    const problem = `${value.name} cannot stand within an aggregate.`;
    throw new BrazierError('INVALID_EXPRESSION', `${problem} Make it a column first, in a step of its own.`);
  }
  return (isWindow || isVolatile) && !isAggregate ? precompute(value, scope) : value;
}
