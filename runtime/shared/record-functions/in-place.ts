// A reducer may change its first argument, but a record can be shared: a join gives one value with many keys, and a
// function may return the same constant each time. So a reducer gets copies of the records that it could change.
import { travelsByName } from '../closure/by-name.js';
import { revive } from '../closure/revive.js';
import type { CalledMethods, CapturedReducer } from '../plan/operation.js';
import { detached } from '../values/key-index.js';
import { checkOfMethods } from './built-in-methods.js';
import { deepCopy, isObject } from './copy.js';

type Reducer<Sum, Value> = (sum: Sum, value: Value) => Sum;

/** This is a reducer with the function that makes a first sum from a value. Neither changes a record. */
interface SafeReducer {
  start(value: unknown): unknown;
  reduce: Reducer<unknown, unknown>;
}

export function reviveReducer(captured: CapturedReducer, create?: (value: unknown) => unknown): SafeReducer {
  const reducer = revive(captured);
  const { copying = 'nothing', methods } = captured;
  const firstSumOf = create ? withSafeValue(create, captured) : detached;
  const start = copying === 'nothing' ? firstSumOf : (value: unknown) => deepCopy(firstSumOf(value));
  if (methods) return { start, reduce: withMethodsChecked(reducer, methods) };
  return { start, reduce: copying === 'everyValue' ? (sum, value) => reduceCopy(reducer, sum, value) : reducer };
}

/** In `aggregateByKey`, `create` calls the reducer, so it needs a copy of the value wherever the reducer does. */
function withSafeValue(create: (value: unknown) => unknown, { copying, methods }: CapturedReducer) {
  if (copying === 'everyValue') return (value: unknown) => create(deepCopy(value));
  if (!methods?.ofValue.length) return create;
  const hasBuiltInMethods = checkOfMethods(methods.ofValue);
  return (value: unknown) => create(hasBuiltInMethods(value) ? value : deepCopy(value));
}

/** Gives a reducer that makes no copies until it meets a method that is not built in, and from then on copies all. */
function withMethodsChecked<Sum, Value>(reducer: Reducer<Sum, Value>, methods: CalledMethods): Reducer<Sum, Value> {
  const isSafeSum = checkOfMethods(methods.ofSum);
  const isSafeValue = checkOfMethods(methods.ofValue);
  let unsharedSums: WeakSet<object> | undefined;
  return (sum, value) => {
    if (unsharedSums === undefined && isSafeSum(sum) && isSafeValue(value)) return reducer(sum, value);
    unsharedSums ??= new WeakSet();
    // An earlier sum may hold parts of records. It is copied only once, as it may grow with every record.
    const ownSum = isObject(sum) && !unsharedSums.has(sum) ? deepCopy(sum) : sum;
    const next = reducer(ownSum, deepCopy(value));
    if (isObject(next)) unsharedSums.add(next);
    return next;
  };
}

const checkedReducers = new WeakMap<CalledMethods, unknown>();

/** This is `withMethodsChecked` for a function that travels to tasks, which cannot take a WeakSet along. */
export function reduceChecked<Sum, Value>(
  reducer: Reducer<Sum, Value>,
  methods: CalledMethods,
  sum: Sum,
  value: Value,
): Sum {
  let checked = checkedReducers.get(methods) as Reducer<Sum, Value> | undefined;
  if (!checked) {
    checked = withMethodsChecked(reducer, methods);
    checkedReducers.set(methods, checked);
  }
  return checked(sum, value);
}

/** Calls a reducer that may keep a part of `value` in `sum`, and change that part in a later call. */
export function reduceCopy<Sum, Value>(reducer: Reducer<Sum, Value>, sum: Sum, value: Value): Sum {
  // A sum that is a number can keep nothing, so then only an object that takes its place is copied.
  return isObject(sum) ? reducer(sum, deepCopy(value)) : deepCopy(reducer(sum, value));
}

travelsByName(import.meta.url, { deepCopy, reduceChecked, reduceCopy });
