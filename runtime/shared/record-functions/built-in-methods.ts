// A method's name proves nothing: an array's `slice` copies, a Buffer's shares memory, and a user's may do anything.
import { BoundedCache } from '../bounded-cache.js';
import type { MethodPath } from '../plan/operation.js';

type Check = (value: unknown) => boolean;

const TypedArray = Object.getPrototypeOf(Int8Array) as { prototype: object };
const BUILT_IN_CLASSES = [Array, ArrayBuffer, BigInt, Boolean, Date, Map, Number, Object, Set, String, TypedArray];
const BUILT_IN_METHODS = new Set<unknown>(
  BUILT_IN_CLASSES.flatMap(({ prototype }) => Object.values(Object.getOwnPropertyDescriptors(prototype)))
    .map((property) => property.value as unknown)
    .filter((value) => typeof value === 'function'),
);

const checksBySource = new BoundedCache<string, Check>(1000);

export function isBuiltInMethod(method: unknown): boolean {
  return BUILT_IN_METHODS.has(method);
}

/**
 * Gives a function that tells whether each path leads from a value to a built-in method. It runs for every record, so
 * it is compiled: V8 then reads each key in one step.
 */
export function checkOfMethods(paths: MethodPath[]): Check {
  const condition = paths.map(conditionFor).join(' && ') || 'true';
  const source = `return (value) => { try { return ${condition}; } catch { return false; } };`;
  return checksBySource.get(source, () => {
    const compile = new Function('isBuiltInMethod', source) as (test: typeof isBuiltInMethod) => Check;
    return compile(isBuiltInMethod);
  });
}

function conditionFor(path: MethodPath): string {
  const method = `value${path.map(accessTo).join('')}`;
  const name = path.at(-1)!;
  // Arrays are the usual case, and one comparison costs less than a search.
  if (name in Array.prototype) return `(${method} === Array.prototype${accessTo(name)} || isBuiltInMethod(${method}))`;
  return `isBuiltInMethod(${method})`;
}

function accessTo(key: string): string {
  return `[${JSON.stringify(key)}]`;
}
