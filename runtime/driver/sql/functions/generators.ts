// These functions give several rows, or several columns, for one row. Each must stand by itself in a `select`.
import { BrazierError } from '../../../shared/errors.js';
import type { ColumnOrName, ItemOf, TypeOf } from '../columns/column-types.js';
import { columnExpression, columnOf, type Computed } from '../columns/column.js';
import { apply } from '../expressions/call.js';
import { itemTypeOf } from '../expressions/cast.js';
import { elementOf } from '../expressions/elements.js';
import { precompute, resolveAll, Typed, type Scope, type Value } from '../expressions/expression.js';
import { memberText } from '../expressions/json-text.js';
import { structSql } from '../expressions/snippets.js';
import { wrongType } from '../expressions/types.js';
import { scalar } from './define.js';

interface Generation {
  name: string;
  /** An empty or null array gives one row of nulls. */
  keepsEmpty?: boolean;
  hasPosition?: boolean;
  /** Each field of the items becomes a column. */
  spreadsFields?: boolean;
}

async function generate(
  container: Value,
  { name, keepsEmpty, hasPosition, spreadsFields }: Generation,
  scope: Scope,
): Promise<Value[]> {
  const isMap = container.type.kind === 'map';
  if (!isMap && container.type.kind !== 'list') throw wrongType(`an array or a map for ${name}`, container.type);
  if (container.traits.isAggregate) {
    throw new BrazierError(
      'INVALID_EXPRESSION',
      `${container.name} cannot stand within ${name}. Make it a column first.`,
    );
  }
  const rowsOf = (given: Typed) => {
    const items = isMap ? `map_entries(${given})` : given;
    const numbered = structSql([
      ['pos', 'CAST(place - 1 AS INTEGER)'],
      ['col', 'item'],
    ]);
    const rows = `list_transform(${items}, lambda item, place: ${numbered})`;
    return keepsEmpty ? `if(len(${items}) > 0, ${rows}, [NULL])` : rows;
  };
  const rows = await apply(name, [container], rowsOf, scope);
  const row = precompute(
    { ...rows, sql: `unnest(${rows.sql})`, type: itemTypeOf(rows), traits: { ...rows.traits, isGenerator: true } },
    scope,
  );
  const fieldOf = async (struct: Value, alias: string) => ({ ...(await elementOf(struct, alias, scope)), alias });
  const position = await fieldOf(row, 'pos');
  const item = await fieldOf(row, 'col');
  if (scope.order) precompute(position, scope, true);
  const columns = hasPosition ? [position] : [];
  if (!isMap && !spreadsFields) return [...columns, item];
  if (item.type.kind !== 'struct') throw wrongType(`an array of structs for ${name}`, container.type);
  for (const field of item.type.fields) columns.push(await fieldOf(item, field.name));
  return columns;
}

function severalColumns(name: string, expand: (scope: Scope) => Promise<Value[]>) {
  const problem = `${name} cannot stand within another expression. Select it first, in a step of its own.`;
  return columnOf({ expand, resolve: () => Promise.reject(new BrazierError('INVALID_EXPRESSION', problem)) });
}

function generator(column: unknown, generation: Generation) {
  const operand = columnExpression(column);
  return severalColumns(generation.name, async (scope) => generate(await operand.resolve(scope), generation, scope));
}

/**
 * Gives a row for each item of an array, as `col`, or for each entry of a map, as `key` and `value`. An empty or null
 * one gives no row.
 * @example
 * await spark.range(1).select(explode(lit(['a', 'b']))).collect(); // => [{ col: 'a' }, { col: 'b' }]
 */
export function explode<A extends ColumnOrName>(column: A): Computed<ItemOf<TypeOf<A>>, A> {
  return generator(column, { name: 'explode' });
}

/**
 * Works like `explode`, but an empty or null array gives one row, with null.
 * @example
 * await spark.range(1).select(explodeOuter(array())).collect(); // => [{ col: null }]
 */
export function explodeOuter<A extends ColumnOrName>(column: A): Computed<ItemOf<TypeOf<A>> | null, A> {
  return generator(column, { name: 'explodeOuter', keepsEmpty: true });
}

/**
 * Works like `explode`, with each item's position, from 0, in the column `pos`.
 * @example
 * await spark.range(1).select(posExplode(lit(['a']))).collect(); // => [{ pos: 0, col: 'a' }]
 */
export function posExplode<A extends ColumnOrName>(column: A): Computed<unknown, A> {
  return generator(column, { name: 'posExplode', hasPosition: true });
}

/**
 * Works like `posExplode`, but an empty or null array gives one row, with nulls.
 * @example
 * await spark.range(1).select(posExplodeOuter(array())).collect(); // => [{ pos: null, col: null }]
 */
export function posExplodeOuter<A extends ColumnOrName>(column: A): Computed<unknown, A> {
  return generator(column, { name: 'posExplodeOuter', hasPosition: true, keepsEmpty: true });
}

/**
 * Gives a row for each struct of an array, with a column for each field.
 * @example
 * await spark.range(1).select(inline(lit([{ a: 1, b: 2 }]))).collect(); // => [{ a: 1, b: 2 }]
 */
export function inline<A extends ColumnOrName>(column: A): Computed<unknown, A> {
  return generator(column, { name: 'inline', spreadsFields: true });
}

/**
 * Works like `inline`, but an empty or null array gives one row, with nulls.
 * @example
 * await spark.range(1).select(inlineOuter(slice(lit([{ a: 1 }]), 1, 0))).collect(); // => [{ a: null }]
 */
export function inlineOuter<A extends ColumnOrName>(column: A): Computed<unknown, A> {
  return generator(column, { name: 'inlineOuter', spreadsFields: true, keepsEmpty: true });
}

/**
 * Gives fields of a JSON object as text, in the columns `c0`, `c1` and so on.
 * @example
 * await spark.range(1).select(jsonTuple(lit('{"a": 1}'), 'a', 'b')).collect(); // => [{ c0: '1', c1: null }]
 */
export function jsonTuple<A extends ColumnOrName>(column: A, ...fields: string[]): Computed<unknown, A> {
  const cells = fields.map((field, index) => {
    const cell = scalar('json_tuple', [column], (text) => memberText(text, field, 'last'));
    return cell.alias(`c${index}`).expression;
  });
  return severalColumns('jsonTuple', (scope) => resolveAll(cells, scope));
}
