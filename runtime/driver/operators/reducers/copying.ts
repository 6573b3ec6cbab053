// A reducer may change its first argument, so it must get copies of shared records (see record-functions/in-place.ts).
// Copying costs time, and most reducers need little or none of it. This reads a reducer's source to find out.
import { BoundedCache } from '../../../shared/bounded-cache.js';
import type { CallSite } from '../../../shared/closure/call-site.js';
import { capture } from '../../../shared/closure/capture.js';
import { variablesOf } from '../../../shared/closure/functions.js';
import { sourceOf } from '../../../shared/closure/source.js';
import type { CapturedReducer, Copying } from '../../../shared/plan/operation.js';
import { reduceCopy } from '../../../shared/record-functions/in-place.js';
import { Unsendable } from '../../../shared/values/unsendable.js';
import { changesOf, type Changes } from './changed-objects.js';
import { FunctionTree } from './function-tree.js';
import { changesOnlyTopOfFirst, onlyComputesWithSecond } from './kept-values.js';

type Reducer<Sum, Value> = (sum: Sum, value: Value) => Sum;

interface Findings {
  changes: Changes;
  onlyComputesWithSecond: boolean;
  changesOnlyTopOfFirst: boolean;
}

const HARMLESS_GLOBALS = new Set(
  'Array BigInt Boolean Date Error Float32Array Float64Array Int32Array Map Number Set String'.split(' '),
);
/** Helpers are followed this far, which also ends a recursion. */
const MAX_HELPER_DEPTH = 3;

const findingsBySource = new BoundedCache<string, Findings>(1000);

export function captureReducer<Sum, Value>(reducer: Reducer<Sum, Value>, site: CallSite): CapturedReducer {
  const captured = capture(reducer as Reducer<unknown, unknown>, site);
  return { ...captured, copying: copyingFor(reducer) };
}

/** Gives a reducer that is safe as long as its first sum is a copy. */
export function protectValuesFrom<Sum, Value>(reducer: Reducer<Sum, Value>): Reducer<Sum, Value> {
  if (copyingFor(reducer) !== 'everyValue') return reducer;
  return (sum, value) => reduceCopy(reducer, sum, value);
}

export function copyingFor(reducer: object): Copying {
  const findings = findingsOf(reducer);
  if (!findings) return 'everyValue';
  const callsAreHarmless = callsChangeNothing(reducer, findings.changes, 0);
  if (callsAreHarmless && findings.changes.objects.length === 0) return 'nothing';
  if (findings.onlyComputesWithSecond) return 'firstValue';
  return callsAreHarmless && findings.changesOnlyTopOfFirst ? 'firstValue' : 'everyValue';
}

function changesNothing(helper: unknown, depth: number): boolean {
  if (typeof helper !== 'function' || depth > MAX_HELPER_DEPTH) return false;
  const changes = findingsOf(helper)?.changes;
  return changes?.objects.length === 0 && callsChangeNothing(helper, changes, depth);
}

function callsChangeNothing(f: object, { helpers, isUnknown }: Changes, depth: number): boolean {
  if (isUnknown) return false;
  if (helpers.length === 0) return true;
  const outer = unlessUnsendable(() => variablesOf(f, sourceOf(f), false));
  if (!outer) return false;
  const values = new Map(outer.map(([{ name }, value]) => [name, value]));
  return helpers.every((name) =>
    values.has(name) ? changesNothing(values.get(name), depth + 1) : HARMLESS_GLOBALS.has(name),
  );
}

/** A built-in function, a bound one and a class have no findings. */
function findingsOf(f: object): Findings | undefined {
  const source = unlessUnsendable(() => sourceOf(f));
  if (!source || source.form === 'class') return undefined;
  return findingsBySource.get(source.expression, () => {
    const tree = new FunctionTree(source.expression);
    const changes = changesOf(tree);
    return {
      changes,
      onlyComputesWithSecond: onlyComputesWithSecond(tree),
      changesOnlyTopOfFirst: changesOnlyTopOfFirst(tree, changes.objects),
    };
  });
}

function unlessUnsendable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unsendable) return undefined;
    throw error;
  }
}
