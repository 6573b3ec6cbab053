// A function cannot assign to an outer variable, so what it remembers between calls must be in some object. This errs
// towards saying that there is one.
import { addedKeys } from './functions.js';
import type { Source, Variable } from './source.js';

/** No program keeps its state in these. */
const STATELESS_GLOBALS = new Set([
  ...['undefined', 'NaN', 'Infinity', 'parseInt', 'parseFloat', 'isNaN', 'isFinite', 'Math', 'JSON'],
  ...['Number', 'String', 'Boolean', 'BigInt', 'Array', 'Object', 'Date', 'RegExp', 'Map', 'Set', 'Error'],
  ...['Buffer', 'URL', 'encodeURIComponent', 'decodeURIComponent'],
]);

/** `captured` has the function's outer variables with their values. The functions among them must be asked too. */
export function mayKeepState(f: object, source: Source, captured: [Variable, unknown][]): boolean {
  const globals = source.variables.filter((variable) => !captured.some(([each]) => each === variable));
  if (globals.some(({ name, assigned }) => assigned || !STATELESS_GLOBALS.has(name))) return true;
  // A function is an object too, to which it or another may add a property.
  if (source.namesItself || addedKeys(f, source).length > 0) return true;
  return captured.some(([{ isOnlyCalled }, value]) =>
    typeof value === 'function' ? !isOnlyCalled : typeof value === 'object' && value !== null,
  );
}
