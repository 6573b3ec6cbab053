// This code runs for each comparison of a sort.
import { BrazierError } from '../errors.js';
import { compareContents, compareItems, compareNumbers, compareParts, compareStrings } from './equality.js';
import { deeper, isTemporal, itemsOf, KeyKind, kindOf } from './key-kind.js';
import { isNumericText } from './numeric-text.js';

type CompareMethod = (this: object, other: unknown) => unknown;

/** decimal.js, bignumber.js, big.js, bn.js, js-joda, long and semver each order their values by one of these. */
const COMPARE_METHODS = ['comparedTo', 'cmp', 'compareTo', 'compare'];

/** All sorts use this order. Equal keys tie, and so do keys that stand for the same value, such as 1 and 1n. */
export function compareKeys(a: unknown, b: unknown, depth = 0): number {
  if (typeof a === 'string' && typeof b === 'string') return compareStrings(a, b);
  if (a === b) return 0;
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b);
  if (Array.isArray(a) && Array.isArray(b)) return compareItems(a, b, compareKeys, deeper(depth));
  const kindA = kindOf(a);
  const kindB = kindOf(b);
  if (kindA === KeyKind.Array && kindB === KeyKind.Array) {
    return compareItems(itemsOf(a), itemsOf(b), compareKeys, deeper(depth));
  }
  if (kindA === KeyKind.Composite || kindB === KeyKind.Composite) return compareWithObject(a, b, deeper(depth));
  return compareContents(a, b, depth);
}

/** Tells whether the key is an object that sorts by something other than its fields. */
export function definesItsOwnOrder(key: unknown): boolean {
  return sortValueOf(key) !== key || compareMethodOf(key) !== undefined;
}

function isNumeric(key: unknown): key is number | bigint {
  return typeof key === 'number' || typeof key === 'bigint';
}

function compareWithObject(a: unknown, b: unknown, depth: number): number {
  const valueA = sortValueOf(a);
  const valueB = sortValueOf(b);
  if (!Object.is(valueA, a) || !Object.is(valueB, b)) {
    // A Date beside a dayjs value must be compared by its time too.
    return compareKeys(timeIfDate(valueA), timeIfDate(valueB), depth);
  }
  const methodA = compareMethodOf(a);
  const methodB = compareMethodOf(b);
  if (methodA && methodB) return compareByMethod(a as object, b as object, methodA);
  if ((methodA || methodB) && a !== null && a !== undefined && b !== null && b !== undefined) {
    throw unsortable(methodA ? a : b, 'together with keys of another type');
  }
  if (kindOf(a) !== kindOf(b)) return kindOf(a) - kindOf(b);
  return compareParts(a as object, b as object, compareKeys, depth);
}

/** Gives what an object stands for, as `<` would see it. Any other key stands for itself. */
function sortValueOf(key: unknown): unknown {
  if (kindOf(key) !== KeyKind.Composite || isTemporal(key as object)) return key;
  const value = primitiveOf(key as object);
  if (value === key || isNumeric(value)) return value;
  if (compareMethodOf(key)) return key;
  if (typeof value === 'string' && isNumericText(value)) {
    throw unsortable(key, `by its valueOf(), which gives the text '${value}' where a number may be meant`);
  }
  return value;
}

function primitiveOf(key: { [Symbol.toPrimitive]?(hint: string): unknown; valueOf?: unknown }): unknown {
  if (key[Symbol.toPrimitive]) return key[Symbol.toPrimitive]!('number');
  return typeof key.valueOf === 'function' ? key.valueOf() : key;
}

function timeIfDate(value: unknown): unknown {
  return value instanceof Date ? value.getTime() : value;
}

function compareMethodOf(key: unknown): CompareMethod | undefined {
  if (kindOf(key) !== KeyKind.Composite || Object.getPrototypeOf(key) === Object.prototype) return undefined;
  if (isTemporal(key as object)) return compareTemporal;
  for (const name of COMPARE_METHODS) {
    const method: unknown = Reflect.get(key as object, name);
    // A `compare` of two arguments is a comparator for something else.
    if (typeof method === 'function' && (name !== 'compare' || method.length === 1)) return method as CompareMethod;
  }
  return undefined;
}

function compareTemporal(this: object, other: unknown): unknown {
  const type = this.constructor as { compare?(a: unknown, b: unknown): number };
  return type.compare?.(this, other);
}

function compareByMethod(a: object, b: object, method: CompareMethod): number {
  const order = method.call(a, b);
  if (!isUnordered(order)) {
    if (typeof order === 'number') return order;
    throw unsortable(a, 'by its own comparison method, which gave no number');
  }
  // A decimal NaN has no order even with itself. It goes last, as the number NaN does.
  return Number(isUnordered(method.call(a, a))) - Number(isUnordered(method.call(b, b)));
}

function isUnordered(order: unknown): boolean {
  return order === null || Number.isNaN(order);
}

function unsortable(key: unknown, how: string): BrazierError {
  const problem = `A key of the class ${(key as object).constructor?.name} cannot be sorted ${how}.`;
  return new BrazierError('INVALID_KEY', `${problem} Convert the keys to numbers, bigints or strings first.`);
}
