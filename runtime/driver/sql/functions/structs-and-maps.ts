// These are functions of structs and maps. Both are objects in JavaScript.
import type { ColumnIn, ColumnOrName, ColumnOrValue, StructOf } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import { mapTypeOf, unify } from '../expressions/cast.js';
import { dateBeside } from '../expressions/constants.js';
import { Typed } from '../expressions/expression.js';
import { distinctNames } from '../expressions/names.js';
import { structSql } from '../expressions/snippets.js';
import { typeMismatch } from '../expressions/types.js';
import { constant, constantText, ofNamedValues, scalar, variadic } from './define.js';

function packed(names: string[], values: Typed[]): string {
  if (distinctNames(names).some((name, index) => name !== names[index])) {
    throw typeMismatch("A struct's fields need distinct names.");
  }
  return structSql(names.map((name, index) => [name, values[index]]));
}

/**
 * Makes a struct of columns. A field takes its column's name or alias, or else is `col1`, `col2` and so on.
 * @example
 * await spark.range(1).select({ x: struct('id', lit('a').alias('name')) }).first(); // => { x: { id: 0n, name: 'a' } }
 */
export function struct<A extends ColumnOrName[]>(...columns: A): Computed<StructOf<A[number]>, A[number]> {
  return ofNamedValues('struct', columns, (values) => {
    const names = values.map((value, index) => value.alias ?? `col${index + 1}`);
    return (...fields) => packed(names, fields);
  });
}

/** Takes apart arguments that are a key and a value in turn. */
function keysAndValues(operands: Typed[]): [Typed[], Typed[]] {
  if (operands.length % 2 === 1) throw typeMismatch('Each key needs a value after it.');
  return [operands.filter((_, index) => index % 2 === 0), operands.filter((_, index) => index % 2 === 1)];
}

/**
 * Makes a struct of names and values in turn.
 * @example
 * await spark.range(1).select({ x: namedStruct(lit('key'), 'id') }).first(); // => { x: { key: 0n } }
 */
export function namedStruct<A extends ColumnOrName[]>(
  ...namesAndValues: A
): Computed<Record<string, unknown>, A[number]> {
  return variadic('named_struct', namesAndValues, (...operands) => {
    const [names, values] = keysAndValues(operands);
    return packed(
      names.map((name) => constantText(name, "A field's name")),
      values,
    );
  });
}

/**
 * Makes a map of keys and values in turn. A key that repeats, or is null, fails the query.
 * @example
 * await spark.range(1).select({ x: createMap(lit('key'), 'id') }).first(); // => { x: { key: 0n } }
 */
export function createMap<A extends ColumnOrName[]>(
  ...keysWithValues: A
): Computed<Record<string, unknown>, A[number]> {
  return variadic('map', keysWithValues, (...operands) => {
    const [keys, values] = keysAndValues(operands).map((list) => `[${unify(list).join(', ')}]`);
    return `map(${keys}, ${values})`;
  });
}

/**
 * Makes a map of an array of keys and an array of values.
 * @example
 * await spark.range(1).select({ x: mapFromArrays(lit(['a']), lit([1])) }).first(); // => { x: { a: 1 } }
 */
export function mapFromArrays<A extends ColumnOrName, B extends ColumnOrName>(
  keys: A,
  values: B,
): Computed<Record<string, unknown> | null, A | B> {
  return scalar('map_from_arrays', [keys, values], (a, b) => `map(${a}, ${b})`);
}

/**
 * Makes a map of an array of structs, each with a key and a value.
 * @example
 * await spark.range(1).select({ x: mapFromEntries(lit([{ key: 'a', value: 1 }])) }).first(); // => { x: { a: 1 } }
 */
export function mapFromEntries<A extends ColumnOrName>(column: A): Computed<Record<string, unknown> | null, A> {
  return scalar('map_from_entries', [column], (entries) => `map_from_entries(${entries})`);
}

/**
 * Gives a map's keys as an array.
 * @example
 * await spark.range(1).select({ x: mapKeys(lit(new Map([['a', 1]]))) }).first(); // => { x: ['a'] }
 */
export function mapKeys<A extends ColumnOrName>(column: A): Computed<unknown[] | null, A> {
  return scalar('map_keys', [column], (map) => `map_keys(${map})`);
}

/**
 * Gives a map's values as an array.
 * @example
 * await spark.range(1).select({ x: mapValues(lit(new Map([['a', 1]]))) }).first(); // => { x: [1] }
 */
export function mapValues<A extends ColumnOrName>(column: A): Computed<unknown[] | null, A> {
  return scalar('map_values', [column], (map) => `map_values(${map})`);
}

/**
 * Gives a map's entries as an array of structs.
 * @example
 * await spark.range(1).select({ x: mapEntries(lit(new Map([['a', 1]]))) }).first();
 * // => { x: [{ key: 'a', value: 1 }] }
 */
export function mapEntries<A extends ColumnOrName>(column: A): Computed<{ key: unknown; value: unknown }[] | null, A> {
  return scalar('map_entries', [column], (map) => `map_entries(${map})`);
}

/**
 * Tests whether a map has a key.
 * @example
 * await spark.range(1).select({ x: mapContainsKey(lit(new Map([['a', 1]])), 'b') }).first(); // => { x: false }
 */
export function mapContainsKey<A extends ColumnOrName, B extends ColumnOrValue>(
  column: A,
  key: B,
): Computed<boolean | null, A | ColumnIn<B>> {
  return scalar(
    'map_contains_key',
    [column, constant(key)],
    (map, sought) => `map_contains(${map}, ${dateBeside(sought, mapTypeOf(map).key)})`,
  );
}

/**
 * Joins maps. A key that is in two of them fails the query.
 * @example
 * await spark.range(1).select({ x: mapConcat(createMap(lit('a'), lit(1)), createMap(lit('b'), lit(2))) }).first();
 * // => { x: { a: 1, b: 2 } }
 */
export function mapConcat<A extends ColumnOrName[]>(
  ...columns: A
): Computed<Record<string, unknown> | null, A[number]> {
  return variadic('map_concat', columns, (...maps) => {
    const entries = unify(maps).map((map) => `map_entries(${map})`);
    return `map_from_entries(${entries.join(' || ')})`;
  });
}
