// A reducer may change its first argument, but a record can be shared: a join gives one value with many keys, and a
// function may return the same constant each time. So a reducer gets copies of the records that it could change.
import { travelsByName } from '../closure/by-name.js';
import { revive } from '../closure/revive.js';
import type { CapturedReducer } from '../plan/operation.js';
import { detached } from '../values/key-index.js';
import { deepCopy, isObject } from './copy.js';

type Reducer<Sum, Value> = (sum: Sum, value: Value) => Sum;

/** This is a reducer with the function that makes a first sum from a value. Neither changes a record. */
export interface SafeReducer {
  start(value: unknown): unknown;
  reduce: Reducer<unknown, unknown>;
}

export function reviveReducer(captured: CapturedReducer, start: (value: unknown) => unknown = detached): SafeReducer {
  const reducer = revive(captured);
  const { copying = 'nothing' } = captured;
  if (copying === 'nothing') return { start, reduce: reducer };
  return {
    start: (value) => deepCopy(start(value)),
    reduce: copying === 'firstValue' ? reducer : (sum, value) => reduceCopy(reducer, sum, value),
  };
}

/** Calls a reducer that may keep a part of `value` in `sum`, and change that part in a later call. */
export function reduceCopy<Sum, Value>(reducer: Reducer<Sum, Value>, sum: Sum, value: Value): Sum {
  // A sum that is a number can keep nothing, so then only an object that takes its place is copied.
  return isObject(sum) ? reducer(sum, deepCopy(value)) : deepCopy(reducer(sum, value));
}

travelsByName('deepCopy', deepCopy);
travelsByName('reduceCopy', reduceCopy);
