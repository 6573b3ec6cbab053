// Says what to do about a value that cannot be sent.
import { Unsendable } from '../values/unsendable.js';

/** A refusal that loading a module on the executor must not get around, because the driver would miss the effect. */
export class FinalRefusal extends Unsendable {}

const CONNECTION = /(Client|Connection|Pool|Socket|Agent|Redis|Database)$/;
const OR_EXPORT_IT = 'Or export it from a module of its own, which executors then load.';
const KEEP_PLAIN_VALUES = 'Keep only what you need of it, as strings, numbers, arrays or plain objects.';

export const COPY_FIRST = 'Copy what it needs into a local first: const limit = this.limit.';

export const MAKE_FUNCTION_THERE = `Make it there instead: const made = executorLocal(() => make()). ${OR_EXPORT_IT}`;

export const MOCKS =
  'Tasks run on other threads, where it would record nothing. Pass a plain function or a local server.';

export const ASSIGNING =
  'Each task would change its own copy, and the driver would see nothing. ' +
  'Count with an accumulator, or keep state in executorLocal.';

/** Refuses an instance of a class, or an object whose class is not known, that only works where it was made. */
export function refusalToCopy(what: string, className?: string): Unsendable {
  return new Unsendable(what, adviceToMakeThere(className), KEEP_PLAIN_VALUES);
}

function adviceToMakeThere(className?: string): string {
  if (className && CONNECTION.test(className)) {
    return `Open it there instead: const client = executorLocal(() => connect()). ${OR_EXPORT_IT}`;
  }
  const making = className ? `new ${className}(…)` : 'make()';
  return `Make it there instead: const made = executorLocal(() => ${making}). ${OR_EXPORT_IT}`;
}
