// These functions take a function of Columns. It is called once, on the driver, to build an expression.
import { BrazierError } from '../../../shared/errors.js';
import { sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { checkFunction } from '../../arguments.js';
import type { ColumnOrName, ColumnOrValue, TypeOf } from '../columns/column-types.js';
import { Column, columnExpression, columnOf, valueExpression, type Computed } from '../columns/column.js';
import { nameOfCall } from '../expressions/call.js';
import { asBoolean, cast, itemTypeOf, mapTypeOf } from '../expressions/cast.js';
import { resolveAll, resolved, traitsOf, Typed, typedOf, type Scope, type Value } from '../expressions/expression.js';
import { fieldSql, nullIfAnyNull, structSql, withValues, type Sql } from '../expressions/snippets.js';
import { BOOLEAN, commonType, INT, isSame, listOf, typeMismatch } from '../expressions/types.js';

/** Its arguments stand for an item, a key or the like. It returns a Column or a constant. */
type Lambda = (a: Column<unknown, never>, b: Column<unknown, never>) => ColumnOrValue;

/** The parameters of nested lambdas must not hide each other, so their names hold the depth. */
interface Body {
  parameters: string[];
  value: Value;
}

async function resolveBody(
  f: Lambda,
  types: DataType[],
  scope: Scope,
  adjust = (sql: string, _index: number) => sql,
): Promise<Body> {
  checkFunction('this function', f);
  const lambdaDepth = (scope.lambdaDepth ?? 0) + 1;
  const parameters = types.map((_, index) => `parameter_${lambdaDepth}_${index}`);
  const [a, b] = types.map((type, index) =>
    columnOf(resolved({ sql: adjust(parameters[index], index), type, name: 'xy'[index], traits: {} })),
  );
  const precomputedCount = scope.precomputed.length;
  const value = await valueExpression(f(a, b)).resolve({ ...scope, lambdaDepth });
  if (value.traits.isAggregate || value.traits.isWindow || scope.precomputed.length > precomputedCount) {
    throw new BrazierError('INVALID_EXPRESSION', `${value.name} cannot stand within a lambda. Make it a column first.`);
  }
  return { parameters, value };
}

/** Spark's index counts from 0, and DuckDB's from 1. */
function resolveItemBody(f: Lambda, list: Value, scope: Scope): Promise<Body> {
  return resolveBody(f, [itemTypeOf(list), INT], scope, (sql, index) =>
    index === 1 ? `CAST(${sql} - 1 AS INTEGER)` : sql,
  );
}

function lambdaSql({ parameters }: Body, body: Sql): string {
  return `lambda ${parameters.join(', ')}: ${body}`;
}

/** `sqlOf` must use each operand once, since an operand may be costly or random. */
function higherOrder(
  name: string,
  columns: unknown[],
  sqlOf: (values: Value[], scope: Scope) => Promise<[Typed, ...Body[]]>,
) {
  const operands = columns.map(columnExpression);
  return columnOf({
    async resolve(scope) {
      const values = await resolveAll(operands, scope);
      const [{ sql, type }, ...bodies] = await sqlOf(values, scope);
      const parts = [...values, ...bodies.map((body) => body.value)];
      return { sql, type, name: nameOfCall(name, parts), traits: traitsOf(parts) };
    },
  });
}

/**
 * Maps each item of an array. The function also gets the item's index, from 0.
 * @example
 * await spark.range(1).select({ x: transform(lit([1, 2]), (item) => item.mul(10)) }).first(); // => { x: [10, 20] }
 */
export function transform<A extends ColumnOrName>(column: A, f: Lambda): Computed<unknown[] | null, A> {
  return higherOrder('transform', [column], async ([list], scope) => {
    const body = await resolveItemBody(f, list, scope);
    return [
      new Typed(`list_transform(${list.sql}, ${lambdaSql(body, body.value.sql)})`, listOf(body.value.type)),
      body,
    ];
  });
}

/**
 * Keeps the items of an array for which a condition holds. The function also gets the item's index, from 0.
 * @example
 * await spark.range(1).select({ x: filter(lit([1, 2, 3]), (item) => item.gt(1)) }).first(); // => { x: [2, 3] }
 */
export function filter<A extends ColumnOrName>(column: A, f: Lambda): Computed<TypeOf<A> | null, A> {
  return higherOrder('filter', [column], async ([list], scope) => {
    const body = await resolveItemBody(f, list, scope);
    return [new Typed(`list_filter(${list.sql}, ${lambdaSql(body, asBoolean(typedOf(body.value)))})`, list.type), body];
  });
}

/** One result that is `decisive` settles the answer. Otherwise a null among the results makes it null. */
function quantified(name: string, column: unknown, f: Lambda, decisive: boolean) {
  return higherOrder(name, [column], async ([list], scope) => {
    const body = await resolveItemBody(f, list, scope);
    const flags = `list_transform(${list.sql}, ${lambdaSql(body, asBoolean(typedOf(body.value)))})`;
    const answer = `CASE WHEN list_contains(flags, ${decisive}) THEN ${decisive} WHEN list_count(flags) = len(flags) THEN ${!decisive} END`;
    return [new Typed(withValues({ flags }, answer), BOOLEAN), body];
  });
}

/**
 * Tests whether a condition holds for any item of an array.
 * @example
 * await spark.range(1).select({ x: exists(lit([1, 2]), (item) => item.gt(1)) }).first(); // => { x: true }
 */
export function exists<A extends ColumnOrName>(column: A, f: Lambda): Computed<boolean | null, A> {
  return quantified('exists', column, f, true);
}

/**
 * Tests whether a condition holds for all items of an array.
 * @example
 * await spark.range(1).select({ x: forAll(lit([1, 2]), (item) => item.gt(1)) }).first(); // => { x: false }
 */
export function forAll<A extends ColumnOrName>(column: A, f: Lambda): Computed<boolean | null, A> {
  return quantified('forall', column, f, false);
}

/**
 * Folds an array's items into a state, which keeps the type of `initial`. `finish` maps the last state.
 * @example
 * await spark.range(1).select({ x: aggregate(lit([1, 2, 3]), lit(0), (total, item) => total.add(item)) }).first();
 * // => { x: 6 }
 */
export function aggregate<A extends ColumnOrName, B extends ColumnOrName>(
  column: A,
  initial: B,
  merge: Lambda,
  finish?: (state: Column<unknown, never>) => ColumnOrValue,
): Computed<unknown, A | B> {
  return higherOrder('aggregate', [column, initial], async ([list, start], scope) => {
    const body = await resolveBody(merge, [start.type, itemTypeOf(list)], scope, (sql, index) =>
      fieldSql(sql, index === 0 ? 'state' : 'item'),
    );
    if (!isSame(commonType([start.type, body.value.type]), start.type)) {
      throw typeMismatch(
        `The state of aggregate is ${nameOfType(start.type)}, but merge gives ${nameOfType(body.value.type)}. Cast the initial value.`,
      );
    }
    // DuckDB's fold wants the state and the items to have one type, so both are put in one struct.
    const [noState, noItem] = [start.type, itemTypeOf(list)].map((type) => `CAST(NULL AS ${sqlOfType(type)})`);
    const step = (state: Sql, item: Sql) =>
      structSql([
        ['state', state],
        ['item', item],
      ]);
    const steps = `[${step(start.sql, noItem)}] || list_transform(${list.sql}, lambda item: ${step(noState, 'item')})`;
    const folded = fieldSql(
      `list_reduce(${steps}, ${lambdaSql(body, step(cast(typedOf(body.value), start.type), noItem))})`,
      'state',
    );
    if (!finish) return [new Typed(folded, start.type), body];
    const last = await resolveBody(finish, [start.type], scope);
    return [new Typed(withValues({ [last.parameters[0]]: folded }, last.value.sql), last.value.type), body, last];
  });
}

/** Gives a lambda of one struct, whose two fields are the parameters of `f`. */
async function resolvePairBody(f: Lambda, types: DataType[], scope: Scope): Promise<Body> {
  const pair = `pair_${scope.lambdaDepth ?? 0}`;
  const { value } = await resolveBody(f, types, scope, (_, index) => fieldSql(pair, index === 0 ? 'key' : 'value'));
  return { parameters: [pair], value };
}

/**
 * Combines the items of two arrays, place by place. The shorter array gives nulls.
 * @example
 * await spark.range(1).select({ x: zipWith(lit([1, 2]), lit([10, 20]), (a, b) => a.add(b)) }).first();
 * // => { x: [11, 22] }
 */
export function zipWith<A extends ColumnOrName, B extends ColumnOrName>(
  a: A,
  b: B,
  f: Lambda,
): Computed<unknown[] | null, A | B> {
  return higherOrder('zip_with', [a, b], async (lists, scope) => {
    const body = await resolvePairBody(f, lists.map(itemTypeOf), scope);
    const pair = structSql([
      ['key', 'list_extract(a, place + 1)'],
      ['value', 'list_extract(b, place + 1)'],
    ]);
    const zipped = nullIfAnyNull(['a', 'b'], `list_transform(range(greatest(len(a), len(b))), lambda place: ${pair})`);
    const pairs = withValues({ a: lists[0].sql, b: lists[1].sql }, zipped);
    return [new Typed(`list_transform(${pairs}, ${lambdaSql(body, body.value.sql)})`, listOf(body.value.type)), body];
  });
}

/**
 * Keeps the entries of a map for which a condition on the key and the value holds.
 * @example
 * await spark.range(1).select({ x: mapFilter(lit(new Map([['a', 1], ['b', 2]])), (_key, value) => value.gt(1)) }).first();
 * // => { x: { b: 2 } }
 */
export function mapFilter<A extends ColumnOrName>(column: A, f: Lambda): Computed<TypeOf<A> | null, A> {
  return higherOrder('map_filter', [column], async ([map], scope) => {
    const { key, value } = mapTypeOf(map);
    const body = await resolvePairBody(f, [key, value], scope);
    const kept = `list_filter(map_entries(${map.sql}), ${lambdaSql(body, asBoolean(typedOf(body.value)))})`;
    return [new Typed(`map_from_entries(${kept})`, map.type), body];
  });
}

function transformEntries(name: string, column: unknown, f: Lambda, part: 'key' | 'value') {
  return higherOrder(name, [column], async ([map], scope) => {
    const type = mapTypeOf(map);
    const body = await resolvePairBody(f, [type.key, type.value], scope);
    const entry = structSql(
      ['key', 'value'].map((each) => [each, each === part ? body.value.sql : fieldSql(body.parameters[0], each)]),
    );
    const entries = `list_transform(map_entries(${map.sql}), ${lambdaSql(body, entry)})`;
    return [new Typed(`map_from_entries(${entries})`, { ...type, [part]: body.value.type }), body];
  });
}

/**
 * Maps the keys of a map. The function gets each key and its value.
 * @example
 * await spark.range(1).select({ x: transformKeys(lit(new Map([['a', 1]])), (key) => upper(key)) }).first();
 * // => { x: { A: 1 } }
 */
export function transformKeys<A extends ColumnOrName>(
  column: A,
  f: Lambda,
): Computed<Record<string, unknown> | null, A> {
  return transformEntries('transform_keys', column, f, 'key');
}

/**
 * Maps the values of a map. The function gets each key and its value.
 * @example
 * await spark.range(1).select({ x: transformValues(lit(new Map([['a', 1]])), (_key, value) => value.add(1)) }).first();
 * // => { x: { a: 2 } }
 */
export function transformValues<A extends ColumnOrName>(
  column: A,
  f: Lambda,
): Computed<Record<string, unknown> | null, A> {
  return transformEntries('transform_values', column, f, 'value');
}
