// A reducer may change its first argument, so it must get copies of shared records (see record-functions/in-place.ts).
// Copying costs time, and most reducers need little or none of it. This reads a reducer's source to find out.
import { BoundedCache } from '../../../shared/bounded-cache.js';
import type { CallSite } from '../../../shared/closure/call-site.js';
import { capture } from '../../../shared/closure/capture.js';
import { variablesOf } from '../../../shared/closure/functions.js';
import { sourceOf } from '../../../shared/closure/source.js';
import type { CapturedReducer, Copying, Protection } from '../../../shared/plan/operation.js';
import { isBuiltInMethod } from '../../../shared/record-functions/built-in-methods.js';
import { reduceChecked, reduceCopy } from '../../../shared/record-functions/in-place.js';
import { Unsendable } from '../../../shared/values/unsendable.js';
import { changesOf, type Changes, type MethodCall } from './changed-objects.js';
import { FunctionTree } from './function-tree.js';
import { changesOnlyTopOfFirst, onlyComputesWithSecond } from './kept-values.js';
import { originInCaller, type Origin } from './origins.js';

type Reducer<Sum, Value> = (sum: Sum, value: Value) => Sum;
type CallOnArgument = MethodCall & { receiver: Extract<Origin, { kind: 'argument' }> };

interface Findings {
  changes: Changes;
  onlyComputesWithSecond: boolean;
  changesOnlyTopOfFirst: boolean;
}

const HARMLESS_GLOBALS = new Set(
  'Array BigInt Boolean Date Error Float32Array Float64Array Int32Array Map Number Set String'.split(' '),
);
const HARMLESS_NAMESPACES = new Set(['Array', 'Buffer', 'Math', 'Object']);
/** Helpers are followed this far, which also ends a recursion. */
const MAX_HELPER_DEPTH = 3;

const findingsBySource = new BoundedCache<string, Findings>(1000);

export function captureReducer<Sum, Value>(reducer: Reducer<Sum, Value>, site: CallSite): CapturedReducer {
  const captured = capture(reducer as Reducer<unknown, unknown>, site);
  return { ...captured, ...protectionFor(reducer) };
}

/** Gives a reducer that is safe as long as its first sum is a copy. */
export function protectValuesFrom<Sum, Value>(reducer: Reducer<Sum, Value>): Reducer<Sum, Value> {
  const { copying, methods } = protectionFor(reducer);
  if (methods) return (sum, value) => reduceChecked(reducer, methods, sum, value);
  if (copying !== 'everyValue') return reducer;
  return (sum, value) => reduceCopy(reducer, sum, value);
}

export function protectionFor(reducer: object): Protection {
  const findings = findingsOf(reducer);
  if (!findings) return { copying: 'everyValue' };
  const calls = methodsToCheck(reducer, findings.changes, 0);
  if (calls && findings.changes.objects.length === 0) return withChecks('nothing', calls);
  if (findings.onlyComputesWithSecond) return { copying: 'firstValue' };
  // The reducer may replace a part of its sum after the check, and then call a method of the new part.
  const callsPartOfSum = calls?.some(({ receiver }) => receiver.index === 0 && receiver.keys.length > 0);
  if (calls && !callsPartOfSum && findings.changesOnlyTopOfFirst) return withChecks('firstValue', calls);
  return { copying: 'everyValue' };
}

function withChecks(copying: Copying, calls: CallOnArgument[]): Protection {
  if (calls.length === 0) return { copying };
  const pathsFrom = (index: number) =>
    calls.filter(({ receiver }) => receiver.index === index).map(({ receiver, name }) => [...receiver.keys, name]);
  return { copying, methods: { ofSum: pathsFrom(0), ofValue: pathsFrom(1) } };
}

/**
 * Gives the methods of its arguments that must be built-in ones for a function's calls to do only what `changes` says.
 * It gives undefined if no such check is enough.
 */
function methodsToCheck(f: object, changes: Changes, depth: number): CallOnArgument[] | undefined {
  const { helpers, methods, isUnknown } = changes;
  if (isUnknown) return undefined;
  if (helpers.length === 0 && methods.length === 0) return [];
  const outer = unlessUnsendable(() => variablesOf(f, sourceOf(f), false));
  if (!outer) return undefined;
  const values = new Map(outer.map(([{ name }, value]) => [name, value]));
  const calls = [...methods];
  for (const { name, given } of helpers) {
    if (!values.has(name) && HARMLESS_GLOBALS.has(name)) continue;
    const ofHelper = methodsToCheckOfHelper(values.get(name), depth + 1);
    if (!ofHelper) return undefined;
    for (const call of ofHelper) calls.push({ ...call, receiver: originInCaller(call.receiver, given) });
  }
  const open = calls.filter((call) => !isKnownToBeBuiltIn(call, values));
  return open.every(isCallOnArgument) ? open : undefined;
}

/** A helper must change nothing but its own new objects. */
function methodsToCheckOfHelper(helper: unknown, depth: number): CallOnArgument[] | undefined {
  if (typeof helper !== 'function' || depth > MAX_HELPER_DEPTH) return undefined;
  const changes = findingsOf(helper)?.changes;
  return changes?.objects.length === 0 ? methodsToCheck(helper, changes, depth) : undefined;
}

function isKnownToBeBuiltIn({ receiver, name }: MethodCall, outerValues: Map<string, unknown>): boolean {
  if (receiver.kind !== 'outer') return receiver.kind === 'builtIn';
  if (!outerValues.has(receiver.name)) return HARMLESS_NAMESPACES.has(receiver.name);
  return isBuiltInMethod((outerValues.get(receiver.name) as Record<string, unknown> | undefined)?.[name]);
}

function isCallOnArgument(call: MethodCall): call is CallOnArgument {
  return call.receiver.kind === 'argument';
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
