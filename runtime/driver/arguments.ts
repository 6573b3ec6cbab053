// These check what users pass. They run at the user's call, so that the error points at their line.
import { BrazierError, messageOf } from '../shared/errors.js';

export function invalidArgument(message: string): BrazierError {
  return new BrazierError('INVALID_ARGUMENT', message);
}

export function check(holds: boolean, name: string, expected: string, given: unknown): asserts holds {
  if (holds) return;
  const shown = typeof given === 'string' ? JSON.stringify(given) : messageOf(given);
  throw invalidArgument(`${name} must be ${expected}, not ${shown.slice(0, 100)}.`);
}

export function checkInteger(name: string, given: number, least = -Infinity): void {
  const expected = least === -Infinity ? 'a whole number' : `a whole number, at least ${least}`;
  check(Number.isSafeInteger(given) && given >= least, name, expected, given);
}

/** The driver keeps a task's state for each partition, and a shuffle an offset for each pair of them. */
const MAX_PARTITIONS = 1_000_000;

export function checkPartitions(given: number): void {
  const holds = Number.isInteger(given) && given >= 1 && given <= MAX_PARTITIONS;
  check(holds, 'The number of partitions', `positive, whole and at most ${MAX_PARTITIONS}`, given);
}

export function checkFunction(operator: string, given: unknown): void {
  check(typeof given === 'function', `What ${operator} calls`, 'a function', given);
}

/** This is for functions whose results no task checks, and where a promise would be summed or compared as it is. */
export function checkSynchronous(operator: string, ...given: unknown[]): void {
  for (const f of given) {
    checkFunction(operator, f);
    if (Object.prototype.toString.call(f) !== '[object AsyncFunction]') continue;
    const advice = 'Use mapAsync for a function that must wait, and then go on with its results.';
    throw new BrazierError('UNEXPECTED_PROMISE', `The function given to ${operator} is async. ${advice}`);
  }
}

export function checkOptions(operator: string, given: object, known: string[]): void {
  check(typeof given === 'object' && given !== null, `The options of ${operator}`, 'an object', given);
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown) throw invalidArgument(`${operator} has no option ${unknown}: only ${known.join(', ')}.`);
}

export function checkAscending(given: boolean): void {
  check(typeof given === 'boolean', '`ascending`', 'true or false', given);
}

export function emptyCollection(action: string): BrazierError {
  return new BrazierError('EMPTY_RDD', `${action} was called on an empty collection.`);
}
