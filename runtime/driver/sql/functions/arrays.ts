// These are functions of arrays. Each gives null for a null array.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { checkAscending } from '../../arguments.js';
import type {
  ColumnIn,
  ColumnOrName,
  ColumnOrValue,
  CommonOf,
  Int,
  ItemOf,
  ListOf,
  TypeOf,
} from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import type { Template } from '../expressions/call.js';
import { asBigint, cast, itemTypeOf, unify } from '../expressions/cast.js';
import { dateBeside } from '../expressions/constants.js';
import { mapValue } from '../expressions/elements.js';
import { Typed } from '../expressions/expression.js';
import { distinctNames } from '../expressions/names.js';
import { holdsValues, withOrderKey, withoutOrderKey } from '../expressions/nested-order.js';
import { failIf, joinSql, nullIfAnyNull, structSql, typedAs, withValues, type Sql } from '../expressions/snippets.js';
import { BIGINT, commonType, INT, isInteger, listOf, refuseMovedFields, STRING } from '../expressions/types.js';
import { columnOrConstant, constant, ofNamedValues, scalar, variadic } from './define.js';

/** Casts a list and a value so that the value has the type of the list's items. */
function withItem(list: Typed, given: Typed): [Typed, Typed] {
  const item = dateBeside(given, itemTypeOf(list));
  const type = commonType([itemTypeOf(list), item.type]);
  refuseMovedFields(item.type, type);
  return [cast(list, listOf(type)), cast(item, type)];
}

function asLists(lists: Typed[]): Typed[] {
  lists.forEach(itemTypeOf);
  return unify(lists);
}

/** Gives nothing if DuckDB orders the items as Spark does. */
function itemsWithOrderKeys(list: Typed): string | undefined {
  const { type } = list;
  if (type.kind !== 'list' || !holdsValues(type.item)) return undefined;
  return `list_transform(${list}, lambda item: ${withOrderKey(new Typed('item', type.item))})`;
}

function extremeItem(name: 'list_min' | 'list_max', list: Typed): string {
  const pairs = itemsWithOrderKeys(list);
  return pairs ? withoutOrderKey(`${name}(${pairs})`) : `${name}(${list})`;
}

function sortedSql(list: Typed, directions: string): string {
  const pairs = itemsWithOrderKeys(list);
  if (!pairs) return `list_sort(${list}, ${directions})`;
  return `list_transform(list_sort(${pairs}, ${directions}), lambda pair: ${withoutOrderKey('pair')})`;
}

function hasNull(list: Sql): string {
  return `list_count(${list}) < len(${list})`;
}

/** DuckDB's `list_distinct` drops nulls and the order, and Spark keeps both. */
function distinctSql(list: Sql): string {
  return withValues({ items: list }, 'list_filter(items, lambda item, place: list_position(items, item) = place)');
}

/**
 * Makes an array of the columns' values.
 * @example
 * await spark.range(1).select({ x: array(lit(1), lit(2)) }).first(); // => { x: [1, 2] }
 */
export function array<A extends ColumnOrName[]>(
  ...columns: A
): Computed<ListOf<CommonOf<TypeOf<A[number]>>>, A[number]> {
  return variadic('array', columns, (...items) => `[${unify(items).join(', ')}]`);
}

/**
 * Counts the items of an array, or the entries of a map.
 * @example
 * await spark.range(1).select({ x: size(lit(['a', 'b'])) }).first(); // => { x: 2 }
 */
export function size<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('size', [column], (value) =>
    typedAs(value.type.kind === 'map' ? `cardinality(${value})` : `len(${asLists([value])})`, INT),
  );
}

/**
 * Counts the items of an array.
 * @example
 * await spark.range(1).select({ x: arraySize(lit(['a'])) }).first(); // => { x: 1 }
 */
export function arraySize<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('array_size', [column], (list) => typedAs(`len(${asLists([list])})`, INT));
}

/**
 * Gives an item, counting from 0, or null if the index is outside the array.
 * @example
 * await spark.range(1).select({ x: get(lit(['a']), 1) }).first(); // => { x: null }
 */
export function get<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  index: B,
): Computed<ItemOf<TypeOf<A>> | null, A | B> {
  return scalar(
    'get',
    [column, columnOrConstant(index)],
    (list, place) =>
      `CASE WHEN ${asBigint(place)} >= 0 THEN list_extract(${asLists([list])}, ${asBigint(place)} + 1) END`,
  );
}

function elementTemplate(failsOutside: boolean): Template {
  return (container, key) => {
    if (container.type.kind !== 'list') return mapValue(container, key);
    const index = asBigint(key);
    const item = `list_extract(${container}, ${index})`;
    const message = 'An array index is out of bounds. Use tryElementAt to have null instead.';
    const checked = failsOutside ? failIf(`abs(${index}) > len(${container})`, message, item) : item;
    return failIf(`${index} = 0 AND ${container} IS NOT NULL`, 'The index 0 is invalid: items count from 1.', checked);
  };
}

/**
 * Gives an array's item, counting from 1 or back from -1, or a map's value. An index outside the array fails the query.
 * @example
 * await spark.range(1).select({ x: elementAt(lit(['a', 'b']), -1) }).first(); // => { x: 'b' }
 */
export function elementAt<A extends ColumnOrName, B extends ColumnOrValue>(
  column: A,
  key: B,
): Computed<ItemOf<TypeOf<A>> | null, A | ColumnIn<B>> {
  return scalar('element_at', [column, constant(key)], elementTemplate(true));
}

/**
 * Works like `elementAt`, but an index outside the array gives null.
 * @example
 * await spark.range(1).select({ x: tryElementAt(lit(['a']), 2) }).first(); // => { x: null }
 */
export function tryElementAt<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  key: B,
): Computed<ItemOf<TypeOf<A>> | null, A | B> {
  return scalar('try_element_at', [column, columnOrConstant(key)], elementTemplate(false));
}

/**
 * Tests whether an array holds a value. If it does not but holds a null, the result is null.
 * @example
 * await spark.range(1).select({ x: arrayContains(lit(['a', 'b']), 'a') }).first(); // => { x: true }
 */
export function arrayContains<A extends ColumnOrName, B extends ColumnOrValue>(
  column: A,
  value: B,
): Computed<boolean | null, A | ColumnIn<B>> {
  return scalar('array_contains', [column, constant(value)], (...given) => {
    const [list, item] = withItem(given[0], given[1]);
    return `(list_contains(${list}, ${item}) OR if(${hasNull(list)}, NULL, FALSE))`;
  });
}

/**
 * Gives the position of a value, counting from 1, or 0 if the array lacks it.
 * @example
 * await spark.range(1).select({ x: arrayPosition(lit(['a', 'b']), 'b') }).first(); // => { x: 2n }
 */
export function arrayPosition<A extends ColumnOrName, B extends ColumnOrValue>(
  column: A,
  value: B,
): Computed<bigint | null, A | ColumnIn<B>> {
  return scalar('array_position', [column, constant(value)], (list, item) => {
    return typedAs(
      nullIfAnyNull([list, item], `coalesce(list_position(${withItem(list, item).join(', ')}), 0)`),
      BIGINT,
    );
  });
}

/**
 * Keeps the first of each value.
 * @example
 * await spark.range(1).select({ x: arrayDistinct(lit([2, 1, 2])) }).first(); // => { x: [2, 1] }
 */
export function arrayDistinct<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return scalar('array_distinct', [column], (list) => distinctSql(asLists([list])[0]));
}

/**
 * Takes out every item that equals a value.
 * @example
 * await spark.range(1).select({ x: arrayRemove(lit([2, 1, 2]), 2) }).first(); // => { x: [1] }
 */
export function arrayRemove<A extends ColumnOrName, B extends ColumnOrValue>(
  column: A,
  value: B,
): Computed<TypeOf<A> | null, A | ColumnIn<B>> {
  return scalar('array_remove', [column, constant(value)], (...given) => {
    const [list, unwanted] = withItem(given[0], given[1]);
    return nullIfAnyNull([unwanted], `list_filter(${list}, lambda item: item IS DISTINCT FROM ${unwanted})`);
  });
}

/**
 * Takes out the nulls.
 * @example
 * await spark.range(1).select({ x: arrayCompact(lit([1, null])) }).first(); // => { x: [1] }
 */
export function arrayCompact<A extends ColumnOrName>(column: A): Computed<TypeOf<A> | null, A> {
  return scalar('array_compact', [column], (list) => `list_filter(${list}, lambda item: item IS NOT NULL)`);
}

/**
 * Gives the distinct items of both arrays.
 * @example
 * await spark.range(1).select({ x: arrayUnion(lit([1, 2]), lit([2, 3])) }).first(); // => { x: [1, 2, 3] }
 */
export function arrayUnion<A extends ColumnOrName, B extends ColumnOrName>(
  a: A,
  b: B,
): Computed<TypeOf<A> | null, A | B> {
  return scalar('array_union', [a, b], (...lists) => distinctSql(`(${asLists(lists).join(' || ')})`));
}

function keptIf(test: 'IS NULL' | 'IS NOT NULL'): Template {
  return (...lists) => {
    const [a, b] = asLists(lists);
    return nullIfAnyNull([b], `list_filter(${distinctSql(a)}, lambda item: list_position(${b}, item) ${test})`);
  };
}

/**
 * Gives the distinct items that both arrays hold.
 * @example
 * await spark.range(1).select({ x: arrayIntersect(lit([1, 2]), lit([2, 3])) }).first(); // => { x: [2] }
 */
export function arrayIntersect<A extends ColumnOrName, B extends ColumnOrName>(
  a: A,
  b: B,
): Computed<TypeOf<A> | null, A | B> {
  return scalar('array_intersect', [a, b], keptIf('IS NOT NULL'));
}

/**
 * Gives the distinct items of the first array that the second lacks.
 * @example
 * await spark.range(1).select({ x: arrayExcept(lit([1, 2]), lit([2, 3])) }).first(); // => { x: [1] }
 */
export function arrayExcept<A extends ColumnOrName, B extends ColumnOrName>(
  a: A,
  b: B,
): Computed<TypeOf<A> | null, A | B> {
  return scalar('array_except', [a, b], keptIf('IS NULL'));
}

/**
 * Tests whether two arrays share an item. If they do not, neither is empty and one holds a null, the result is null.
 * @example
 * await spark.range(1).select({ x: arraysOverlap(lit([1, 2]), lit([2, 3])) }).first(); // => { x: true }
 */
export function arraysOverlap<A extends ColumnOrName, B extends ColumnOrName>(
  a: A,
  b: B,
): Computed<boolean | null, A | B> {
  return scalar('arrays_overlap', [a, b], (...lists) => {
    const [x, y] = asLists(lists);
    const isUnknown = `len(${x}) > 0 AND len(${y}) > 0 AND (${hasNull(x)} OR ${hasNull(y)})`;
    return `(list_has_any(${x}, ${y}) OR if(${isUnknown}, NULL, FALSE))`;
  });
}

/**
 * Adds an item at the end.
 * @example
 * await spark.range(1).select({ x: arrayAppend(lit([1]), 2) }).first(); // => { x: [1, 2] }
 */
export function arrayAppend<A extends ColumnOrName, B extends ColumnOrValue>(
  column: A,
  value: B,
): Computed<TypeOf<A> | null, A | ColumnIn<B>> {
  return scalar('array_append', [column, constant(value)], (...given) => {
    const [list, item] = withItem(given[0], given[1]);
    return `(${list} || [${item}])`;
  });
}

/**
 * Adds an item at the start.
 * @example
 * await spark.range(1).select({ x: arrayPrepend(lit([1]), 2) }).first(); // => { x: [2, 1] }
 */
export function arrayPrepend<A extends ColumnOrName, B extends ColumnOrValue>(
  column: A,
  value: B,
): Computed<TypeOf<A> | null, A | ColumnIn<B>> {
  return scalar('array_prepend', [column, constant(value)], (...given) => {
    const [list, item] = withItem(given[0], given[1]);
    return `([${item}] || ${list})`;
  });
}

/**
 * Gives the greatest item.
 * @example
 * await spark.range(1).select({ x: arrayMax(lit([1, 3, null])) }).first(); // => { x: 3 }
 */
export function arrayMax<A extends ColumnOrName>(column: A): Computed<ItemOf<TypeOf<A>> | null, A> {
  return scalar('array_max', [column], (list) => extremeItem('list_max', list));
}

/**
 * Gives the least item.
 * @example
 * await spark.range(1).select({ x: arrayMin(lit([1, 3, null])) }).first(); // => { x: 1 }
 */
export function arrayMin<A extends ColumnOrName>(column: A): Computed<ItemOf<TypeOf<A>> | null, A> {
  return scalar('array_min', [column], (list) => extremeItem('list_min', list));
}

/**
 * Joins the items into one text. Nulls are left out, unless there is a text for them.
 * @example
 * await spark.range(1).select({ x: arrayJoin(lit(['a', null, 'b']), '-') }).first(); // => { x: 'a-b' }
 */
export function arrayJoin<A extends ColumnOrName>(
  column: A,
  separator: string,
  nullText?: string,
): Computed<string | null, A> {
  const constants = (nullText === undefined ? [separator] : [separator, nullText]).map(constant);
  return scalar('array_join', [column, ...constants], (list, _separator, filler?: Typed) => {
    const texts = cast(list, listOf(STRING));
    return joinSql(
      filler ? `list_transform(${texts}, lambda item: coalesce(item, ${filler}))` : texts,
      quoteText(separator),
    );
  });
}

/**
 * Makes an array that holds one value several times.
 * @example
 * await spark.range(1).select({ x: arrayRepeat(lit('a'), 2) }).first(); // => { x: ['a', 'a'] }
 */
export function arrayRepeat<A extends ColumnOrName, B extends ColumnOrName | number>(
  column: A,
  count: B,
): Computed<ListOf<TypeOf<A>> | null, A | B> {
  return scalar(
    'array_repeat',
    [column, columnOrConstant(count)],
    (item, times) => `list_transform(range(${asBigint(times)}), lambda place: ${item})`,
  );
}

/**
 * Makes an array of structs, whose nth holds the nth item of each array. Shorter arrays give nulls.
 * @example
 * await spark.range(1).select({ x: arraysZip(lit([1]).alias('a'), lit([2]).alias('b')) }).first();
 * // => { x: [{ a: 1, b: 2 }] }
 */
export function arraysZip<A extends ColumnOrName[]>(
  ...columns: A
): Computed<Record<string, unknown>[] | null, A[number]> {
  return ofNamedValues('arrays_zip', columns, (values) => (...lists) => {
    const names = distinctNames(values.map((value, index) => value.alias ?? String(index)));
    const entry = structSql(lists.map((list, index) => [names[index], `list_extract(${list}, place + 1)`]));
    const length = `greatest(${lists.map((list) => `len(${asLists([list])})`).join(', ')})`;
    return nullIfAnyNull(lists, `list_transform(range(${length}), lambda place: ${entry})`);
  });
}

/**
 * Joins an array of arrays into one. If one of them is null, so is the result.
 * @example
 * await spark.range(1).select({ x: flatten(lit([[1], [2, 3]])) }).first(); // => { x: [1, 2, 3] }
 */
export function flatten<A extends ColumnOrName>(column: A): Computed<ItemOf<TypeOf<A>> | null, A> {
  return scalar('flatten', [column], (lists) => `if(${hasNull(lists)}, NULL, flatten(${lists}))`);
}

/**
 * Sorts an array. Nulls count as the least items.
 * @example
 * await spark.range(1).select({ x: sortArray(lit([2, null, 1])) }).first(); // => { x: [null, 1, 2] }
 */
export function sortArray<A extends ColumnOrName>(column: A, ascending = true): Computed<TypeOf<A>, A> {
  checkAscending(ascending);
  return scalar('sort_array', [column, constant(ascending)], (list) =>
    sortedSql(list, ascending ? "'ASC', 'NULLS FIRST'" : "'DESC', 'NULLS LAST'"),
  );
}

/**
 * Sorts an array from its least item, with nulls last.
 * @example
 * await spark.range(1).select({ x: arraySort(lit([2, null, 1])) }).first(); // => { x: [1, 2, null] }
 */
export function arraySort<A extends ColumnOrName>(column: A): Computed<TypeOf<A>, A> {
  return scalar('array_sort', [column], (list) => sortedSql(list, "'ASC', 'NULLS LAST'"));
}

/**
 * Gives a part of an array. The start counts from 1, or back from -1.
 * @example
 * await spark.range(1).select({ x: slice(lit([1, 2, 3]), 2, 5) }).first(); // => { x: [2, 3] }
 */
export function slice<A extends ColumnOrName, B extends ColumnOrName | number, C extends ColumnOrName | number>(
  column: A,
  start: B,
  length: C,
): Computed<TypeOf<A> | null, A | B | C> {
  return scalar('slice', [column, start, length].map(columnOrConstant), (list, givenStart, givenLength) => {
    const [from, count] = [asBigint(givenStart), asBigint(givenLength)];
    const first = `if(${from} < 0, len(${list}) + ${from} + 1, ${from})`;
    const part = `if(${first} < 1, [], list_slice(${asLists([list])}, ${first}, ${first} + ${count} - 1))`;
    const checked = failIf(
      `${from} = 0 OR ${count} < 0`,
      'The start of a slice cannot be 0, nor its length negative.',
      part,
    );
    return nullIfAnyNull([list, from, count], checked);
  });
}

/**
 * Makes an array of the integers or dates from `start` to `stop`, both included. The step is 1 or -1 by default, or a
 * day, and for dates it is an interval such as `expr('interval 1 month')`.
 * @example
 * await spark.range(1).select({ x: sequence(1, 3) }).first(); // => { x: [1, 2, 3] }
 */
export function sequence<
  A extends ColumnOrName | number,
  B extends ColumnOrName | number,
  C extends ColumnOrName | number = never,
>(start: A, stop: B, step?: C): Computed<ListOf<CommonOf<TypeOf<A> | TypeOf<B>>> | null, A | B | C> {
  const operands = (step === undefined ? [start, stop] : [start, stop, step]).map(columnOrConstant);
  return scalar('sequence', operands, (first, last, given?: Typed) => {
    const [from, to] = unify([first, last]);
    const ofNumbers = isInteger(from.type);
    const [zero, unit] = ofNumbers ? ['0', '1'] : ['INTERVAL 0 DAY', 'INTERVAL 1 DAY'];
    const stride = given ?? `(${unit} * if(${from} <= ${to}, 1, -1))`;
    const hasWrongSign = `(${from} < ${to} AND ${stride} <= ${zero}) OR (${from} > ${to} AND ${stride} >= ${zero})`;
    // Each date is counted from the start, so that a short month does not pull the later ones back.
    const count = `len(generate_series(${from}, ${to}, ${stride})) + 1`;
    const dates = `list_transform(range(${count}), lambda place: ${from} + ${stride} * place)`;
    const series = ofNumbers
      ? `generate_series(${from}, ${to}, ${stride})`
      : `list_filter(${dates}, lambda item: item BETWEEN least(${from}, ${to}) AND greatest(${from}, ${to}))`;
    const items = `if(${from} = ${to} AND ${stride} = ${zero}, [${from}], ${series})`;
    return typedAs(
      failIf(hasWrongSign, 'The step of a sequence does not lead from its start to its stop.', items),
      listOf(from.type),
    );
  });
}
