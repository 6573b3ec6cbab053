// Recognises a refusal that arose within Brazier's own code, whose inner parts mean nothing to the user.
import { types } from 'node:util';
import { pathOf, RUNTIME_FOLDER } from '../program/files.js';
import type { Unsendable } from '../values/unsendable.js';
import { internalsOf } from './inspect.js';
import { valuesAround } from './refusal-trace.js';

export const DRIVER_CODE = {
  what: "a part of Brazier's driver",
  advice:
    'Columns, DataFrames and RDDs exist only on the driver, and so do functions of columns, such as col or a udf. ' +
    "In a task, use plain TypeScript on the row's own fields.",
};

/** Tells whether the user has sent a part of Brazier's API, such as `col` or a window, that cannot travel. */
export function isInDriverCode(refusal: Unsendable): boolean {
  const around = valuesAround(refusal);
  const [innermost, ...outer] = around.filter((value) => typeof value === 'function');
  if (!innermost || !isOwnFunction(innermost)) return false;
  // An operator's own function may hold a value of the user's, such as a key. A WeakMap is Brazier's own state.
  return outer.some((f) => !isOwnFunction(f)) || types.isWeakMap(around[0]);
}

function isOwnFunction(f: object): boolean {
  if (types.isProxy(f)) return false;
  return pathOf(internalsOf(f).location?.script.url ?? '').startsWith(RUNTIME_FOLDER);
}
