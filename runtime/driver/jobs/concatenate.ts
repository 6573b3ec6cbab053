import { checkArrayLength } from '../../shared/plan/task-result.js';

/** An array takes this much heap for each item. */
export const POINTER_BYTES = 8;
/** A call's arguments go on the stack, so only this many arrays are joined at once. */
const MAX_ARGUMENTS = 10_000;

/** Joins the arrays. Unlike `flat` or a loop of `push`, it allocates exactly what the result needs. */
export function concatenate<T>(arrays: T[][]): T[] {
  if (arrays.length === 1) return arrays[0];
  const length = arrays.reduce((sum, array) => sum + array.length, 0);
  checkArrayLength(length, 'The result');
  if (arrays.length <= MAX_ARGUMENTS) return ([] as T[]).concat(...arrays);
  const groups: T[][] = [];
  for (let at = 0; at < arrays.length; at += MAX_ARGUMENTS) {
    groups.push(concatenate(arrays.slice(at, at + MAX_ARGUMENTS)));
    // Emptying the joined arrays keeps the heap from holding three copies of everything.
    arrays.fill([], at, at + MAX_ARGUMENTS);
  }
  return concatenate(groups);
}
